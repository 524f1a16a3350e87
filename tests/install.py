"""A real install in a folder of its own, driven through the `muram` command."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import psycopg
import requests

ROOT = Path(__file__).parent.parent
PASSWORD = "winnowing-basket-7"
CHILDREN = ("web", "quick", "imports", "training", "scheduler")
ISSUE_KEY = """
from moderation.models import Scope, Site
from moderation.policy.sites import issue_key
site, _ = Site.objects.get_or_create(name={site!r})
print(issue_key(site=site, scopes=Scope.values, requests_a_minute={requests_a_minute}))
"""


def wait_for(condition, seconds=90, pause=0.1):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Still not true after {seconds} s: {condition}"
        time.sleep(pause)
    return result


def cards_in(html):
    """Each card's id, and the fields that its page sends back with an answer."""
    tags = [dict(re.findall(r'data-([\w-]+)="([^"]*)"', tag)) for tag in re.findall(r"<article [^>]*>", html)]
    return [(tag["id"], {"revision": tag.get("revision", ""), "as_of": tag.get("as-of", "")}) for tag in tags]


class Install:
    def __init__(self, folder, command=(sys.executable, "-m", "muram"), **environment):
        self.folder = Path(folder)
        self.home = Path(environment.get("MURAM_HOME", self.folder / "home"))
        self.log = self.folder / "serve.log"
        self.command = list(command)
        own = ("MURAM_", "DJANGO_", "DATABASE_URL", "REDIS_URL")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        self.environment = {**inherited, "PYTHONPATH": str(ROOT), "MURAM_HOME": str(self.home), **environment}
        self.process = self.url = None

    def run(self, *arguments, stdin="", check=True):
        done = subprocess.run(
            [*self.command, *map(str, arguments)],
            input=stdin,
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            timeout=900,
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def python(self, code):
        """What the code prints, run with Django set up."""
        return self.run("shell", "--no-imports", "-c", code).stdout.strip()

    def rows(self, sql):
        """Read straight from the database, past all of Muram's code."""
        with closing(self._connect()) as database:
            return database.execute(sql).fetchall()

    def execute(self, sql):
        with closing(self._connect()) as database:
            database.execute(sql)
            database.commit()

    def _connect(self):
        url = self.environment.get("DATABASE_URL")
        return psycopg.connect(url) if url else sqlite3.connect(self.home / "muram.sqlite3", 60)

    def sign_in(self, name):
        person = Person(self)
        assert person.sign_in(name, PASSWORD).status_code == 302
        return person

    def add_person(self, name, *roles):
        self.run("adduser", name, "--password-stdin", *(f"--role={role}" for role in roles), stdin=PASSWORD)

    def add_site(self, name="News", *, every_scope=False):
        """A client that holds the site's key."""
        return self.client(self.issue_key(name) if every_scope else self.run("addsite", name).stdout.splitlines()[-1])

    def issue_key(self, site="News", requests_a_minute=10**7):
        """With every scope. The site is added if it is new."""
        return self.python(ISSUE_KEY.format(site=site, requests_a_minute=requests_a_minute))

    def client(self, key):
        return Client(self, key)

    def serve(self, bind="127.0.0.1:0"):
        self.start(bind)
        # The first start compiles.
        wait_for(lambda: requests.get(f"{self.url}/readyz", timeout=120).ok, 600, 0.2)
        return self

    def start(self, bind="127.0.0.1:0"):
        """Only until it listens."""
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", "--bind", bind],
                env=self.environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        wait_for(lambda: "Ctrl-C" in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output
        self.url = re.search(r"starting at (\S+),", self.output)[1]

    def processes(self, name):
        """The child of `muram serve` with this name, such as web or quick, then those that it forked."""
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(self.process.pid).children():
                if child.name() == f"muram {name}":
                    return [child, *child.children()]
        return []

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(30)

    @property
    def output(self):
        return self.log.read_text()

    @property
    def setup_link(self):
        return re.search(r"http\S+/setup/\S+", self.output)[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class Client(requests.Session):
    """Takes paths under /api/v1/."""

    def __init__(self, install, key):
        super().__init__()
        self.install, self.key = install, key
        self.headers["Authorization"] = f"Bearer {key}"

    def request(self, method, path, **options):
        # On a first start, a large batch waits for the compiler.
        return super().request(method, f"{self.install.url}/api/v1/{path}", timeout=600, **options)

    def send_comments(self, comments):
        response = self.post("comments/", json=comments)
        assert response.ok, response.text
        return response.json()

    def comment(self, id):
        return self.get(f"comments/{id}/").json()


class Person(requests.Session):
    """Takes the paths of pages, and sends the CSRF token as the pages' scripts do."""

    def __init__(self, install):
        super().__init__()
        self.install = install

    def request(self, method, path, **options):
        self.headers.update({"X-CSRFToken": self.cookies.get("csrftoken"), "Origin": self.install.url})
        return super().request(method, f"{self.install.url}{path}", timeout=120, **options)

    def sign_in(self, name, password):
        self.get("/login/")
        return self.post("/login/", {"username": name, "password": password}, allow_redirects=False)
