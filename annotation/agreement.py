"""How far annotators agree, over the comments that more than one of them labelled blind."""

from dataclasses import dataclass

from django.db.models import Count

from annotation.models import Annotation, Kind


@dataclass(frozen=True)
class Agreement:
    comments: int
    # None until both labels have been used, on two or more comments.
    alpha: float | None
    # Each annotator's name, how many of their labels were compared, and the share that matched.
    people: list[tuple[str, int, float]]


def measure_agreement() -> Agreement:
    # Imported here: only this page needs them, and they would add a second to every start.
    import pandas as pd
    from nltk.metrics.agreement import AnnotationTask

    blind = Annotation.objects.standing().filter(kind=Kind.BLIND).exclude(label="")
    shared = blind.values("example").annotate(people=Count("by", distinct=True)).filter(people__gt=1)
    rows = blind.filter(example__in=shared.values("example")).order_by("pk")
    votes = pd.DataFrame(rows.values_list("by__username", "example", "label"), columns=["name", "example", "label"])
    votes = votes.drop_duplicates(["name", "example"], keep="last")
    pairs = votes.merge(votes, on="example", suffixes=("", "_other"))
    pairs = pairs[pairs["name"] != pairs["name_other"]]
    people = (pairs["label"] == pairs["label_other"]).groupby(pairs["name"]).agg(["size", "mean"])
    comments = votes["example"].nunique()
    defined = comments > 1 and votes["label"].nunique() > 1
    alpha = AnnotationTask(list(votes.itertuples(index=False))).alpha() if defined else None
    return Agreement(comments, alpha, list(people.itertuples(name=None)))
