"""Keep child processes running, and stop them all together.

A child is a fork, so it starts at once and shares the memory of whatever the supervisor has loaded.
"""

import gc
import logging
import os
import select
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, Self

from django.db import connections

logger = logging.getLogger(__name__)

STOP_GRACE_SECONDS = 5
SECONDS_BETWEEN_STARTS = 2
STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}

_supervised = False


def is_supervised() -> bool:
    """Whether this process would be started again if it ended."""
    return _supervised


@dataclass
class Child:
    # The `muram` command that it stands for, such as "worker quick".
    name: str
    run: Callable[[], object]
    pid: int = 0
    started: float = 0
    # How it ended, as subprocess would say.
    status: int | None = None

    def has_ended(self) -> bool:
        if self.status is None:
            pid, status = os.waitpid(self.pid, os.WNOHANG)
            self.status = os.waitstatus_to_exitcode(status) if pid else None
        return self.status is not None

    def kill(self) -> None:
        """End the child and whatever it forked."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        if self.status is None:
            self.status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


class Supervisor:
    """Its children run within a `with` block."""

    def __enter__(self) -> Self:
        self.children: list[Child] = []
        # Only the supervisor holds this open for writing, so it closes when the supervisor dies, even by SIGKILL.
        self.lifeline = os.pipe()
        # Until `watch` takes over. A shell's background job would otherwise ignore SIGINT.
        for number in STOP_SIGNALS:
            signal.signal(number, signal.default_int_handler)
        return self

    def __exit__(self, *_: object) -> None:
        for child in self.children:
            if not child.has_ended():
                os.kill(child.pid, signal.SIGTERM)
        deadline = time.monotonic() + STOP_GRACE_SECONDS
        while not all(child.has_ended() for child in self.children) and time.monotonic() < deadline:
            time.sleep(0.05)
        for child in self.children:
            child.kill()

    def add(self, name: str, run: Callable[[], object]) -> None:
        child = Child(name, run)
        self._start(child)
        self.children.append(child)

    def run_once(self, name: str, run: Callable[[], object]) -> None:
        self.add(name, run)
        while not self.children[-1].has_ended():
            time.sleep(0.05)
        self.children.pop()

    def watch(self, on_death: Callable[[str, int], None]) -> None:
        """Start again each child that ends, until Ctrl-C, SIGTERM or the terminal closing."""
        signals, writable = os.pipe()
        os.set_blocking(writable, False)
        signal.set_wakeup_fd(writable)
        for number in (*STOP_SIGNALS, signal.SIGCHLD):
            signal.signal(number, lambda *_: None)
        while True:
            ended = [child for child in self.children if child.has_ended()]
            waits = [max(0, child.started + SECONDS_BETWEEN_STARTS - time.monotonic()) for child in ended]
            if select.select([signals], [], [], min(waits, default=None))[0]:
                if STOP_SIGNALS.intersection(os.read(signals, 1024)):
                    return
                continue
            child = ended[waits.index(min(waits))]
            status = child.status
            child.kill()
            self._start(child)
            if status:
                on_death(child.name, status)

    def _start(self, child: Child) -> None:
        connections.close_all()
        sys.stdout.flush()
        # Otherwise the child's collector writes to every shared object, and so copies it.
        gc.freeze()
        # Until the child has dropped the supervisor's handlers, a signal to it would be taken for one to us.
        unblocked = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        child.started, child.status, child.pid = time.monotonic(), None, os.fork()
        # A group, not a session: Linux shares the CPU evenly between sessions, whatever their niceness.
        with suppress(ProcessLookupError):
            os.setpgid(child.pid, child.pid)
        if not child.pid:
            self._become(child, unblocked)
        signal.pthread_sigmask(signal.SIG_SETMASK, unblocked)

    def _become(self, child: Child, unblocked: set[int]) -> NoReturn:
        global _supervised
        _supervised, status = True, 1
        try:
            signal.set_wakeup_fd(-1)
            for number in (*STOP_SIGNALS, signal.SIGCHLD):
                signal.signal(number, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_SETMASK, unblocked)
            with suppress(OSError):
                Path("/proc/self/comm").write_text(f"muram {child.name.removeprefix('worker ').split()[0]}")
            os.close(self.lifeline[1])
            threading.Thread(target=self._end_with_supervisor, daemon=True).start()
            child.run()
            status = 0
        except SystemExit as ending:
            status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        except BaseException:
            logger.exception("`muram %s` failed", child.name)
        finally:
            # Never back into the supervisor's own code.
            os._exit(status)

    def _end_with_supervisor(self) -> None:
        os.read(self.lifeline[0], 1)
        os.killpg(0, signal.SIGKILL)
