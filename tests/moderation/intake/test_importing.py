import json
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from annotation.models import Card
from common.imports.files import ReadOptions, Row
from common.imports.models import Import
from common.imports.running import ROWS_PER_STEP, receive_file, run_import, start_import
from common.jobs.running import recover_jobs
from moderation.intake.importing import _made_up_id, import_comments
from moderation.models import AuditDraw, Comment
from moderation.review.counts import waiting_counts
from moderation.review.queues import Selection
from muram.connectors.models import Delivery
from muram.connectors.webhooks import set_webhook
from muram.learning.labelling import queue_useful_comments
from tests.corpus import ABUSIVE, HARMLESS, distinct_abuse
from tests.doing import assert_counts_match_comments, deliver_events, fresh, import_file, signed_in


def counts(job):
    return job.status, job.added, job.present, job.refused


def test_the_same_file_twice_adds_nothing_and_equal_rows_are_both_kept(site):
    content = f"text\n{HARMLESS}\n{HARMLESS}\n{ABUSIVE}\n"
    assert counts(import_file("comments", content, site=site.pk)) == ("done", 3, 0, 0)
    again = import_file("comments", content.replace("\n", "\r\n").encode("utf-16"), site=site.pk)
    assert counts(again) == ("done", 0, 3, 0)
    assert not again.file


def test_refused_rows_download_with_their_line_and_reason(site, moderator):
    job = import_file("comments", f"id,text\na,{HARMLESS}\nb,\nc,bad\0byte\n{'d' * 300},hello\n", site=site.pk)
    assert counts(job) == ("done", 1, 0, 3)
    report = b"".join(signed_in(moderator).get(f"/upload/{job.pk}/refused.csv").streaming_content).decode()
    for line in ('"3","The comment is empty', '"4","The comment holds a NUL', '"5","The id is longer'):
        assert line in report


def test_history_is_scored_and_searchable_but_fills_no_queue_and_fires_no_webhook(site):
    site.audit_share = 1
    site.save()
    set_webhook(site=site, url="http://127.0.0.1:9/")
    import_file("comments", f"text\n{ABUSIVE}\n", site=site.pk, history=True)
    queue_useful_comments()
    (comment,) = Selection("all", q="payale").in_order()
    assert (comment.flagged, comment.queue, waiting_counts()["waiting"]) == (True, "history", 0)
    deliver_events()
    assert not any(model.objects.exists() for model in (Delivery, AuditDraw, Card))
    import_file("comments", f"text\n{HARMLESS}\n", site=site.pk)
    deliver_events()
    assert Delivery.objects.count() == 1


def test_a_youtube_download_keeps_authors_threads_and_parents(site):
    comments = [
        {"id": "Ug1", "text": HARMLESS, "author": "@one", "parent": "root", "timestamp": 1700000000},
        {"id": "Ug1.r", "text": ABUSIVE, "author": "@two", "parent": "Ug1", "timestamp": 1700000100},
    ]
    import_file("comments", json.dumps({"id": "video1", "title": "Trailer", "comments": comments}), site=site.pk)
    assert list(Comment.objects.order_by("pk").values_list("external_id", "thread", "parent", "status")) == [
        ("Ug1", "video1", "", "approved"),
        ("Ug1.r", "video1", "Ug1", "pending"),
    ]


def test_an_import_whose_worker_died_goes_on_where_it_stopped(site, monkeypatch):
    monkeypatch.setitem(ROWS_PER_STEP, "comments", 4)
    file = ContentFile("\n".join(["text", *distinct_abuse(10)]).encode(), "comments.csv")
    job = receive_file(file=file, kind="comments", destination={"site": site.pk}, by=None)
    start_import(job=job, options=ReadOptions(), in_worker=False)

    def dying(job, rows):
        if job.rows_done:
            raise SystemExit
        return import_comments(job, rows)

    with pytest.raises(SystemExit):
        run_import(job.pk, dying)
    assert counts(fresh(job)) == ("running", 4, 0, 0)
    Import.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    recover_jobs(Import)
    run_import(job.pk, import_comments)
    assert (counts(fresh(job)), Comment.objects.count()) == (("done", 10, 0, 0), 10)
    assert fresh(job).attempts == 1, "An attempt that stored rows does not count towards giving up."
    assert_counts_match_comments()


def test_the_page_names_an_unreadable_file_and_a_missing_worker(site, moderator):
    client = signed_in(moderator)
    page = client.post("/upload/", {"file": ContentFile(b"\x89PNG\r\n\x1a\n\0\0\xff\xfe", "photo.csv")}, follow=True)
    assert page.context["problem"] in page.text.replace("&#x27;", "'")
    assert client.post(page.request["PATH_INFO"]).context["job"].status == "draft"
    address = client.post("/upload/", {"file": ContentFile(b"text\nsemma padam\n", "good.csv")}).url
    assert "The imports worker is not running" in client.post(address, follow=True).text


def test_an_upload_over_the_limit_is_refused_before_it_is_read(moderator):
    page = signed_in(moderator).post("/upload/", {"file": ContentFile(b"x", "a.csv")}, CONTENT_LENGTH=str(2**40))
    assert page.status_code == 413 and "Split the file" in page.text


def test_a_file_that_an_earlier_version_imported_is_already_present(api, site):
    api.send(_made_up_id(Row(2, [], HARMLESS), position=2), HARMLESS)
    assert counts(import_file("comments", f"text\n{HARMLESS}\n", site=site.pk)) == ("done", 0, 1, 0)
