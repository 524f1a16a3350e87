"""Turning texts into examples, each with the split that its copies share."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import CharField, QuerySet
from django.utils import timezone

from annotation.models import Annotation, Card, Origin, Queue
from classifiers.ml.text import fold_many
from classifiers.models import Example, ModelVersion, Split
from common.database.bulk import batched, insert_missing, update_rows
from common.database.compiled import Compiled, ListSlot
from common.database.hashing import long_hash, short_hash


class NewText(NamedTuple):
    text: str
    language: str
    split: str = ""
    # The comment that it was taken from.
    comment_id: int | None = None


@transaction.atomic(savepoint=False)
def ensure_examples(texts: Sequence[NewText], source: str) -> list[Example]:
    """The example of each text, created if need be. A copy's split outranks the one asked for."""
    digests = [long_hash(new.text) for new in texts]
    # Locked, so that no erasure takes one before its new source is recorded.
    known = {example.digest: example for example in _locked_with(digests=digests)}
    missing = {digest: new for digest, new in zip(digests, texts, strict=True) if digest not in known}
    if missing:
        forms = fold_many([new.text for new in missing.values()])
        groups = [short_hash(folded) for folded in forms]
        splits = dict(_splits(groups=groups))
        insert_missing(
            Example,
            digest=list(missing),
            text=[new.text for new in missing.values()],
            language=[new.language for new in missing.values()],
            folded=forms,
            group=groups,
            split=[
                splits.setdefault(group, str(new.split or Split.drawn_for(group)))
                for new, group in zip(missing.values(), groups, strict=True)
            ],
            source=str(source),
            categories={},
            created_at=timezone.now(),
        )
        known |= {example.digest: example for example in _locked_with(digests=missing)}
    examples = [known[digest] for digest in digests]
    if origins := [(one.pk, new.comment_id) for one, new in zip(examples, texts, strict=True) if new.comment_id]:
        insert_missing(Origin, example_id=[pk for pk, _ in origins], comment_id=[pk for _, pk in origins])
    return examples


@Compiled
def _locked_with() -> QuerySet[Example]:
    examples = Example.objects.filter(digest__in=ListSlot("digests", CharField()))
    return examples.select_for_update(no_key=True).order_by("pk")


@Compiled
def _splits() -> QuerySet[Any, Any]:
    return Example.objects.filter(group__in=ListSlot("groups")).values_list("group", "split")


def move_example(*, text: str, language: str) -> None:
    move_examples(examples=Example.objects.filter(digest=long_hash(text)), language=language)


def move_examples(*, examples: QuerySet[Example], language: str) -> None:
    examples.update(language=language, label_changed_at=timezone.now())
    Card.objects.filter(example__in=examples).update(language=language)
    _measure_again()


def move_groups(*, groups: Sequence[int], split: str) -> None:
    """Copies move together. A version that learned from them is still never measured on them."""
    Example.objects.filter(group__in=groups).update(split=split, label_changed_at=timezone.now())
    Card.objects.filter(example__group__in=groups, queue=Queue.MISLABELLED, done=False).update(done=True)
    _measure_again()


def _measure_again() -> None:
    """A row that has left a test split leaves no trace of a change there."""
    ModelVersion.objects.filter(active=True).update(measured_at=None)


def erase_examples(*, examples: QuerySet[Example]) -> None:
    """Blank the text, and leave the row as a tombstone that keeps its group's split."""
    for ids in batched(list(examples.exclude(digest=None).values_list("pk", flat=True)), 1000):
        with transaction.atomic():
            Annotation.objects.filter(example__in=ids).exclude(note="").update(note="")
            Origin.objects.filter(example__in=ids).delete()
            Card.objects.filter(example__in=ids).delete()
            Example.objects.filter(pk__in=ids).update(
                text="", folded="", digest=None, label="", categories={}, label_changed_at=timezone.now()
            )


def regroup_examples() -> None:
    """After the normaliser has changed."""
    for ids in batched(list(Example.objects.exclude(digest=None).values_list("pk", flat=True)), 5000):
        with transaction.atomic():
            examples = list(Example.objects.filter(pk__in=ids))
            for example, folded in zip(examples, fold_many([one.text for one in examples]), strict=True):
                example.folded, example.group = folded, short_hash(folded)
            update_rows(examples, ["folded", "group"])
