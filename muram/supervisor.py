"""Keep child processes running, and stop them all together."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

STOP_GRACE_SECONDS = 5
SECONDS_BETWEEN_STARTS = 2


@dataclass
class Child:
    arguments: list[str]
    inherits: tuple[int, ...] = ()
    process: subprocess.Popen[bytes] | None = None
    started: float = 0

    def start(self, folder: Path) -> None:
        self.started = time.monotonic()
        # -P keeps the working directory off sys.path, where a stray annotation.py would replace the app.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "muram", *self.arguments],
            cwd=folder,
            env={**os.environ, "MURAM_SUPERVISED": "1"},
            stdin=subprocess.PIPE,
            pass_fds=self.inherits,
            # A group, not a session: Linux shares the CPU evenly between sessions, whatever their niceness.
            process_group=0,
        )

    def kill(self) -> None:
        """End the child and whatever it forked."""
        if self.process:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.communicate()


def supervise(children: list[Child], folder: Path, on_death: Callable[[Child, int], None]) -> None:
    """Run until Ctrl-C, SIGTERM or the terminal closing."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    try:
        for child in children:
            child.start(folder)
        while not stopping.wait(0.2):
            for child in children:
                if status := _restart_if_dead(child, folder):
                    on_death(child, status)
    finally:
        _stop(children)


def _restart_if_dead(child: Child, folder: Path) -> int | None:
    """Returns the status that it ended with."""
    status = child.process.poll() if child.process else None
    if status is None or time.monotonic() - child.started < SECONDS_BETWEEN_STARTS:
        return None
    child.kill()
    child.start(folder)
    return status


def _stop(children: list[Child]) -> None:
    processes = [child.process for child in children if child.process]
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + STOP_GRACE_SECONDS
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(0, deadline - time.monotonic()))
    for child in children:
        child.kill()


def exit_with_parent() -> None:
    """Called in a child. Its standard input closes when the supervisor dies, even by SIGKILL."""

    def watch() -> None:
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
