"""Adding labelled files and new text."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotation.examples import NewText
from annotation.importing import languages_of
from annotation.models import Queue
from annotation.queueing import queue_texts
from classifiers.labels import Judgement
from classifiers.languages import LANGUAGE_CHOICES
from classifiers.ml.languages import LANGUAGES
from classifiers.models import Source
from common.accounts.roles import PersonRequest, Role, role_required
from common.imports.files import Row, text_problem
from common.imports.forms import UploadForm
from common.imports.models import ImportKind
from common.imports.views import ImportPages
from common.ui.errors import Refused

MOST_LINES_PASTED = 5000


class LanguageForm(forms.Form):
    language = forms.ChoiceField(
        label=_("Language"), choices=[("", _("Detect for each comment")), *LANGUAGE_CHOICES], required=False
    )


class ExamplesUploadForm(LanguageForm, UploadForm):
    pass


class PasteForm(LanguageForm):
    texts = forms.CharField(label=_("Comments, one on each line"), widget=forms.Textarea)

    def clean(self) -> None:
        if self.errors:
            return
        lines = [line.strip() for line in self.cleaned_data["texts"].split("\n") if line.strip()]
        if len(lines) > MOST_LINES_PASTED:
            message = gettext("Paste at most %(most)s lines, or upload a file.")
            raise forms.ValidationError(message % {"most": f"{MOST_LINES_PASTED:,}"})
        for number, line in enumerate(lines, 1):
            if problem := text_problem(line):
                message = gettext("Comment %(number)s: %(problem)s")
                raise forms.ValidationError(message % {"number": number, "problem": problem})
        languages = languages_of(lines, [self.cleaned_data["language"]] * len(lines))
        for number, language in enumerate(languages, 1):
            if language not in LANGUAGES:
                message = gettext("The language of comment %(number)s is unclear. Choose it above.")
                raise forms.ValidationError(message % {"number": number})
        self.new_texts = list(map(NewText, lines, languages))


def _label_of(row: Row) -> Any:
    try:
        judgement = Judgement.stating(row.label or "", row.categories or {})
    except Refused as error:
        return error
    return str(judgement) or (gettext("None of the file's categories") if judgement else "")


LABELS = ImportPages(
    kind=ImportKind.LABELS,
    title=_("Import labels"),
    introduction=_(
        "A file with a comment and its label or categories on each row. You see a preview before anything is added."
    ),
    roles=(Role.ANNOTATOR, Role.ADMIN),
    form=ExamplesUploadForm,
    result_template="imports/labels_result.html",
    label_of=_label_of,
)
TEXTS = ImportPages(
    kind=ImportKind.TEXTS,
    title=_("Upload text to label"),
    introduction=_("Each comment waits in Added text and in Most useful. Nothing here reaches moderators or a site."),
    roles=(Role.ANNOTATOR,),
    form=ExamplesUploadForm,
    result_template="imports/texts_result.html",
)


@role_required(Role.ANNOTATOR)
def paste(request: PersonRequest) -> HttpResponse:
    form = PasteForm(request.POST or None)
    if not form.is_valid():
        return render(request, "labelling/paste.html", {"form": form})
    added = queue_texts(form.new_texts, source=Source.ADDED, added_at=timezone.now())
    message = gettext("Added: %(added)s. Already present: %(present)s.")
    messages.success(request, message % {"added": f"{added:,}", "present": f"{len(form.new_texts) - added:,}"})
    return redirect("label-queue", Queue.ADDED.value)
