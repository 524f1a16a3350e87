"""Whether a site holds each category, and from what level."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from classifiers.labels import Category
from classifiers.ml.categories import THRESHOLD
from classifiers.ml.languages import LANGUAGES
from common.accounts.roles import PersonRequest, Role, role_required
from common.ui.forms import PercentField
from moderation.models import Site
from moderation.models.sites import FOLLOW_REVIEW, CategoryRule
from moderation.models.states import ALWAYS_SEEN
from moderation.policy.changes import set_category_rules
from moderation.policy.site_pages import find_site, render_site_page

# From here on a score nearly always means what it says, so no site may let such a threat pass unseen.
HIGHEST_ALWAYS_SEEN = 0.8


class CategoryForm(forms.Form):
    hold = forms.BooleanField(label=_("Hold for review"), required=False)
    level = PercentField(label=_("From (%)"), required=False)
    reject = PercentField(label=_("Reject without review from (%)"), required=False)

    def __init__(self, data: Any, site: Site, category: Category) -> None:
        super().__init__(data, prefix=category.value, initial=site.rule_for(category)._asdict())
        self.category = category
        self.always_seen, self.follows_review = category in ALWAYS_SEEN, category in FOLLOW_REVIEW
        reviews = [site.thresholds_for(language).review for language in LANGUAGES]
        self.usual_level = min(reviews) if self.follows_review else THRESHOLD
        self.fields["hold"].disabled = self.always_seen
        self.fields["level"].widget.attrs["placeholder"] = f"{100 * self.usual_level:.3g}"
        for name, field in self.fields.items():
            field.widget.attrs["aria-labelledby"] = f"{self.prefix} {name}"
        if self.always_seen:
            del self.fields["reject"]

    def clean(self) -> None:
        hold, level, reject = map(self.cleaned_data.get, CategoryRule._fields)
        level = self.usual_level if level is None else level
        if self.always_seen and level > HIGHEST_ALWAYS_SEEN:
            message = _("It can be %(highest)d at most, so that a person sees the likely ones.")
            self.add_error("level", message % {"highest": 100 * HIGHEST_ALWAYS_SEEN})
        if reject is not None and not hold:
            self.add_error("reject", _("Only a category that is held can be rejected."))
        elif reject is not None and reject < level:
            self.add_error("reject", _("It cannot be under the level that holds."))


@role_required(Role.ADMIN)
def categories(request: PersonRequest, pk: int) -> HttpResponse:
    site = find_site(pk)
    rows = [CategoryForm(request.POST if request.method == "POST" else None, site, category) for category in Category]
    if all(form.is_valid() for form in rows):
        rules = {form.category.value: CategoryRule(**form.cleaned_data) for form in rows}
        set_category_rules(site=site, rules=rules, by=request.user)
        messages.success(request, _("Saved the categories. They apply to the next comments."))
        return redirect("site-categories", pk)
    return render_site_page(request, "categories", site, rows=rows)
