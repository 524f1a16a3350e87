"""How far annotators agree, over the comments that more than one of them labelled blind."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import permutations

from django.db.models import Count

from annotation.models import Annotation, Kind


@dataclass(frozen=True)
class Agreement:
    comments: int
    alpha: float | None
    # Each annotator's name, how many of their labels were compared, and the share that matched.
    people: list[tuple[str, int, float]]


def measure_agreement() -> Agreement:
    blind = Annotation.objects.standing().filter(kind=Kind.BLIND).exclude(label="")
    shared = blind.values("example").annotate(people=Count("by", distinct=True)).filter(people__gt=1)
    votes: dict[int, dict[str, str]] = defaultdict(dict)
    rows = blind.filter(example__in=shared.values("example")).order_by("pk")
    for example, name, label in rows.values_list("example", "by__username", "label"):
        votes[example][name] = label
    compared: Counter[str] = Counter()
    matched: Counter[str] = Counter()
    for labels in votes.values():
        for one, other in permutations(labels, 2):
            compared[one] += 1
            matched[one] += labels[one] == labels[other]
    people = [(name, count, matched[name] / count) for name, count in sorted(compared.items())]
    return Agreement(len(votes), _alpha(votes), people)


def _alpha(votes: dict[int, dict[str, str]]) -> float | None:
    """Undefined until both labels have been used on two or more comments."""
    triples = [(name, example, label) for example, labels in votes.items() for name, label in labels.items()]
    if len(votes) < 2 or len({label for *_, label in triples}) < 2:
        return None
    from nltk.metrics.agreement import AnnotationTask

    return AnnotationTask(triples).alpha()
