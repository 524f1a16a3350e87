"""Short ways to do what users do, inside the test process."""

import json
from collections import Counter

from django.core.files.base import ContentFile
from django.test import Client

from annotation.cards import lease_cards
from annotation.examples import NewText
from annotation.importing import import_labels, import_texts, receive_labels
from annotation.labels import answer_card
from classifiers.runs import request_run
from common.imports.files import ReadOptions
from common.imports.running import receive_file, run_import, start_import
from moderation.intake.importing import import_comments
from moderation.intake.incoming import Incoming
from moderation.intake.receiving import receive_comments
from moderation.models import Comment, DailyCount
from moderation.review.decisions import decide
from moderation.store.counts import WAITING_COUNTS, waiting_counts_of
from moderation.store.transitions import Actor
from muram.events import deliver_events as deliver_events
from muram.learning import training

IMPORTERS = {"comments": import_comments, "labels": import_labels, "texts": import_texts}


class Api:
    def __init__(self, key):
        self.key = key
        self.client = Client(headers={"Authorization": f"Bearer {key}"})

    def post(self, path, body=None):
        raw = body if isinstance(body, bytes) else json.dumps(body)
        return self.client.post(f"/api/v1/{path}", raw, content_type="application/json")

    def get(self, path, **query):
        return self.client.get(f"/api/v1/{path}", query)

    def delete(self, path):
        return self.client.delete(f"/api/v1/{path}")

    def send(self, id, text, **fields):
        response = self.post("comments/", {"id": id, "text": text, **fields})
        assert response.status_code in (200, 201), response.json()
        return response.json()

    def comment(self, id):
        return self.get(f"comments/{id}/").json()


def signed_in(person):
    client = Client()
    client.force_login(person, "common.accounts.sessions.SessionBackend")
    return client


def arrive(site, *texts, **fields):
    """The stored comments, or the one."""
    first = Comment.objects.count()
    ids = [f"c{first + position}" for position in range(len(texts))]
    receive_comments(site=site, comments=[Incoming(id, text, **fields) for id, text in zip(ids, texts, strict=True)])
    comments = list(site.comments.filter(external_id__in=ids).order_by("pk"))
    return comments[0] if len(texts) == 1 else comments


def fresh(row):
    row.refresh_from_db()
    return row


def rule_on(comment, verdict, person, **options):
    return decide(comment=comment, verdict=verdict, actor=Actor(person), revision=fresh(comment).revision, **options)


def import_file(kind, content, options=ReadOptions(), **destination):  # noqa: B008
    file = ContentFile(content if isinstance(content, bytes) else content.encode(), "file.csv")
    job = receive_file(file=file, kind=kind, destination=destination, by=None)
    start_import(job=job, options=options, in_worker=False)
    run_import(job.pk, IMPORTERS[kind])
    return fresh(job)


def add_labels(rows, language="ta", split=""):
    texts = [NewText(text, language, split) for text, _ in rows]
    receive_labels(texts=texts, labels=[label for _, label in rows], sender="tests")


def label_next(person, queue, label, note=""):
    (card,) = lease_cards(queue=queue, person=person, count=1)
    return answer_card(card_id=card.pk, label=label, note=note, by=person)


def train(model_name="adapted", language="ta", **options):
    run = request_run(language=language, model_name=model_name, in_worker=False, **options)
    training.train(run.pk)
    return fresh(run)


def assert_counts_match_comments():
    counted, kept = Counter(), Counter()
    for one in Comment.objects.all():
        counts = waiting_counts_of(one.queue, one.urgent)
        counted.update({(one.site_id, one.language, name): n for name, n in counts.items()})
    for row in DailyCount.objects.values():
        kept.update({(row["site_id"], row["language"], name): row[name] for name in WAITING_COUNTS})
    assert kept == counted
