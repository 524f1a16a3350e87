"""Labelled files and files of new text coming in."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from annotation.examples import NewText, ensure_examples, move_examples, move_groups
from annotation.models import ANNOTATORS_KINDS, BROUGHT_IN, VOTER_LENGTH, Annotation, Kind
from annotation.queueing import queue_texts
from annotation.resolution import update_labels
from classifiers.labels import Judgement
from classifiers.ml.languages import LANGUAGES
from classifiers.models import Example, Source
from classifiers.serving import serving
from common.database.bulk import insert_columns
from common.imports.files import Row
from common.imports.models import Import
from common.imports.running import Stored
from common.ui.errors import Refused


class Said(NamedTuple):
    example: Example
    judgement: Judgement
    kind: str = Kind.IMPORTED.value
    voter: str = ""


def languages_of(texts: Sequence[str], given: Sequence[str]) -> list[str]:
    """Where no language is given, the router decides, as it would for an incoming comment."""
    return list(serving().scorer.assess(texts, [language or None for language in given]).languages)


def import_labels(job: Import, rows: list[Row]) -> Callable[[], Stored]:
    stored, placed = _place(job, rows)
    usable = []
    for row, text in placed:
        try:
            usable.append((row, text, Judgement.stating(row.label or "", row.categories or {})))
        except Refused as error:
            stored.refused.append((row, str(error)))

    def store() -> Stored:
        started = timezone.now()
        examples = ensure_examples([text for _, text, _ in usable], Source.IMPORT)
        earlier = Annotation.objects.filter(upload=job, example__in=examples, kind=Kind.IMPORTED)
        in_this_file = {one.example_id: one.judgement for one in earlier}
        latest = _latest_imported(examples)
        kept: list[tuple[Row, NewText, Said]] = []
        for (row, text, judgement), example in zip(usable, examples, strict=True):
            said = Said(example, judgement, _kind_of(row), row.annotator[:VOTER_LENGTH])
            if said.voter or row.vote_kind or example.pk not in in_this_file:
                in_this_file[example.pk] = judgement
                # Recorded even if it says nothing new, so that withdrawing another import leaves it standing.
                kept.append((row, text, said))
            elif in_this_file[example.pk].covers(judgement):
                stored.present += 1
            else:
                stored.refused.append((row, gettext("An earlier row of this file gives the same text another label.")))
        moved = _correct_languages(job, kept) | _correct_splits(job, kept, started)
        for _, _, (example, judgement, _, _) in kept:
            last = latest.get(example.pk)
            if not (example.judgement.covers(judgement) or (last and last.judgement == judgement)):
                stored.added += 1
            elif example.pk in moved:
                stored.edited += 1
            else:
                stored.present += 1
        _record([said for _, _, said in kept], upload_id=job.pk)
        return stored

    return store


def import_texts(job: Import, rows: list[Row]) -> Callable[[], Stored]:
    stored, placed = _place(job, rows)

    def store() -> Stored:
        stored.added = queue_texts([text for _, text in placed], source=Source.ADDED, added_at=job.created_at)
        stored.present = len(placed) - stored.added
        return stored

    return store


@transaction.atomic
def receive_labels(*, texts: Sequence[NewText], labels: Sequence[Judgement | str], sender: str) -> int:
    """From the API. Returns how many are not this sender's own latest word, with no other import after it."""
    examples = ensure_examples(texts, Source.API)
    judgements = [label if isinstance(label, Judgement) else Judgement(str(label)) for label in labels]
    repeated = {pk: last.judgement for pk, last in _latest_imported(examples).items() if last.sender == sender}
    sent = dict(zip(examples, judgements, strict=True))
    new = [Said(example, judgement) for example, judgement in sent.items() if repeated.get(example.pk) != judgement]
    _record(new, sender=sender)
    return len(new)


def _place(job: Import, rows: list[Row]) -> tuple[Stored, list[tuple[Row, NewText]]]:
    languages = languages_of([row.text for row in rows], [_given_language(job, row) for row in rows])
    stored, placed = Stored(), []
    for row, language in zip(rows, languages, strict=True):
        if language in LANGUAGES:
            placed.append((row, NewText(row.text, language, row.split)))
        else:
            reason = gettext(
                "Its language is not one that has a model. If that is wrong, choose the language and import again."
            )
            stored.refused.append((row, reason))
    return stored, placed


def _given_language(job: Import, row: Row) -> str:
    return job.destination.get("language") or row.language


def _kind_of(row: Row) -> str:
    if row.vote_kind in (*ANNOTATORS_KINDS, Kind.MODERATOR, Kind.IMPORTED):
        return row.vote_kind
    return Kind.BLIND.value if row.annotator else Kind.IMPORTED.value


def _latest_imported(examples: Sequence[Example]) -> dict[int, Annotation]:
    imported = Annotation.objects.standing().filter(BROUGHT_IN, example__in=examples)
    return {one.example_id: one for one in imported.order_by("pk").only("example", "label", "categories", "sender")}


def _correct_languages(job: Import, kept: list[tuple[Row, NewText, Said]]) -> set[int]:
    """A language that the file or the person gave outranks an earlier one. The router's guess does not."""
    moves = defaultdict(list)
    for row, text, said in kept:
        if _given_language(job, row) and text.language != said.example.language:
            moves[text.language].append(said.example.pk)
    for language, ids in moves.items():
        move_examples(examples=Example.objects.filter(pk__in=ids), language=language)
    return {pk for ids in moves.values() for pk in ids}


def _correct_splits(job: Import, kept: list[tuple[Row, NewText, Said]], started: datetime) -> set[int]:
    """A file's split moves a known text and its copies. A new respelling follows its copies, as does a later row."""
    if all(text.split in ("", said.example.split) for _, text, said in kept):
        return set()
    groups = {said.example.group for _, _, said in kept}
    settled = set(
        Annotation.objects.filter(upload=job, example__group__in=groups).values_list("example__group", flat=True)
    )
    older = Example.objects.filter(group__in=groups, created_at__lt=started).exclude(digest=None)
    with_copies = set(older.values_list("group", flat=True))
    moves = defaultdict(set)
    for _, text, (example, *_) in kept:
        respelling = example.created_at >= started and example.group in with_copies
        if text.split and example.group not in settled and not respelling:
            settled.add(example.group)
            if text.split != example.split:
                moves[text.split].add(example.group)
    for split, moved in moves.items():
        move_groups(groups=list(moved), split=split)
    return {said.example.pk for _, text, said in kept if said.example.group in moves.get(text.split, ())}


def _record(said: Sequence[Said], **origin: Any) -> None:
    """`origin` is the upload or the sender that they came from."""
    if said:
        ids = [one.example.pk for one in said]
        insert_columns(
            Annotation,
            example_id=ids,
            label=[one.judgement.label for one in said],
            categories=[dict(one.judgement.categories) for one in said],
            kind=[one.kind for one in said],
            voter=[one.voter for one in said],
            created_at=timezone.now(),
            **origin,
        )
        update_labels(ids, new_labels=True)
