from contextlib import contextmanager
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.core.cache import caches
from django.db import OperationalError, connection
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families
from redis import TimeoutError as RedisTimeout

from classifiers.models import TrainingRun
from classifiers.serving import serving
from classifiers.versions import promote
from common.jobs.incidents import note_incident
from common.jobs.models import OutboxEvent
from common.jobs.running import MAX_ATTEMPTS, recover_jobs
from common.jobs.workers import EVERY_WORKER
from muram.alerts.models import Subscription
from muram.connectors.models import Connection
from muram.connectors.problems import Problem
from tests.corpus import ABUSIVE, HARMLESS, labelled_comments
from tests.doing import add_labels, arrive, signed_in, train

pytestmark = pytest.mark.django_db
PROBES = ("/healthz", "/readyz")


@pytest.fixture(autouse=True)
def workers(monkeypatch):
    monkeypatch.setattr("muram.status.database.SECONDS_BETWEEN_TRIALS", 0)
    caches["presence"].clear()
    caches["presence"].set_many({f"worker:{name}": True for name in EVERY_WORKER}, 600)
    yield caches["presence"]
    caches["presence"].clear()


@pytest.fixture
def status(admin):
    return lambda: signed_in(admin).get("/status/").text


def test_a_missing_worker_fails_readiness_and_not_health(client, workers, status):
    assert client.get("/readyz").json() == {"status": "ok", "missing": []} and "Everything is running" in status()
    workers.delete("worker:training")
    ready = client.get("/readyz")
    assert (ready.status_code, ready.json()["missing"], client.get("/healthz").status_code) == (503, ["training"], 200)
    assert "The training worker is not running" in status() and "Everything is running" not in status()


@contextmanager
def refusing(*verbs):
    """The database answers each statement that starts with one of these as a full disk would."""

    def refuse(execute, sql, *rest):
        if sql.startswith(verbs):
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    with connection.execute_wrapper(refuse):
        yield


def test_a_database_that_is_away_fails_both(client):
    with refusing(""):
        answers = [client.get(path) for path in PROBES]
    assert [(one.status_code, one.json()["database"]) for one in answers] == [(503, "unreachable")] * 2


@pytest.mark.django_db(transaction=True)
def test_failing_writes_fail_both_and_are_named_until_they_work_again(client, api, admin):
    browser = signed_in(admin)
    assert "Everything is running" in browser.get("/status/").text
    with refusing("INSERT", "UPDATE"):
        assert api.post("comments/", {"id": "1", "text": HARMLESS}).status_code == 503
        assert [client.get(path).json()["database"] for path in PROBES] == ["unwritable"] * 2
        page = browser.get("/status/").text
        assert "cannot be written to" in page and "disk is full" in page and "Everything is running" not in page
    assert [client.get(path).status_code for path in PROBES] == [200, 200]
    assert "Everything is running" in browser.get("/status/").text


def test_polling_writes_nothing_while_all_is_well(client, admin):
    browser = signed_in(admin)
    browser.get("/status/")
    with refusing("INSERT", "UPDATE", "DELETE"):
        assert [client.get(path).status_code for path in PROBES] == [200, 200]
        assert "Everything is running" in browser.get("/status/").text


def test_probes_answer_under_a_containers_name_and_pages_do_not(client, settings):
    settings.METRICS_TOKEN = "token"
    headers = {"Host": "web:8000", "Authorization": "Bearer token"}
    answers = [client.get(path, headers=headers).status_code for path in (*PROBES, "/metrics", "/login/", "/status/")]
    assert answers == [200, 200, 200, 400, 400]


def test_changes_that_wait_too_long_are_named(status):
    event = OutboxEvent.objects.create(kind="VersionPromoted", data={})
    assert "Everything is running" in status()
    OutboxEvent.objects.filter(pk=event.pk).update(created_at=timezone.now() - timedelta(minutes=7))
    assert "A change has waited 7\xa0minutes" in status()


def test_metrics_are_off_until_there_is_a_token_and_then_need_it(client, settings, api):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "token"
    answers = [client.get("/metrics", headers={"Authorization": f"Bearer {given}"}) for given in ("", api.key, "token")]
    assert [answer.status_code for answer in answers] == [401, 401, 200]


def test_metrics_count_comments_workers_and_waiting_work(client, settings, site, workers):
    settings.METRICS_TOKEN = "token"
    arrive(site, ABUSIVE, HARMLESS)
    TrainingRun.objects.create(language="ta", created_at=timezone.now() - timedelta(hours=1))
    workers.delete("worker:training")
    text = client.get("/metrics", headers={"Authorization": "Bearer token"}).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    values = {(one.name.removeprefix("muram_"), *one.labels.values()): one.value for one in samples}
    assert (values["comments_received", "ta"], values["comments_waiting", "pending"]) == (2, 1)
    assert (values["worker_up", "quick"], values["worker_up", "training"], values["troubles",]) == (1, 0, 1)
    assert values["work_waiting", "training runs"] == 1 and values["work_oldest_seconds", "training runs"] >= 3600


def test_a_job_whose_worker_keeps_dying_fails_and_is_named(status):
    run = TrainingRun.objects.create(language="ta", status="running", attempts=MAX_ATTEMPTS)
    recover_jobs(TrainingRun)
    run.refresh_from_db()
    assert run.status == "failed" and "Training Tamil failed. Its worker died 3 times" in status()


def test_an_incident_is_shown_for_a_day(status, monkeypatch):
    note_incident("web", "It died.")
    assert "It died." in status()
    monkeypatch.setattr("muram.status.health.RECENT", timedelta(0))
    assert "It died." not in status()


def test_a_broken_connection_is_named_with_a_link_to_its_page(site, status):
    broken = {"problem": Problem.DEAD_TOKEN, "failures": 1, "failing_since": timezone.now()}
    path = Connection.objects.create(site=site, platform="coral", **broken).get_absolute_url()
    page = status()
    assert "The Coral connection of News is failing" in page and f'href="{path}"' in page


def test_an_alert_that_cannot_be_sent_is_named(admin, status):
    subscription = Subscription.objects.create(person=admin)
    subscription.alerts.create(topic="urgent", by_chat=True, tried_at=timezone.now(), problem="The chat is away.")
    assert "could not be sent. The chat is away." in status()


def test_a_model_that_fails_to_load_in_any_way_leaves_the_starter_answering(api, status, monkeypatch):
    add_labels(labelled_comments(60))
    promote(version=train().version, by=None)
    monkeypatch.setattr("classifiers.ml.storage.load_for_scoring", lambda file: file.no_such_attribute)
    assert api.send("1", ABUSIVE)["model"] == serving().names["ta"] != "ta-1-adapted"
    assert "ta-1-adapted cannot be loaded. An unexpected AttributeError" in status()


def test_a_redis_that_hangs_holds_up_one_request_and_not_each(api, monkeypatch):
    hanging = Mock(**{"incr.side_effect": RedisTimeout})
    monkeypatch.setattr("muram.api.access.cache", hanging)
    monkeypatch.setattr("muram.api.access.SECONDS_WITHOUT_REDIS", 3600)
    monkeypatch.setattr("muram.api.access._uncounted_until", 0)
    assert [api.get("changes/").status_code for _ in range(3)] == [200] * 3 and hanging.incr.call_count == 1
