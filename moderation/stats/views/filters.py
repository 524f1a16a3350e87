"""The filters that these pages share."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from common.accounts.roles import PersonRequest
from common.ui.forms import IdField, any_of
from common.ui.languages import LANGUAGE_TITLES
from moderation.review.views.filters import site_field

USUAL_DAYS = 7


class SiteFilterForm(forms.Form):
    """Its `site` lists only the sites that the person may see."""

    def __init__(self, request: PersonRequest) -> None:
        super().__init__(request.GET)
        self.fields["site"] = site_field(request.user)


class PeriodForm(SiteFilterForm):
    days = forms.TypedChoiceField(
        label=_("Period"),
        choices={1: _("Today"), USUAL_DAYS: _("7 days"), 30: _("30 days"), 90: _("90 days"), 365: _("A year")},
        coerce=int,
        empty_value=USUAL_DAYS,  # type: ignore[arg-type]
        required=False,
    )
    site = IdField()
    language = any_of(_("Language"), LANGUAGE_TITLES.items())

    def __init__(self, request: PersonRequest) -> None:
        super().__init__(request)
        self.data = {"days": USUAL_DAYS, **request.GET.dict()}

    @property
    def first_day(self) -> date:
        return timezone.localdate() - timedelta(days=self.cleaned_data["days"] - 1)

    @property
    def narrowing(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in ("site", "language") if self.cleaned_data[name]}
