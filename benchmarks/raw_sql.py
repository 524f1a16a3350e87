"""What each piece of hand-written SQL saves of a request, against the ORM. DATABASE_URL may name an empty database."""

import gc
import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import islice
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import django
from django.db.models import F

from benchmarks.comment_stream import stream
from benchmarks.support import data_folder_argument, print_table

STORED, BATCH = 5000, 1000


def objects_of(model: Any, columns: dict[str, Any]) -> list[Any]:
    count = next(len(values) for values in columns.values() if isinstance(values, list))
    lists = [values if isinstance(values, list) else [values] * count for values in columns.values()]
    return [model(**dict(zip(columns, row, strict=True))) for row in zip(*lists, strict=True)]


def insert_columns(model: Any, /, **columns: Any) -> list[int]:
    return [row.pk for row in model.objects.bulk_create(objects_of(model, columns))]


def insert_missing(model: Any, /, **columns: Any) -> None:
    model.objects.bulk_create(objects_of(model, columns), ignore_conflicts=True)


def update_rows(rows: Any, names: Any) -> None:
    type(rows[0]).objects.bulk_update(rows, list(names))


def add_to_rows(model: Any, keys: Any, amounts: Any, rows: Any) -> None:
    for row in rows:
        key, added = dict(zip(keys, row, strict=False)), dict(zip(amounts, row[len(keys) :], strict=True))
        if not model.objects.filter(**key).update(**{name: F(name) + amount for name, amount in added.items()}):
            model.objects.create(**key, **added)


def select_values(model: Any, names: Any, /, **wanted: Any) -> list[Any]:
    terms = {name + "__in" * isinstance(value, list): value for name, value in wanted.items()}
    return list(model.objects.filter(**terms).values_list(*names))


def through_the_orm(twin: Callable[..., Any] | None) -> ExitStack:
    from common.database import bulk

    patches, own = ExitStack(), twin and getattr(bulk, twin.__name__)
    for module in list(sys.modules.values()) if twin else ():
        if vars(module).get(twin.__name__) is own:
            patches.enter_context(patch.object(module, twin.__name__, twin))
    return patches


def compare(comments: Iterator[dict[str, str]]) -> list[list[str]]:
    from moderation.models import Comment, Scope
    from moderation.policy.sites import add_site, issue_key
    from moderation.review.bulk import decide_many
    from moderation.review.decisions import log_position
    from moderation.store.transitions import AUTOMATIC
    from tests.doing import Api

    api = Api(issue_key(site=add_site(name="News")[0], scopes=Scope.values, requests_a_minute=10**7))

    def sending(count: int) -> Callable[[], Any]:
        body = json.dumps(list(islice(comments, count))).encode()
        return lambda: api.post("comments/", body).json()[0]

    def labelling() -> Callable[[], Any]:
        labels = [{"text": one["text"], "label": one["label"], "language": "ta"} for one in islice(comments, BATCH)]
        body = json.dumps({"labels": labels}).encode()
        return lambda: api.post("labels/", body).json()["added"]

    def deciding() -> Callable[[], Any]:
        chosen = Comment.objects.filter(pk__lte=BATCH)
        return lambda: decide_many(comments=chosen, as_of=log_position(), verdict="off_topic", actor=AUTOMATIC)

    for _ in range(STORED // BATCH):
        sending(BATCH)()
    gc.freeze()
    rows = []
    for twin, name, request, turns in (
        (insert_columns, "Send 1,000 comments", lambda: sending(BATCH), 9),
        (insert_missing, "Send 1,000 labels", labelling, 9),
        (update_rows, "Reject 1,000 comments", deciding, 3),
        (select_values, "Send one comment", lambda: sending(1), 10),
        (add_to_rows, "Send one comment", lambda: sending(1), 10),
    ):
        taken: dict[Any, list[float]] = {None: [], twin: []}
        for way in [None, twin] * turns:
            with through_the_orm(way):
                for job in [request() for _ in range(30 if name == "Send one comment" else 1)]:
                    started = time.perf_counter()
                    job()
                    taken[way].append(1000 * (time.perf_counter() - started))
        own, orm = map(statistics.median, taken.values())
        rows.append([f"`{twin.__name__}`", name, f"{own:.1f}", f"{orm:.1f}", f"{1 - own / orm:.0%}"])
    return rows


def main() -> None:
    comments = stream(data_folder_argument(__doc__))
    with TemporaryDirectory() as home:
        os.environ.update(MURAM_HOME=home, MURAM_URL="http://testserver", MURAM_SECRET_KEY="only-for-timing")
        os.environ["DJANGO_SETTINGS_MODULE"] = "muram.settings"
        django.setup()
        from classifiers.serving import warm_up
        from muram.upgrade import upgrade

        upgrade()
        warm_up()
        print_table("Median ms", ["Function", "Request", "By hand", "By the ORM", "Saved"], compare(comments))


if __name__ == "__main__":
    main()
