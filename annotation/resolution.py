"""The one place where an example's label is worked out from its annotations."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from annotation.models import ANNOTATORS_KINDS, UNLABELLED_QUEUES, Annotation, Card, Kind, Queue
from classifiers.labels import Judgement, Label
from classifiers.ml.categories import CATEGORIES, OFFENSIVE
from classifiers.models import Example
from common.database.bulk import batched, update_rows
from common.database.compiled import Compiled, ListSlot


class Opinion(NamedTuple):
    kind: str
    # A person's id, or a name in a file of votes.
    by: int | str | None
    judgement: Judgement
    upload: int | None = None


class Resolution(NamedTuple):
    judgement: Judgement
    disputed: bool = False


def resolve(opinions: Sequence[Opinion]) -> Resolution:
    """Opinions come oldest first. Offence and each category are settled by the highest rank that speaks to them.

    Within a rank the majority counts, and a tie is a dispute, which leaves that part unsaid.
    """
    if len(opinions) == 1:
        return Resolution(opinions[0].judgement)
    ranks = list(_ranks([opinion for opinion in opinions if opinion.judgement]))
    offensive, disputed = _majority([one.offensive for one in rank] for rank in ranks)
    categories = {}
    for name in CATEGORIES:
        # Whoever was outvoted on offence has no say in its kind.
        heard = [[one for one in rank if name not in OFFENSIVE or one.offensive in (None, offensive)] for rank in ranks]
        held, tied = _majority([one.categories.get(name) for one in rank] for rank in heard)
        disputed |= tied
        if held is not None:
            categories[name] = held
    return Resolution(Judgement.stating("" if offensive is None else Label.of(offensive), categories), disputed)


def _ranks(opinions: Sequence[Opinion]) -> Iterator[list[Judgement]]:
    """The annotators together, then each import from the latest, then each moderator's decision from the latest.

    Each annotator has one vote, and a correction replaces the votes before it. A file of votes has the same ranks
    inside it, all in its place among the imports.
    """
    votes: dict[int | str | None, Judgement] = {}
    imports: dict[object, list[Opinion]] = defaultdict(list)
    for position, opinion in enumerate(opinions):
        if opinion.upload or opinion.kind == Kind.IMPORTED:
            imports[opinion.upload or ("sent", position)].append(opinion)
        elif opinion.kind in ANNOTATORS_KINDS:
            if opinion.kind == Kind.CORRECTION:
                votes.clear()
            votes[opinion.by] = opinion.judgement
    yield list(votes.values())
    for brought in reversed(imports.values()):
        if len(brought) == 1:
            yield [brought[0].judgement]
        else:
            yield from _ranks([opinion._replace(upload=None) for opinion in brought])
    yield from ([one.judgement] for one in reversed(opinions) if one.kind == Kind.MODERATOR and not one.upload)


def _majority(ranks: Iterable[list[bool | None]]) -> tuple[bool | None, bool]:
    """The answer, and whether there was a tie."""
    for answers in ranks:
        counts = Counter(answers)
        if counts[True] != counts[False]:
            return counts[True] > counts[False], False
        if counts[True]:
            return None, True
    return None, False


def update_labels(example_ids: Iterable[int], *, new_labels: bool = False) -> None:
    """Call inside the transaction that changed their annotations. Only `new_labels` count towards retraining."""
    for ids in batched(sorted(set(example_ids)), 5000):
        examples, opinions = _locked_examples(ids=ids), defaultdict(list)
        for example_id, kind, by, voter, upload, label, categories in _opinions(ids=ids):
            opinions[example_id].append(Opinion(kind, by or voter, Judgement(label, categories), upload))
        resolutions = {example: resolve(opinions[example.pk]) for example in examples}
        changed = [example for example in examples if example.judgement != resolutions[example].judgement]
        now = timezone.now()
        for example in changed:
            example.judgement = resolutions[example].judgement
            example.label_changed_at = example.labelled_at = now
        update_rows(changed, ["label", "categories", "label_changed_at", *["labelled_at"] * new_labels])
        _update_cards(resolutions, {example.pk for example in changed})


def _update_cards(resolutions: dict[Example, Resolution], relabelled: set[int]) -> None:
    """A card closes once its reason has gone: the lack of a label, the dispute, or the label that was doubted."""
    by_id = {example.pk: resolution for example, resolution in resolutions.items()}
    changed = []
    for card in _cards(ids=by_id):
        judgement, disputed = by_id[card.example_id]
        if card.queue in UNLABELLED_QUEUES:
            done = bool(judgement.label) or disputed
        elif card.queue == Queue.DISPUTED:
            done = not disputed
        else:
            done = card.done or (card.queue == Queue.MISLABELLED and card.example_id in relabelled)
        if done != card.done:
            card.done = done
            changed.append(card)
    update_rows(changed, ["done"])
    disputes = [
        Card(example=example, queue=Queue.DISPUTED, language=example.language)
        for example, resolution in resolutions.items()
        if resolution.disputed
    ]
    Card.objects.bulk_create(disputes, ignore_conflicts=True)


@Compiled
def _locked_examples() -> QuerySet[Example]:
    live = Example.objects.select_for_update(no_key=True).filter(pk__in=ListSlot("ids")).exclude(digest=None)
    return live.order_by("pk").only("label", "categories", "language")


@Compiled
def _opinions() -> QuerySet[Any, Any]:
    standing = Annotation.objects.standing().filter(example__in=ListSlot("ids")).order_by("pk")
    return standing.values_list("example", "kind", "by", "voter", "upload", "label", "categories")


@Compiled
def _cards() -> QuerySet[Card]:
    return Card.objects.filter(example__in=ListSlot("ids"))
