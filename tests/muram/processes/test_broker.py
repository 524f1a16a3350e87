import shutil
import threading
import time

import pytest
import time_machine
from django.conf import settings
from django.utils import timezone

from common.jobs.workers import MESSAGE_SECONDS
from muram.celery import app


@pytest.fixture
def queue():
    with app.connection_for_write() as connection, connection.SimpleQueue("trial", no_ack=True) as queue:
        yield queue
    shutil.rmtree(settings.MURAM_HOME / "messages/trial", ignore_errors=True)


def waiting(queue):
    found = []
    while message := queue.queue.get(no_ack=True):
        found.append(message.payload)
    return found


def test_messages_come_once_and_in_order(queue):
    assert waiting(queue) == []
    for number in range(20):
        queue.put(number)
    assert (waiting(queue), waiting(queue)) == (list(range(20)), [])


def test_old_messages_do_not_pile_up_while_a_worker_is_away(queue):
    with time_machine.travel(timezone.now(), tick=False) as clock:
        queue.put("old")
        clock.shift(MESSAGE_SECONDS + 1)
        queue.put("new")
    assert waiting(queue) == ["new"]


def test_what_a_crash_left_half_written_is_passed_over(queue):
    queue.put("lost")
    (file,) = (settings.MURAM_HOME / "messages/trial").iterdir()
    file.write_text("")
    file.with_suffix(".draft").write_text('{"body')
    queue.put("whole")
    assert waiting(queue) == ["whole"]


def test_a_waiting_worker_hears_of_a_message_before_its_next_look(queue, monkeypatch):
    def send():
        with app.connection_for_write() as connection, connection.SimpleQueue("trial") as other:
            other.put("now")

    monkeypatch.setattr("muram.processes.broker.LOOK_SECONDS", 30)
    began = time.monotonic()
    threading.Timer(0.5, send).start()
    assert queue.get(timeout=30).payload == "now"
    assert time.monotonic() - began < 15
