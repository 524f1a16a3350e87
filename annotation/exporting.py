"""The labelled examples as rows that `muram import --labels` takes back."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from classifiers.models import Example

COLUMNS = ("text", "label", "language", "split", "source")


def example_rows(examples: QuerySet[Example]) -> Iterator[tuple[Any, ...]]:
    return examples.exclude(label="").order_by("pk").values_list(*COLUMNS).iterator(5000)
