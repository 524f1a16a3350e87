"""Timing a running install from outside: its requests, and its commands with their peak memory."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import requests

from tests.install import Install, cards_in, wait_for


class Connection:
    """One kept-alive connection. `requests` itself would take longer than many of the calls being timed."""

    def __init__(self, url: str, headers: dict[str, str]) -> None:
        self.address, self.headers = urlsplit(url).netloc, headers
        self.http, self.used = HTTPConnection(self.address), 0.0
        self.location = ""

    @classmethod
    def with_key(cls, install: Install, key: str) -> "Connection":
        return cls(install.url, {"Authorization": f"Bearer {key}", "Content-Type": "application/json"})

    @classmethod
    def signed_in(cls, install: Install, name: str) -> "Connection":
        with install.sign_in(name) as person:
            cookies = "; ".join(f"{key}={value}" for key, value in person.cookies.items())
            headers = {"Cookie": cookies, "X-CSRFToken": person.cookies["csrftoken"]}
        return cls(install.url, {**headers, "Content-Type": "application/x-www-form-urlencoded"})

    def call(self, method: str, path: str, body: bytes | None = None, *, may_redirect: bool = False) -> bytes:
        if time.monotonic() - self.used > 30:
            # The server closes a connection that has been idle.
            self.http.close()
        self.http.request(method, path, body, self.headers)
        response = self.http.getresponse()
        content = response.read()
        self.used, self.location = time.monotonic(), response.headers.get("Location", "")
        assert response.status < (400 if may_redirect else 300), (path, response.status, content[:300])
        return content

    def get(self, path: str) -> bytes:
        return self.call("GET", path)

    def post_json(self, path: str, body: Any) -> Any:
        return json.loads(self.call("POST", path, json.dumps(body).encode()))

    def post_form(self, path: str, **fields: Any) -> Any:
        return json.loads(self.call("POST", path, urlencode(fields, doseq=True).encode()))

    def submit(self, path: str, **fields: Any) -> str:
        """A form that must be accepted. Returns where it leads, if it redirects."""
        content = self.call("POST", path, urlencode(fields, doseq=True).encode(), may_redirect=True)
        assert b'aria-invalid="true"' not in content and b"errorlist" not in content, f"{path} refused the form."
        return self.location


class CardPage:
    """Sends what static/cards/server.js does: it answers the top card, and takes the next in the same request."""

    def __init__(self, connection: Connection, next_path: str, answer_path: str, action: str) -> None:
        self.connection, self.answer_path, self.action = connection, answer_path, action
        self.view = {"tab": 1, "keep": False, "grouped": True, "as_rows": False, "one_at_a_time": True}
        self.cards = cards_in(connection.post_form(next_path, **self.view)["cards"])

    def answer(self) -> object:
        """Returns what undoes it."""
        card, seen = self.cards.pop(0)
        fields = {"action": self.action, "holding": [held for held, _ in self.cards], "unsaved": card, **seen}
        answer = self.connection.post_form(self.answer_path.format(card), **self.view, **fields)
        self.cards += cards_in(answer["cards"])
        assert self.cards, "The queue ran out."
        return answer["undo"]


def seconds(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def median_seconds(jobs: Mapping[Any, Callable[[], object]], repeats: int) -> dict[Any, float]:
    """The jobs take turns, after one turn that is not counted."""
    times: dict[Any, list[float]] = {name: [] for name in jobs}
    for _ in range(repeats + 1):
        for name, job in jobs.items():
            times[name].append(seconds(job))
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}


def time_command(install: Install, *arguments: object) -> tuple[float, int]:
    """Seconds from start to exit, and peak memory in MB."""
    command = ["/usr/bin/time", "--format=%M", *install.command, *map(str, arguments)]
    started = time.perf_counter()
    done = subprocess.run(
        command,
        env=install.environment,
        cwd=install.folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    taken = time.perf_counter() - started
    assert done.returncode == 0, done.stderr
    return taken, int(done.stderr.split()[-1]) // 1024


def import_through_page(connection: Connection, file: Path, **fields: Any) -> None:
    """Upload, confirm without a preview, and wait for the worker."""
    headers = {name: value for name, value in connection.headers.items() if name != "Content-Type"}
    with file.open("rb") as opened:
        address = f"http://{connection.address}/upload/"
        uploaded = requests.post(address, fields, files={"file": opened}, headers=headers, allow_redirects=False)
    page = uploaded.headers["Location"]
    # A large file is always asked about ids that are stored already.
    assert connection.submit(page, known_ids="edits"), "The import did not start."
    wait_for(lambda: b"hx-get" not in connection.get(page), 3600, 0.05)
    assert b">Done<" in (result := connection.get(page)), result.decode().partition("<main")[2]
