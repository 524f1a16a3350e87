import os
import socket
import warnings
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from common.jobs.workers import QUEUES, announce_presence
from common.ui.commands import Command as BaseCommand
from muram.celery import app
from muram.processes.broker import wait_for_message
from muram.processes.preloading import compile_in_turns
from muram.processes.retiring import retire_after_work
from muram.processes.supervisor import is_supervised


class Command(BaseCommand):
    help = "Run one Celery worker for the named queues. `muram serve` runs these for you."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queues", nargs="+", choices=QUEUES, metavar="QUEUE", help=", ".join(QUEUES))

    def handle(self, *args: Any, queues: list[str], **options: Any) -> None:
        # Once for each worker, it would scroll the first start's link out of sight.
        warnings.filterwarnings("ignore", "You're running the worker with superuser")
        os.chdir(settings.MURAM_HOME)
        if "quick" not in queues:
            # An import holds the write lock, so starving it would hold up requests too.
            os.nice(3 if "imports" in queues else 10)
        announce_presence(queues)
        if settings.REDIS_URL:
            # solo repeats a long task on Redis.
            pool = {"pool": "prefork", "max_tasks_per_child": 1 if "training" in queues else None}
        else:
            # prefork crawls on a broker that it has to poll.
            pool = {"pool": "solo"}
            if is_supervised() and "quick" not in queues:
                # Until Celery starts, nearly all of this process's memory is shared.
                wait_for_message(queues)
                retire_after_work()
        compile_in_turns()
        quiet = dict.fromkeys(["quiet", "without_gossip", "without_mingle", "without_heartbeat"], True)
        name = f"{queues[0]}-{os.getpid()}@{socket.gethostname()}"
        worker = app.Worker(queues=queues, hostname=name, concurrency=1, **pool, **quiet)
        worker.start()
        raise SystemExit(worker.exitcode)
