import os
import socket
import sys
from argparse import ArgumentParser
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn
from urllib.parse import urlsplit

from django.conf import settings
from django.core.management import CommandError, call_command
from django.utils.translation import gettext as _

from common.accounts.people import setup_path
from common.jobs.incidents import note_incident
from common.ui.commands import Command as BaseCommand
from muram.home import hold_for_serving
from muram.processes.supervisor import Supervisor
from muram.upgrade import upgrade

BACKGROUND = ("worker quick", "worker imports neural", "worker training", "scheduler")
INHERITED = "fd://"


class Command(BaseCommand):
    help = "Migrate the database, then run the web server, the workers and the scheduler."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8000", metavar="HOST:PORT")

    def handle(self, *args: Any, bind: str, **options: Any) -> None:
        try:
            hold_for_serving()
        except (BlockingIOError, PermissionError):
            raise CommandError(
                f"Muram is already running on the data folder {settings.MURAM_HOME}. "
                "Stop it, or set MURAM_HOME to another folder."
            ) from None
        with suppress(KeyboardInterrupt):
            if bind.startswith(INHERITED):
                supervise(bind)
            else:
                self.prepare(listen(bind))

    def prepare(self, listener: socket.socket) -> NoReturn:
        upgrade()
        url = os.environ.get("MURAM_URL", "").rstrip("/") or address_of(listener)
        self.stdout.write(f"Muram is starting at {url}, with its data in {settings.MURAM_HOME}.")
        if path := setup_path():
            self.stdout.write(f"Create the admin account at this one-time link:\n\n    {url}{path}\n")
        self.stdout.write("Press Ctrl-C to stop.")
        self.stdout.flush()
        # Afresh, so that the settings know the address, and no child carries what the migrations loaded.
        listener.set_inheritable(True)
        os.chdir(settings.MURAM_HOME)
        # -P keeps the working directory off sys.path, where a stray annotation.py would replace the app.
        command = [sys.executable, "-P", "-m", "muram", "serve", "--bind", f"{INHERITED}{listener.fileno()}"]
        os.execve(sys.executable, command, {**os.environ, "MURAM_URL": url, "MURAM_HOME": str(settings.MURAM_HOME)})


def supervise(bind: str) -> None:
    """The socket stays open here, so that requests wait, and do not fail, while the web server restarts."""
    from muram.processes.preloading import import_everything, load_starters, load_starters_if_compiled

    import_everything()
    compiled = load_starters_if_compiled()
    with Supervisor() as supervisor:
        supervisor.add("web", partial(call_command, "web", bind=bind))
        if not compiled:
            # In a child, since Ctrl-C can get lost inside the compiler.
            supervisor.run_once("compile", load_starters)
            load_starters()
        for command in BACKGROUND:
            supervisor.add(command, partial(call_command, *command.split()))
        supervisor.watch(report_death)


def report_death(command: str, status: int) -> None:
    if status < 0:
        message = _("`muram %(command)s` died with signal %(number)s and was started again.")
    else:
        message = _("`muram %(command)s` died with status %(number)s and was started again.")
    note_incident(command, message % {"command": command, "number": abs(status)})


def listen(bind: str) -> socket.socket:
    try:
        address = urlsplit(f"//{bind}")
        host, port = address.hostname, address.port
    except ValueError:
        host = port = None
    if not host or port is None:
        raise CommandError(f"--bind takes HOST:PORT, such as 127.0.0.1:8000, not {bind!r}.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise CommandError(
            f"Cannot listen on {bind}: {cause}. Stop the program that uses this port, or choose another with --bind."
        ) from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "localhost" if host in ("0.0.0.0", "::") else host
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
