"""Heartbeats where there is no Redis: a cache of flags that costs no disk write, and so works on a full disk too.

A process sets a flag by locking one byte of an empty file: the byte whose offset is the flag's expiry, followed by
the process's id, so that two that set one flag together do not wait for each other.
The flag stands while any byte from now onwards is locked. It ends with its process, and lapses if that one hangs.
"""

import fcntl
import os
import threading
import time
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from django.core.cache.backends.base import BaseCache

MOST_PROCESS_IDS = 2**22

# The expiries of this process's flags, since its own locks never stand in its way.
_own: dict[Path, int] = {}
_turn = threading.Lock()


class FlagCache(BaseCache):
    def __init__(self, location: str, params: dict[str, Any]) -> None:
        super().__init__(params)
        self.folder = Path(location)

    def set(self, key: str, value: Any, timeout: Any = 300, version: int | None = None) -> None:
        path, expiry = self._path(key), _offset(timeout) + os.getpid()
        with _turn:
            fcntl.lockf(_opened(path), fcntl.LOCK_EX, 1, expiry)
            if (earlier := _own.get(path, expiry)) != expiry:
                fcntl.lockf(_opened(path), fcntl.LOCK_UN, 1, earlier)
            _own[path] = expiry

    def get(self, key: str, default: Any = None, version: int | None = None) -> Any:
        path, now = self._path(key), _offset()
        with _turn:
            if _own.get(path, 0) >= now:
                return True
            try:
                fcntl.lockf(_opened(path), fcntl.LOCK_SH | fcntl.LOCK_NB, 0, now)
            except (BlockingIOError, PermissionError):
                return True
            fcntl.lockf(_opened(path), fcntl.LOCK_UN, 0, now)
        return default

    def delete(self, key: str, version: int | None = None) -> bool:
        """Only what this process has set."""
        return _drop(self._path(key))

    def clear(self) -> None:
        for path in list(_own):
            _drop(path)

    def _path(self, key: str) -> Path:
        return _file(self.folder, key)


def _drop(path: Path) -> bool:
    with _turn:
        fcntl.lockf(_opened(path), fcntl.LOCK_UN)
        return _own.pop(path, None) is not None


@cache
def _file(folder: Path, key: str) -> Path:
    return folder / quote(key, safe="")


@cache
def _opened(path: Path) -> int:
    """Never closed, since closing any descriptor of a file drops the process's locks on it."""
    path.parent.mkdir(0o700, exist_ok=True)
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)


def _offset(seconds_from_now: float = 0) -> int:
    return int(100 * (time.time() + seconds_from_now)) * MOST_PROCESS_IDS
