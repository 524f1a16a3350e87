"""The form that sets an author's standing, on a card, their page or a site's settings."""

from datetime import timedelta
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.models.sites import REASON_LENGTH
from moderation.models.states import Standing

MOST_DAYS = 3650


class StandingForm(forms.Form):
    """Its cleaned data are arguments of `set_standing`."""

    standing = forms.ChoiceField(
        label=_("Standing"), choices=[*Standing.choices, ("", _("Ordinary"))], initial=Standing.WATCHED, required=False
    )
    days = forms.IntegerField(
        label=_("For how many days"),
        help_text=_("Leave it empty, and it lasts until someone changes it."),
        min_value=1,
        max_value=MOST_DAYS,
        required=False,
    )
    reason = forms.CharField(label=_("Why"), max_length=REASON_LENGTH, required=False)

    def clean(self) -> dict[str, Any]:
        days = self.cleaned_data.pop("days", None)
        return {**self.cleaned_data, "until": timezone.now() + timedelta(days=days) if days else None}
