"""What a platform's module provides. It speaks to the platform and never touches the database."""

import hashlib
import hmac
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, ClassVar, NamedTuple
from urllib.parse import urlencode

from django import forms
from django.http import HttpRequest, HttpResponse

from moderation.intake.incoming import Incoming
from moderation.models import Comment
from moderation.models.states import Status
from muram.connectors.models import Connection
from muram.connectors.outgoing import Answer, Unreachable, call, is_on_own_network
from muram.connectors.problems import PlatformError, Problem

Json = dict[str, Any]

GONE = "gone"
HISTORY = "history"
# Allows for the platform's clock, so that a new comment is never taken for a past one.
CLOCK_SLACK = timedelta(minutes=1)


class State(NamedTuple):
    """What one of the platform's states means. A change to one with a verdict is a person's decision."""

    status: str
    verdict: str = ""
    # It can be neither changed nor read again.
    final: bool = False


class Remote(NamedTuple):
    """A comment as the platform has it now."""

    comment: Incoming
    state: str
    # Whether a person there is known to have chosen that state.
    decided: bool = False
    # Whatever a write must send back.
    extra: Any = None

    @classmethod
    def gone(cls, key: str) -> "Remote":
        return cls(Incoming(key, ""), GONE)


class Page(NamedTuple):
    comments: list[Remote]
    cursor: Json
    more: bool = False
    fraction: float | None = None


class Feed(NamedTuple):
    """A list of comments that is read page by page, and again after `every`."""

    read: Callable[[Json], Page]
    every: timedelta | None
    # It waits while the platform's allowance is short.
    can_wait: bool = False


class Account(NamedTuple):
    id: str
    name: str
    # Options that are fixed when the account is first connected.
    first_options: Json = {}


