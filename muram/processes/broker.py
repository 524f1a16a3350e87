"""The broker where there is no Redis: a folder for each queue, and a file for each message.

Kombu's SQL transport takes a write lock for every look, and its file transport can read half a message.
A sender also rings the queue's bell, a socket with no file, so that the worker need not wait for its next look.
"""

import secrets
import select
import socket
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

from common.database.hashing import long_hash
from common.jobs.workers import MESSAGE_SECONDS

# For a worker that does not hear the bell: a queue's second, or one in another container.
LOOK_SECONDS = 1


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
        with suppress(OSError), _new_socket() as sender:
            sender.sendto(b"!", _bell_address(queue))

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        for message in _take(queue):
            return message
        raise Empty

    def _purge(self, queue: str) -> int:
        return len(list(_take(queue)))


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "folder"

    def drain_events(self, connection: Any, timeout: float | None = None, **_: Any) -> None:
        try:
            super().drain_events(connection, 0)
        except TimeoutError:
            _listen([queue for channel in self.channels for queue in channel._active_queues], timeout)
            super().drain_events(connection, 0)


def wait_for_message(queues: Sequence[str]) -> None:
    """And leave it there."""
    while not any(map(_waiting, queues)):
        _listen(queues)


def _listen(queues: Sequence[str], timeout: float | None = None) -> None:
    """Until a bell rings, or it is time to look anyway."""
    for bell in select.select(list(map(_bell, queues)), [], [], min(timeout or LOOK_SECONDS, LOOK_SECONDS))[0]:
        bell.recv(1)


@cache
def _bell(queue: str) -> socket.socket:
    bell = _new_socket()
    with suppress(OSError):
        bell.bind(_bell_address(queue))
    return bell


def _bell_address(queue: str) -> str:
    return f"\0muram {long_hash(str(_folder(queue)))}"


def _new_socket() -> socket.socket:
    return socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)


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
