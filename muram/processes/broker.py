"""The broker where there is no Redis: a folder for each queue, and a file for each message.

Kombu's SQL transport takes a write lock for every look, and its file transport can read half a message.
"""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from os import listdir
from pathlib import Path
from queue import Empty
from typing import Any

from django.conf import settings
from kombu.transport import virtual
from kombu.utils import json

from common.jobs.workers import MESSAGE_SECONDS


class Channel(virtual.Channel):
    def _put(self, queue: str, message: dict[str, Any], **_: Any) -> None:
        folder = _folder(queue)
        folder.mkdir(0o700, parents=True, exist_ok=True)
        # So that the folder stays small while its worker is away.
        expired = str(time.time_ns() - MESSAGE_SECONDS * 10**9)
        for file in folder.iterdir():
            if file.name < expired:
                file.unlink(missing_ok=True)
        draft = folder / f"{time.time_ns()}-{secrets.token_hex(4)}.draft"
        draft.write_text(json.dumps(message))
        draft.rename(draft.with_suffix(".json"))

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        for message in _take(queue):
            return message
        raise Empty

    def _purge(self, queue: str) -> int:
        return len(list(_take(queue)))


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "folder"


def wait_for_message(queues: Sequence[str], seconds_between_looks: float) -> None:
    """And leave it there."""
    while not any(map(_waiting, queues)):
        time.sleep(seconds_between_looks)


def _waiting(queue: str) -> list[str]:
    """Oldest first."""
    try:
        names = listdir(_folder(queue))  # noqa: PTH208 - pathlib would double the cost of an idle look
    except FileNotFoundError:
        return []
    return sorted(name for name in names if name.endswith(".json"))


def _take(queue: str) -> Iterator[dict[str, Any]]:
    """A message belongs to whoever removes its file."""
    for name in _waiting(queue):
        file = _folder(queue) / name
        # A power cut can leave it empty.
        with suppress(FileNotFoundError, ValueError):
            content = file.read_bytes()
            file.unlink()
            yield json.loads(content)


@cache
def _folder(queue: str) -> Path:
    return settings.MURAM_HOME / "messages" / queue
