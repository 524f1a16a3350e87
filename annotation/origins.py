"""Taking back what one source gave. An example's text stays for as long as another source holds it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from annotation.examples import erase_examples
from annotation.models import BROUGHT_IN, Annotation, Kind, Origin
from annotation.resolution import update_labels
from classifiers.labels import SAYS_SOMETHING
from classifiers.models import Example
from common.database.bulk import batched, insert_columns
from common.database.turns import in_turns

EXAMPLES_PER_STEP = 1000


def keep_as_added(examples: Iterable[Example]) -> None:
    Origin.objects.bulk_create([Origin(example=example) for example in examples], ignore_conflicts=True)


@transaction.atomic(savepoint=False)
def take_back_comments(*, comment_ids: Sequence[int], spare_labelled: bool = False) -> set[int]:
    """Their texts and their decisions' labels. Returns the comments that gave a labelled example which was spared."""
    origins = Origin.objects.filter(comment_id__in=comment_ids)
    examples = Example.objects.filter(pk__in=origins.values("example"))
    taken = _locked(examples.exclude(SAYS_SOMETHING) if spare_labelled else examples)
    if taken:
        origins.filter(example__in=taken).delete()
        _retract(Annotation.objects.standing().filter(comment_id__in=comment_ids, example__in=taken))
        _settle(taken)
    return {pk for pk in origins.values_list("comment_id", flat=True) if pk}


def take_back_upload(*, upload_id: int) -> Iterator[tuple[int, int]]:
    """In short steps, each whole in itself. After each, it yields how many examples are done, and of how many.

    A text that annotators have labelled since is theirs, and stays.
    """
    given = Annotation.objects.standing().filter(upload=upload_id)
    voted_on = Exists(Annotation.objects.votes().filter(example=OuterRef("pk")))
    examples, done = sorted(set(given.values_list("example", flat=True))), 0
    for ids in in_turns(batched(examples, EXAMPLES_PER_STEP)):
        with transaction.atomic():
            live = _locked(Example.objects.filter(pk__in=ids))
            _retract(given.filter(example__in=live))
            keep_as_added(Example.objects.filter(_unheld(), voted_on, pk__in=live).only("pk"))
            _settle(live)
        done += len(ids)
        yield done, len(examples)


def texts_of_comments(comment_ids: Sequence[int]) -> list[tuple[Any, str]]:
    return list(Origin.objects.filter(comment_id__in=comment_ids).values_list("comment_id", "example__text"))


def sources_of(examples: Sequence[Example]) -> dict[int, list[str]]:
    """What holds each one's text, as a person would name it."""
    names: dict[int, set[str]] = defaultdict(set)
    for step in batched(examples, 2000):
        for pk, comment_id in Origin.objects.filter(example__in=step).values_list("example", "comment_id"):
            names[pk].add(gettext("another comment") if comment_id else gettext("added text"))
        imported = Annotation.objects.standing().filter(BROUGHT_IN, example__in=step)
        for pk, file in imported.values_list("example", "upload__name"):
            names[pk].add(file or gettext("the labels API"))
    return {example.pk: sorted(names[example.pk]) for example in examples}


def labels_lost_with(comment_ids: QuerySet[Any]) -> QuerySet[Example]:
    """The labelled examples that would have no label once these comments were taken back."""
    given = Example.objects.filter(
        SAYS_SOMETHING, pk__in=Origin.objects.filter(comment_id__in=comment_ids).values("example")
    )
    other_labels = Annotation.objects.counted().filter(example=OuterRef("pk")).exclude(comment_id__in=comment_ids)
    return given.filter(_unheld(besides=comment_ids) | ~Exists(other_labels))


def _unheld(besides: Any = ()) -> Q:
    """Negated term by term, or PostgreSQL reads both tables whole."""
    origins = Origin.objects.filter(example=OuterRef("pk")).exclude(comment_id__in=besides)
    return Q(~Exists(origins), ~Exists(Annotation.objects.standing().filter(BROUGHT_IN, example=OuterRef("pk"))))


def _locked(examples: QuerySet[Example]) -> list[int]:
    live = examples.exclude(digest=None).select_for_update(no_key=True)
    return list(live.order_by("pk").values_list("pk", flat=True))


def _retract(annotations: QuerySet[Annotation]) -> None:
    if rows := list(annotations.values_list("pk", "example")):
        insert_columns(
            Annotation,
            retracts_id=[pk for pk, _ in rows],
            example_id=[example for _, example in rows],
            kind=Kind.RETRACTION.value,
            categories={},
            created_at=timezone.now(),
        )


def _settle(ids: list[int]) -> None:
    erase_examples(examples=Example.objects.filter(_unheld(), pk__in=ids))
    update_labels(ids)
