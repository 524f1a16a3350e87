"""A site's deadlines, and the switch for its public form."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from common.accounts.roles import PersonRequest, Role, role_required
from moderation.complaints.deadlines import INDIA, Hours, hours_of, rules_of, set_rules
from moderation.models.complaints import Kind
from moderation.policy.site_pages import find_site, render_site_page

STEPS = {"acknowledge": _("Hours to acknowledge"), "resolve": _("Hours to resolve")}


class RulesForm(forms.Form):
    form_is_on = forms.BooleanField(label=_("Take complaints from a public form"), required=False)

    def __init__(self, data: Any, hours: dict[str, Hours], form_is_on: bool) -> None:
        super().__init__(data, initial={"form_is_on": form_is_on})
        for kind in Kind:
            for step, title in STEPS.items():
                widget = forms.NumberInput({"aria-label": f"{kind.label}: {title}"})
                self.fields[f"{kind}-{step}"] = forms.IntegerField(
                    min_value=1, max_value=24 * 365, initial=getattr(hours[kind], step), widget=widget
                )

    def rows(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [(str(kind.label), [self[f"{kind}-{step}"] for step in STEPS]) for kind in Kind]

    def hours(self) -> dict[str, Hours]:
        return {kind.value: Hours(*(self.cleaned_data[f"{kind}-{step}"] for step in STEPS)) for kind in Kind}

    def clean(self) -> None:
        for kind, hours in () if self.errors else self.hours().items():
            if hours.acknowledge > hours.resolve:
                self.add_error(f"{kind}-acknowledge", _("It cannot be more than the hours to resolve."))


@role_required(Role.ADMIN)
def rules(request: PersonRequest, pk: int) -> HttpResponse:
    site = find_site(pk)
    stored, preset = rules_of(site), "india" in request.POST
    form = RulesForm(None if preset else request.POST or None, hours_of(site), stored.form_is_on)
    if preset:
        set_rules(site=site, by=request.user, hours=INDIA)
    elif form.is_valid():
        set_rules(site=site, by=request.user, hours=form.hours(), form_is_on=form.cleaned_data["form_is_on"])
    else:
        address = settings.MURAM_URL + reverse("complain", args=[stored.form_key]) if stored.form_is_on else ""
        return render_site_page(request, "complaints", site, "complaints/rules.html", form=form, address=address)
    messages.success(request, _("Saved. Complaints that have come already keep their deadlines."))
    return redirect("site-complaints", pk)
