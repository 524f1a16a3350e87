"""The schedule on a real database, with a clock that the test moves."""

import threading
from datetime import timedelta

import pytest
import time_machine
from django.core.cache import caches
from django.db import OperationalError, connection
from django.utils import timezone

from classifiers.measuring import NEURAL_PAUSE
from classifiers.models import ModelVersion, RetrainingPlan, TrainingRun
from common.models import Bookmark
from moderation.models import Comment
from moderation.privacy.wiping import FILES_HOLD_TEXT
from muram.processes.scheduler import (
    RESTING_SWEEP_SECONDS,
    SETTLE_SECONDS,
    TIDY_SECONDS,
    Schedule,
    allow_rest,
    change_mark,
)
from muram.tasks import sweep, tidy
from tests.corpus import ABUSIVE, HARMLESS
from tests.doing import arrive

pytestmark = pytest.mark.django_db(transaction=True)


def from_another_connection(change):
    def run():
        change()
        connection.close()

    thread = threading.Thread(target=run)
    thread.start()
    thread.join()


@pytest.fixture
def run_for(monkeypatch):
    """Gives the seconds, within the given number, at which the task was due."""
    # PostgreSQL's mark follows all its databases, and so those of other tests.
    if connection.vendor == "postgresql":
        monkeypatch.setattr("muram.processes.scheduler.change_mark", lambda: Bookmark.read("anything"))
    with time_machine.travel(timezone.now().replace(microsecond=0), tick=False) as clock:
        schedule = Schedule(clock=lambda: timezone.now().timestamp())

        def run_for(seconds, task="muram.sweep", workers=frozenset({"quick"}), worker=allow_rest):
            due = []
            for second in range(seconds):
                tasks = list(schedule.due_tasks(workers))
                due += [second] * tasks.count(task)
                if "muram.sweep" in tasks:
                    worker()
                clock.shift(1)
            return due

        yield run_for
    caches["presence"].clear()


def test_sweeps_stop_once_nothing_changes_but_for_one_in_a_while(run_for):
    assert run_for(20) == list(range(0, SETTLE_SECONDS + 1, 2))
    assert len(run_for(3 * RESTING_SWEEP_SECONDS)) == 3


def test_a_change_brings_a_sweep_at_the_next_look(run_for):
    run_for(30)
    from_another_connection(lambda: Bookmark.write("anything", 1))
    assert run_for(5) == [0, 2, 4]


def test_so_does_a_worker_that_comes_back(run_for):
    run_for(30)
    assert run_for(1, workers={"quick", "neural"}) == [0]


def a_lease_ends(at):
    TrainingRun.objects.create(language="ta", status="running", lease_until=at)


def a_planned_run_is_due(at):
    RetrainingPlan.objects.create(language="ta", every_days=7)
    for weeks in (2, 1):
        TrainingRun.objects.create(language="ta", status="done", created_at=at - timedelta(weeks=weeks))


def a_neural_model_may_be_measured_again(at):
    ModelVersion.objects.create(language="ta", number=1, neural=True, active=True, measured_at=at - NEURAL_PAUSE)


@pytest.mark.parametrize("arrange", [a_lease_ends, a_planned_run_is_due, a_neural_model_may_be_measured_again])
def test_a_stored_time_brings_a_sweep_when_it_comes(run_for, arrange):
    arrange(at=timezone.now() + timedelta(seconds=70))
    run_for(30)
    assert run_for(41) == [40]


def test_sweeps_go_on_while_none_reaches_the_worker(run_for):
    assert run_for(40, worker=lambda: None) == list(range(0, 40, 2))


def test_sweeps_go_on_while_a_chore_fails(run_for, monkeypatch):
    def on_a_full_disk():
        raise OperationalError

    run_for(1, worker=sweep)
    with monkeypatch.context() as patch:
        patch.setattr("muram.tasks.finish_erasures", on_a_full_disk)
        assert run_for(30, worker=sweep) == list(range(1, 30, 2))
    assert run_for(30, worker=sweep) == [1]


def test_sweeps_go_on_while_work_waits_for_another_worker(run_for, site, monkeypatch):
    monkeypatch.setattr("muram.celery.app.send_task", lambda *_, **__: None)
    arrive(site, HARMLESS)
    Comment.objects.update(awaits_neural=True)
    assert run_for(30, worker=sweep) == list(range(0, 30, 2))


def test_sweeps_go_on_while_erased_text_waits_in_the_log(run_for):
    Bookmark.write(FILES_HOLD_TEXT, True)
    due = run_for(100)
    assert max(later - earlier for earlier, later in zip(due, [*due[1:], 100], strict=True)) <= 3


def test_tidying_keeps_its_own_time(run_for):
    assert run_for(2 * TIDY_SECONDS + 1, "muram.tidy") == [TIDY_SECONDS, 2 * TIDY_SECONDS]


def test_the_mark_follows_another_connections_commit():
    before = change_mark()
    from_another_connection(lambda: Bookmark.write("anything", 1))
    assert change_mark() != before


def test_chores_with_nothing_to_do_change_no_row(site, caplog):
    """One that did would keep the server from ever resting."""
    arrive(site, ABUSIVE, HARMLESS)
    for _ in range(2):
        sweep()
        tidy()
    changed = []

    def watch(execute, sql, parameters, many, context):
        result = execute(sql, parameters, many, context)
        if sql.startswith(("INSERT", "UPDATE", "DELETE")) and context["cursor"].rowcount:
            changed.append(sql)
        return result

    with connection.execute_wrapper(watch):
        sweep()
        tidy()
    assert changed == [] and "failed" not in caplog.text
