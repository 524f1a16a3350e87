"""Uploading a file of comments, and the sample comments of an empty install."""

from itertools import islice
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from common.accounts.models import User
from common.accounts.roles import PersonRequest, Role, role_required
from common.imports.files import Table
from common.imports.forms import UploadForm
from common.imports.models import Import, ImportKind
from common.imports.views import ImportPages
from moderation.intake.importing import AS_EDITS, AS_NEW, clashing
from moderation.intake.samples import load_samples, remove_samples
from moderation.models import Comment, Site
from moderation.policy.sites import UPLOADS_SITE, uploads_site
from moderation.visibility import visible_sites

ROWS_CHECKED = 20_000


class CommentsUploadForm(UploadForm):
    site = forms.ModelChoiceField(
        Site.objects.none(),
        label=_("Site"),
        required=False,
        empty_label=UPLOADS_SITE,
        help_text=_("Its policy decides which comments are held."),
    )
    history = forms.BooleanField(
        label=_("These are past comments"),
        required=False,
        help_text=_("They are scored and searchable, but fill no queue and fire no webhook."),
    )

    def __init__(self, *args: Any, person: User) -> None:
        super().__init__(*args, person=person)
        field: Any = self.fields["site"]
        field.queryset = visible_sites(person).filter(is_sample=False).order_by("name")
        if person.site_ids:
            field.required, field.empty_label = True, None
        else:
            field.queryset = field.queryset.exclude(name=UPLOADS_SITE)

    def destination(self) -> dict[str, Any]:
        return {**super().destination(), "site": (self.cleaned_data["site"] or uploads_site()).pk}


class KnownIdsForm(forms.Form):
    known_ids = forms.ChoiceField(
        choices=[
            (AS_NEW, _("They are other comments: add them as new")),
            (AS_EDITS, _("They are edits: replace the stored texts")),
        ],
        widget=forms.RadioSelect,
        error_messages={"required": _("Choose one before you import.")},
    )


def _ask_about_known_ids(job: Import, table: Table, sent: QueryDict) -> KnownIdsForm | None:
    site_id = job.destination["site"]
    if "id" not in table.mapping or not Comment.objects.filter(site=site_id).exists():
        return None
    rows = iter(table)
    count = len(clashing(site_id, islice(rows, ROWS_CHECKED)))
    form = KnownIdsForm(sent)
    if next(rows, None):
        question = gettext(
            "Of the first %(rows)s rows, %(count)s have the id of a stored comment with another text. Later ones may."
        )
    elif count:
        question = ngettext(
            "%(count)s row has the id of a stored comment with another text.",
            "%(count)s rows have the id of a stored comment with another text.",
            count,
        )
    else:
        return None
    form.fields["known_ids"].label = question % {"count": f"{count:,}", "rows": f"{ROWS_CHECKED:,}"}
    return form


COMMENTS = ImportPages(
    kind=ImportKind.COMMENTS,
    title=_("Upload comments"),
    introduction=_(
        "A file of comments, a WordPress export or a YouTube download. You see a preview before anything is added."
    ),
    roles=(Role.MODERATOR, Role.ADMIN),
    form=CommentsUploadForm,
    result_template="imports/comments_result.html",
    site="destination__site",
    questions=_ask_about_known_ids,
)


@role_required(Role.MODERATOR, Role.ADMIN)
@require_POST
def samples(request: PersonRequest) -> HttpResponse:
    if "remove" in request.POST:
        remove_samples()
        messages.success(request, gettext("Removed the sample comments."))
    else:
        message = gettext("Added %(count)s sample comments. The flagged ones wait below.")
        messages.success(request, message % {"count": load_samples()})
    return redirect("home")
