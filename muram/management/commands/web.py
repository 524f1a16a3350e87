import gc
import os
import threading
from argparse import ArgumentParser
from contextlib import closing, suppress
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import Error, connection
from django.urls import reverse
from django.utils.translation import gettext as _
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from classifiers.ml.kernels import warming_up
from classifiers.serving import warm_up
from common.jobs.incidents import note_incident
from common.ui.commands import Command as BaseCommand
from muram.alerts.watch import start_watching
from muram.logs import DiscreetFormatter
from muram.processes.preloading import compile_in_turns


class DiscreetLogger(Logger):
    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        for handler in self.error_log.handlers:
            handler.setFormatter(DiscreetFormatter())


def notice_replacement(worker: Any) -> None:
    if worker.age > worker.cfg.workers:
        note_incident("web", _("A process of `muram web` died and was started again."))
        connection.close()


def start_loading_models() -> None:
    """In a thread, since on a first start it compiles for many seconds, and requests need not wait for that."""
    begun = threading.Event()

    def load() -> None:
        with warming_up(), suppress(Error), closing(connection):
            begun.set()
            warm_up()
        gc.freeze()

    threading.Thread(target=load, daemon=True).start()
    # A request that came before this would compile for itself.
    begun.wait()


class Server(BaseApplication):
    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIHandler:
        from muram.wsgi import application

        # Import the views and load the models now, so that the first comment does not wait for them.
        reverse("home")
        compile_in_turns()
        start_loading_models()
        start_watching()
        # Requests wait out each collection, so keep them small, and spare them the libraries.
        gc.freeze()
        gc.set_threshold(3000, 10)
        return application


class Command(BaseCommand):
    help = "Run the web server alone. `muram serve` runs it for you."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8000", metavar="HOST:PORT")

    def handle(self, *args: Any, bind: str, **options: Any) -> None:
        # Without Redis, rate limits are counted in memory, so there is one process.
        processes = int(os.environ.get("WEB_CONCURRENCY") or 2) if settings.REDIS_URL else 1
        Server(
            {
                "bind": bind,
                "workers": processes,
                "worker_class": "gthread",
                "threads": 8,
                "timeout": 120,
                # A request sent just as an idle connection closes is lost, so outlast the usual 60 s of a proxy.
                "keepalive": 75,
                "graceful_timeout": 4,
                "loglevel": "warning",
                "logger_class": DiscreetLogger,
                "post_worker_init": notice_replacement,
                # Each worker touches a file there every second.
                "worker_tmp_dir": "/dev/shm" if os.access("/dev/shm", os.W_OK) else None,
                "umask": 0o077,
                "control_socket_disable": True,
            }
        ).run()
