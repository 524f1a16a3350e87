"""The filters above a queue."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from common.accounts.limits import CompiledForPerson
from common.accounts.models import User
from common.accounts.roles import PersonRequest
from common.ui.forms import IdField, PercentField, any_of, cleaned
from common.ui.languages import LANGUAGE_TITLES
from moderation.review.queues import Selection
from moderation.store.search import HINT
from moderation.visibility import visible_sites


def site_field(person: User) -> IdField:
    """Its choices are looked up only when it is drawn, which a decision's request never does."""

    def choices() -> list[tuple[Any, Any]]:
        return [("", _("Any")), *((str(pk), name) for pk, name in site_names(person))]

    field = IdField(widget=forms.Select(choices=choices))  # type: ignore[arg-type]
    field.label = _("Site")
    return field


@CompiledForPerson
def site_names(person: User) -> QuerySet[Any, Any]:
    return visible_sites(person).order_by("name").values_list("pk", "name")


class FilterForm(forms.Form):
    q = forms.CharField(
        label=_("Search"), required=False, max_length=500, widget=forms.TextInput({"placeholder": HINT})
    )
    order = forms.ChoiceField(
        label=_("Order"),
        choices={"": _("Usual"), "risk": _("Riskiest first"), "oldest": _("Oldest first"), "newest": _("Newest first")},
        required=False,
    )
    site = IdField()
    language = any_of(_("Language"), LANGUAGE_TITLES.items())
    lowest = PercentField(label=_("Score from (%)"), required=False)
    highest = PercentField(label=_("Score up to (%)"), required=False)
    thread = forms.CharField(label=_("Story id"), required=False, strip=False)
    author = forms.CharField(label=_("Author id"), required=False, strip=False)

    def __init__(self, request: PersonRequest) -> None:
        super().__init__(request.GET)
        self.fields["site"] = site_field(request.user)

    def drawn(self) -> list[tuple[str, forms.Field, str]]:
        return [(name, field, self.data.get(name, "")) for name, field in self.fields.items()]


def selection_of(request: PersonRequest, queue: str) -> Selection:
    return Selection(queue, person=request.user, **(cleaned(FilterForm(request)) if request.GET else {}))
