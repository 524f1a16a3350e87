"""A site's thresholds for a language, beside what they would do."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from classifiers.ml.categories import THRESHOLD
from common.accounts.roles import PersonRequest, Role, role_required
from common.ui.charts import Axis, line_chart
from common.ui.forms import PercentField
from moderation.models.sites import Thresholds
from moderation.policy.changes import set_thresholds
from moderation.policy.site_pages import find_site, render_site_page
from moderation.stats.audit import FEWEST_LABELS, FEWEST_OFFENSIVE
from moderation.stats.consequences import consequences

BAD_PAIR = _("The reject threshold cannot be under the review threshold.")


class ThresholdsForm(forms.Form):
    review = PercentField(
        label=_("Review from a score of (%)"),
        required=False,
        help_text=_("50 is the usual one. A score means the same in every language and after every promotion."),
    )
    reject = PercentField(
        label=_("Reject without review from (%)"),
        required=False,
        help_text=_("Leave it empty, and only people reject. A likely threat or self-harm always goes to a person."),
    )

    def clean_review(self) -> float:
        return THRESHOLD if self.cleaned_data["review"] is None else self.cleaned_data["review"]

    def clean(self) -> None:
        reject = self.cleaned_data.get("reject")
        if reject is not None and reject < self.cleaned_data.get("review", 0):
            self.add_error("reject", BAD_PAIR)


@role_required(Role.ADMIN)
def thresholds(request: PersonRequest, pk: int, language: str) -> HttpResponse:
    site = find_site(pk)
    form = ThresholdsForm(request.POST or None, initial=site.thresholds_for(language)._asdict())
    if form.is_valid():
        set_thresholds(site=site, language=language, thresholds=Thresholds(**form.cleaned_data), by=request.user)
        messages.success(request, _("Saved the thresholds."))
        return redirect("site-thresholds", pk, language)
    found = consequences(site, language)
    return render_site_page(
        request,
        "thresholds",
        site,
        form=form,
        language=language,
        usual=round(100 * THRESHOLD),
        bad_pair=BAD_PAIR,
        chart=_chart(found["curves"]) if "curves" in found else None,
        needed={"labels": FEWEST_LABELS, "offensive": FEWEST_OFFENSIVE},
        **found,
    )


def _chart(curves: dict[str, Any]) -> dict[str, Any]:
    shares = {
        _("Comments held"): curves["held"],
        _("Abuse missed"): [share.value for share in curves["missed"]],
        _("Harmless comments held"): curves["harmless_held"],
    }
    lines = {str(name): list(enumerate(100 * share for share in values)) for name, values in shares.items()}
    x, y = Axis(str(_("Review threshold (%)")), 0, 100), Axis(str(_("Share (%)")), 0, 100)
    return line_chart(str(_("What each threshold would do")), x, y, lines)
