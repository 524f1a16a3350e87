"""Sites, their general settings and their API keys."""

import secrets

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from classifiers.ml.languages import OTHER
from common.accounts.roles import PersonRequest, Role, role_required
from common.ui.forms import PercentField
from moderation.models import Scope, Site
from moderation.policy.changes import change_site
from moderation.policy.site_pages import LANGUAGE_CHOICES, find_site, render_site_page
from moderation.policy.sites import add_site, find_key, issue_key, key_from, revoke_key


class IssuingForm(forms.Form):
    """Each copy of the form leads to one key, so a reload or a double click shows that key and issues no other."""

    copy = forms.CharField(widget=forms.HiddenInput, required=False, initial=secrets.token_hex)

    def seed(self, request: PersonRequest) -> str:
        sent = sorted((name, values) for name, values in request.POST.lists() if name in self.fields)
        return repr((request.session.session_key, request.path, sent)) if request.POST.get("copy") else ""


class NewSiteForm(IssuingForm, forms.ModelForm):
    class Meta:
        model = Site
        fields = ["name"]
        labels = {"name": _("Name")}


class SiteForm(forms.ModelForm):
    languages = forms.MultipleChoiceField(
        label=_("Languages that its readers write in. Tick none, and Muram expects any."),
        choices={**LANGUAGE_CHOICES, OTHER: _("Others, such as Kannada, Telugu or Hindi")},
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    audit_share = PercentField(
        label=_("Share of comments drawn for the random audit (%)"),
        help_text=_("Annotators label these blind. Every claim about missed abuse rests on them."),
    )

    class Meta:
        model = Site
        fields = ["name", "languages", "audit_share", "helpline"]
        labels = {"name": _("Name"), "helpline": _("Helpline text")}
        help_texts = {"helpline": _("Moderators see it beside a comment about self-harm, to send to its author.")}
        widgets = {"helpline": forms.Textarea({"rows": 3})}


class KeyForm(IssuingForm):
    scopes = forms.MultipleChoiceField(
        label=_("What it may do"), choices=Scope, initial=[Scope.COMMENTS], widget=forms.CheckboxSelectMultiple
    )
    requests_a_minute = forms.IntegerField(
        label=_("Requests a minute"), min_value=1, max_value=10_000_000, initial=60_000
    )


@role_required(Role.ADMIN)
def sites(request: PersonRequest) -> HttpResponse:
    form = NewSiteForm(request.POST or None)
    seed = form.seed(request)
    if seed and (issued := find_key(key_from(seed))):
        return _keys_page(request, issued.site, KeyForm(), key_from(seed))
    if form.is_valid():
        added, key = add_site(name=form.cleaned_data["name"], by=request.user, seed=seed)
        return _keys_page(request, added, KeyForm(), key)
    listed = Site.objects.filter(is_sample=False).order_by("name")
    return render(request, "sites/list.html", {"sites": listed, "form": form})


@role_required(Role.ADMIN)
def site(request: PersonRequest, pk: int) -> HttpResponse:
    found, form = find_site(pk), SiteForm(request.POST or None, instance=find_site(pk))
    if form.is_valid():
        change_site(site=found, by=request.user, **form.cleaned_data)
        messages.success(request, _("Saved the settings."))
        return redirect(found)
    return render_site_page(request, "settings", found, form=form)


@role_required(Role.ADMIN)
def keys(request: PersonRequest, pk: int) -> HttpResponse:
    found, form = find_site(pk), KeyForm(request.POST or None)
    if not form.is_valid():
        return _keys_page(request, found, form, "")
    asked = {name: value for name, value in form.cleaned_data.items() if name != "copy"}
    key = issue_key(site=found, by=request.user, seed=form.seed(request), **asked)
    return _keys_page(request, found, KeyForm(), key if find_key(key) else "")


@role_required(Role.ADMIN)
@require_POST
def revoke(request: PersonRequest, pk: int, key: int) -> HttpResponse:
    revoke_key(key=get_object_or_404(find_site(pk).keys, pk=key), by=request.user)
    messages.success(request, _("Revoked the key."))
    return redirect("site-keys", pk)


def _keys_page(request: PersonRequest, site: Site, form: KeyForm, new_key: str) -> HttpResponse:
    """A new key goes straight into the page, never through a cookie or the session."""
    address = request.build_absolute_uri("/")
    keys = site.keys.order_by("-pk")
    return render_site_page(request, "keys", site, form=form, keys=keys, new_key=new_key, address=address)
