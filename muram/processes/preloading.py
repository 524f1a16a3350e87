"""Loading code, the starter models and their compiled kernels: once for all processes, and never before a page."""

import os
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module

from django.conf import settings
from django.urls import reverse
from filelock import FileLock
from numba.core import event

from classifiers.ml.scorer import Scorer

SHARED_MODULES = (
    "celery.apps.worker",
    "celery.concurrency.solo",
    "celery.worker.consumer",
    "celery.worker.strategy",
    "gunicorn.workers.gthread",
    "muram.management.commands.scheduler",
    "muram.management.commands.web",
    "muram.management.commands.worker",
    "muram.wsgi",
)


class NotCompiled(Exception):
    """A kernel is not in Numba's cache."""


class RefuseToCompile(event.Listener):
    def on_start(self, _: event.Event) -> None:
        raise NotCompiled

    def on_end(self, _: event.Event) -> None:
        """Nothing was started."""


class TakeTurns(event.Listener):
    """Extends Numba's own lock to other processes, so that one compiles a kernel and the rest find it cached."""

    def __init__(self) -> None:
        self.locks = threading.local()

    def on_start(self, _: event.Event) -> None:
        # A lock object must not be carried across a fork.
        if getattr(self.locks, "pid", None) != os.getpid():
            self.locks.pid, self.locks.file = os.getpid(), FileLock(settings.MURAM_HOME / "compile.lock")
        self.locks.file.acquire()

    def on_end(self, _: event.Event) -> None:
        self.locks.file.release()


@cache
def compile_in_turns() -> None:
    event.register("numba:compiler_lock", TakeTurns())


def import_everything() -> None:
    from muram.celery import app

    for name in SHARED_MODULES:
        import_module(name)
    app.loader.import_default_modules()
    reverse("home")


def load_starters_if_compiled() -> bool:
    """Takes about a second, where compiling takes many."""
    compile_in_turns()
    with suppress(NotCompiled), event.install_listener("numba:compile", RefuseToCompile()):
        load_starters()
        return True
    return False


def load_starters() -> None:
    Scorer().warm_up()