class Platform(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    form: ClassVar[type[forms.Form]]
    states: ClassVar[dict[str, State]]

    ids_a_look: ClassVar[int] = 50
    ids_a_write: ClassVar[int] = 1
    # The least and most time between two looks at a comment. It grows with the comment's age.
    check_every: ClassVar[tuple[timedelta, timedelta]] = (timedelta(seconds=20), timedelta(hours=6))
    # How long its reads may still show the state from before a write.
    settles_in: ClassVar[timedelta] = timedelta()
    # How long a status waits for others to share its call.
    gathers_for: ClassVar[timedelta] = timedelta()
    units_a_write: ClassVar[int] = 0
    # What its terms ask: to erase what was deleted there, and what has not been read again for so long.
    erases_deleted: ClassVar[bool] = False
    keeps_for: ClassVar[timedelta | None] = None
    # The header that signs its calls, and whether one address gets the calls of all its connections.
    signature_header: ClassVar[str] = ""
    shares_address: ClassVar[bool] = False

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.options = connection.options
        self.units_read = self.units_written = 0
        # When its reader next has work, unless a notice comes first.
        self.read_at = connection.created_at
        self.forget()

    def forget(self) -> None:
        """Empties what it remembers between calls, such as titles and a short-lived token."""
        return

    @abstractmethod
    def test(self) -> Account:
        """Raises `PlatformError`, as every call does, with the cause."""

    @abstractmethod
    def feeds(self) -> dict[str, Feed]:
        """One of them is HISTORY."""

    @abstractmethod
    def look_up(self, ids: list[str]) -> list[Remote]:
        """Gives a deleted one as GONE, and leaves out one of which it cannot tell."""

    @abstractmethod
    def target(self, comment: Comment, state: str, *, by_person: bool) -> str:
        """The state that shows the comment's status, given its present one. Raises if there is none."""

    @abstractmethod
    def apply(self, comments: list[tuple[Comment, Remote]], state: str) -> None: ...

    def check_reachable(self) -> None:
        """As `test`, but it changes nothing there."""
        self.test()

    def is_past(self, comment: Incoming) -> bool:
        return comment.created_at is not None and comment.created_at < self.connection.created_at - CLOCK_SLACK

    def has_calls_to_spare(self) -> bool:
        return True

    def sign_out(self) -> None:
        """Gives up the access that it was granted, where the platform has a way."""
        return

    # Calls from the platform.

    def signing_secrets(self) -> Iterable[str]:
        return ()

    def handshake(self, request: HttpRequest) -> HttpResponse:
        return HttpResponse(status=405, headers={"Allow": "POST"})

    def changed_ids(self, payload: Json) -> list[str]:
        return []

    def asked_about(self, payload: Json) -> Incoming | None:
        """A comment that is not yet saved there, if the call asks for an opinion on one."""
        return None

    def opinion(self, *, hold: bool, flags: list[str]) -> HttpResponse:
        return HttpResponse(status=204)

    def has_signed(self, request: HttpRequest) -> bool:
        given = request.headers.get(self.signature_header, "").encode(errors="replace").split(b",")
        expected = [f"sha256={signature(secret, request.body)}".encode() for secret in self.signing_secrets() if secret]
        return any(hmac.compare_digest(one.strip(), other) for one in given for other in expected)

    # For the platforms' own use.

    @cached_property
    def secrets(self) -> Json:
        return self.connection.secrets

    def secret(self, name: str) -> str:
        if not self.secrets.get(name):
            raise PlatformError(Problem.UNREADABLE_SECRET)
        return self.secrets[name]

    def status_in(self, state: str) -> str:
        return self.states[state].status if state in self.states else Status.REJECTED

    def read_new(self, walk: Callable[[Json], Page], cursor: Json, *, by_thread: bool = False) -> Page:
        """Follows a list that has the newest first, back to the newest that the last round saw."""
        floor = moment(cursor.get("floor", "")) or self.connection.created_at
        page = walk(cursor)
        ordered = [one.comment for one in page.comments if not (by_thread and one.comment.parent)]
        times = [comment.created_at for comment in ordered if comment.created_at]
        top = max([moment(cursor.get("top", "")) or floor, *times]).isoformat()
        if page.more and min(times, default=floor) >= floor - CLOCK_SLACK:
            return Page(page.comments, page.cursor | {"floor": floor.isoformat(), "top": top}, more=True)
        return Page(page.comments, {"floor": top})

    def request(
        self,
        method: str,
        url: str,
        *,
        query: Mapping[str, Any] | None = None,
        body: Json | None = None,
        form: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Answer:
        """Raises for what fails alike everywhere. An empty header is left out."""
        if not url.startswith("https://") and not is_on_own_network(url):
            raise PlatformError(Problem.PLAIN_HTTP)
        content, kind = None, ""
        if body is not None:
            content, kind = json.dumps(body).encode(), "application/json"
        elif form is not None:
            content, kind = urlencode(form).encode(), "application/x-www-form-urlencoded"
        sent = {"User-Agent": "Muram", "Accept": "application/json", "Content-Type": kind, **(headers or {})}
        address = f"{url}?{urlencode({name: one for name, one in query.items() if one is not None})}" if query else url
        try:
            answer = call(method, address, body=content, headers={name: one for name, one in sent.items() if one})
        except Unreachable as error:
            raise PlatformError(error.problem) from None
        if 300 <= answer.status < 400:
            raise PlatformError(Problem.REDIRECTED)
        if answer.status == 429:
            raise PlatformError(Problem.THROTTLED, wait=answer.retry_after() or timedelta(minutes=1))
        if answer.status >= 500:
            raise PlatformError(Problem.SERVER_ERROR, f"HTTP {answer.status}", answer.retry_after())
        return answer


def signature(secret: str, content: bytes) -> str:
    return hmac.new(secret.encode(), content, hashlib.sha256).hexdigest()


def dig(value: Any, *path: str | int) -> Any:
    """What stands at `path` in a JSON value, or None."""
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return None
    return value


def text_at(value: Any, *path: str | int) -> str:
    found = dig(value, *path)
    return str(found) if isinstance(found, str | int) else ""


def list_at(value: Any, *path: str | int) -> list[Any]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def moment(written: str) -> datetime | None:
    try:
        return datetime.fromisoformat(written)
    except ValueError:
        return None
