"""The pages of an import: upload, preview, progress and result. Each kind of import mounts its own set."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django.utils.decorators import method_decorator
from django.views.decorators.http import require_POST

from common.accounts.limits import within_limits
from common.accounts.models import User
from common.accounts.roles import PersonRequest, role_required
from common.imports.files import Ambiguous, FileError, Row, Table, writable
from common.imports.files.options import NONE
from common.imports.forms import COLUMN_TITLES, ReadOptionsForm, UploadForm
from common.imports.models import Import
from common.imports.running import delete_finished_files, open_table, receive_file, start_import
from common.jobs.models import JobStatus
from common.jobs.running import cancel
from common.jobs.watching import reload_when_ended
from common.ui.downloads import download

PREVIEW_ROWS = 8
SHOWN_APART = ("text", "label", "categories")


@dataclass(frozen=True)
class ImportPages:
    kind: str
    title: Any
    introduction: Any
    roles: tuple[str, ...]
    form: type[UploadForm]
    result_template: str
    # The path from an import to its site's id, if its rows go to one site.
    site: str | None = None
    # A row's label, in words.
    label_of: Callable[[Row], object] | None = None
    # What must be answered before this file is imported, if anything. The answers join its destination.
    questions: Callable[[Import, Table, QueryDict], forms.Form | None] | None = None

    def urls(self) -> tuple[list[URLPattern], str]:
        guard = role_required(*self.roles)
        return [
            path("", guard(self.upload), name="upload"),
            path("<int:pk>/", guard(self.detail), name="detail"),
            path("<int:pk>/cancel/", guard(self.cancel), name="cancel"),
            path("<int:pk>/refused.csv", guard(self.refused), name="refused"),
        ], f"import-{self.kind}"

    def upload(self, request: PersonRequest) -> HttpResponse:
        form = self.form(*((request.POST, request.FILES) if request.method == "POST" else ()), person=request.user)
        if form.is_valid():
            file = form.cleaned_data["file"]
            return redirect(receive_file(file=file, kind=self.kind, destination=form.destination(), by=request.user))
        earlier = self.imports(request.user).select_related("created_by").order_by("-pk")[:100]
        return render(request, "imports/upload.html", {"pages": self, "form": form, "imports": earlier})

    def detail(self, request: PersonRequest, pk: int) -> HttpResponse:
        job = get_object_or_404(self.imports(request.user), pk=pk)
        context = {"pages": self, "job": job, "namespace": f"import-{self.kind}"}
        if job.status != JobStatus.DRAFT:
            if "HX-Request" in request.headers and request.method == "POST":
                # The preview was open while the import began or was discarded elsewhere.
                return HttpResponse(headers={"HX-Refresh": "true"})
            context["refused_rows"] = job.refused_rows.order_by("line")[:PREVIEW_ROWS]
            return reload_when_ended(request, job) or render(request, "imports/detail.html", context)
        sent = request.POST if request.method == "POST" else request.GET
        form = ReadOptionsForm(sent, self.kind)
        preview = self._preview(job, form, sent)
        answers = preview.get("answers")
        if (
            request.method == "POST"
            and "preview" not in sent
            and "rows" in preview
            and not (answers and answers.errors)
        ):
            # Vetting the ids reads the whole file, which the worker need not do again.
            options = replace(form.options(), id_column=preview["id_column"])
            start_import(job=job, options=options, answers=answers and answers.cleaned_data)
            return redirect(job)
        return render(request, "imports/preview.html", {**context, **preview, **form.sections()})

    @method_decorator(require_POST)
    def cancel(self, request: PersonRequest, pk: int) -> HttpResponse:
        job = get_object_or_404(self.imports(request.user), pk=pk)
        cancel(job)
        if job.status == JobStatus.DRAFT:
            delete_finished_files()
        return redirect(job)

    def refused(self, request: PersonRequest, pk: int) -> HttpResponseBase:
        columns = ("line", "reason", "text")
        rows = get_object_or_404(self.imports(request.user), pk=pk).refused_rows.order_by("line")
        return download(f"refused-rows-{pk}", "csv", columns, rows.values_list(*columns).iterator())

    def imports(self, person: User) -> QuerySet[Import]:
        """A file can hold what is past a person's limits, so then they see only their own."""
        imports = Import.objects.filter(kind=self.kind)
        if not person.is_admin and (person.readable_languages or (person.site_ids and not self.site)):
            imports = imports.filter(created_by=person)
        return within_limits(imports, person, site=self.site, language=None)

    def _preview(self, job: Import, form: ReadOptionsForm, sent: QueryDict) -> dict[str, Any]:
        options = form.options()
        try:
            with open_table(job, options) as table:
                form.list_columns(table.columns, table.mapping)
                if options.offensive_values:
                    form.list_labels(map(writable, table.label_values()))
                shown = [field for field in form.options_of if field in table.mapping and field not in SHOWN_APART]
                rows = [
                    (row, writable(row.text), self.label_of and self.label_of(row), [_cell(row, one) for one in shown])
                    for row in islice(table, PREVIEW_ROWS)
                ]
                answers = self.questions and self.questions(job, table, sent)
                titles = [COLUMN_TITLES[field] for field in shown]
                return {
                    "rows": rows,
                    "titles": titles,
                    "notes": table.notes,
                    "answers": answers,
                    "id_column": table.mapping.get("id", NONE),
                }
        except Ambiguous as question:
            if question.preview and question.option not in ("header_line", "separator"):
                form.list_columns(question.preview[0], {})
            form.ask(question)
            return {"sample": question.preview}
        except FileError as error:
            return {"problem": str(error)}


def _cell(row: Row, field: str) -> object:
    value = getattr(row, field)
    return writable(value) if isinstance(value, str) else value
