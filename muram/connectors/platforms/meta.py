"""Facebook Pages and Instagram, through Meta's Graph API. A comment there is shown or hidden."""

import hmac
import json
import re
import time
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from typing import Any, ClassVar

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from moderation.intake.incoming import Incoming
from moderation.models import Comment
from moderation.models.states import Status, Verdict
from muram.connectors.platforms.base import (
    HISTORY,
    Account,
    Feed,
    Json,
    Page,
    Platform,
    Remote,
    State,
    dig,
    list_at,
    moment,
    signature,
    text_at,
)
from muram.connectors.platforms.fields import SecretField
from muram.connectors.problems import PlatformError, Problem

# With no version, a call gets the one that the app is set to, so none expires under Muram.
GRAPH = "https://graph.facebook.com"
SHOWN, HIDDEN = "shown", "hidden"
THROTTLED = (4, 17, 32, 341, 368, 613, 80001, 80002)
# Meta's own passing faults, whatever the HTTP status.
AWAY = (1, 2)
MISSING = "100.33"
RECENT_POSTS = 10
TITLE_LENGTH = 120
# Past this share of the allowance, what is left is kept for new comments and decisions.
BUSY_PERCENT = 70
BUSY_SECONDS = 600
GRAPH_ID = re.compile(r"\d+(_\d+)*", re.ASCII)


class MetaForm(forms.Form):
    token = SecretField(label=_("Page access token"), help_text=_("A long-lived one, made with your own Meta app."))
    app_secret = SecretField(label=_("App secret"), help_text=_("Under App settings, then Basic."))


class Meta(Platform):
    form = MetaForm
    states = {SHOWN: State(Status.APPROVED, Verdict.APPROVE), HIDDEN: State(Status.REJECTED, Verdict.OTHER)}
    ids_a_look = 10
    check_every = (timedelta(minutes=15), timedelta(days=30))
    settles_in = timedelta(seconds=30)
    erases_deleted = True
    signature_header = "X-Hub-Signature-256"
    shares_address = True

    webhook_field: ClassVar[str]
    posts_edge: ClassVar[str]
    # The fields of a post that give its words and its link.
    post_fields: ClassVar[tuple[str, str]]
    comment_fields: ClassVar[str]
    hide_parameter: ClassVar[str]

    def forget(self) -> None:
        self._posts: dict[str, Json] = {}
        self._busy_until = 0.0

    @abstractmethod
    def _account(self, page: Json) -> Account: ...

    @abstractmethod
    def _comments(self, post: str, after: str | None) -> tuple[list[Json], str | None]: ...

    @abstractmethod
    def _remote(self, node: Json, post: str = "") -> Remote: ...

    def test(self) -> Account:
        try:
            # Only a Page has a category, so this refuses a person's token.
            page = self._call("GET", "me", fields="id,name,category")
        except PlatformError as error:
            raise PlatformError(Problem.NO_ACCOUNT) if error.problem == Problem.REFUSED else error from None
        account = self._account(page)
        self._try_reading(account.id)
        self._call("POST", f"{page['id']}/subscribed_apps", subscribed_fields="feed")
        return account

    def check_reachable(self) -> None:
        self._try_reading(self.connection.account)

    def feeds(self) -> dict[str, Feed]:
        return {
            "recent": Feed(partial(self._walk, only_recent=True), timedelta(minutes=15), can_wait=True),
            HISTORY: Feed(partial(self._walk, only_recent=False), None, can_wait=True),
        }

    def has_calls_to_spare(self) -> bool:
        return time.monotonic() >= self._busy_until

    def look_up(self, ids: list[str]) -> list[Remote]:
        found = []
        for key in ids:
            with self._passing_over() as refusals:
                found.append(self._remote(self._call("GET", key, fields=self.comment_fields)))
            if MISSING in refusals:
                found.append(Remote.gone(key))
        return found

    def target(self, comment: Comment, state: str, *, by_person: bool) -> str:
        if comment.status == Status.APPROVED:
            return SHOWN
        if state == SHOWN and comment.author == self.connection.account:
            # Instagram would report success and keep showing it, which would then read as someone's approval.
            raise PlatformError(Problem.OWN_COMMENT)
        return HIDDEN

    def apply(self, comments: list[tuple[Comment, Remote]], state: str) -> None:
        for comment, _remote in comments:
            self._call("POST", comment.external_id, **{self.hide_parameter: json.dumps(state == HIDDEN)})

    def signing_secrets(self) -> list[str]:
        return [self.secrets.get("app_secret", "")]

    def handshake(self, request: HttpRequest) -> HttpResponse:
        token = request.GET.get("hub.verify_token", "").encode(errors="replace")
        if request.GET.get("hub.mode") != "subscribe" or not hmac.compare_digest(token, self.connection.key.encode()):
            return HttpResponse(status=403)
        return HttpResponse(request.GET.get("hub.challenge", ""), content_type="text/plain")

    def changed_ids(self, payload: Json) -> list[str]:
        ours = [entry for entry in list_at(payload, "entry") if text_at(entry, "id") == self.connection.account]
        changes = [change for entry in ours for change in list_at(entry, "changes")]
        values = [dig(change, "value") for change in changes if dig(change, "field") == self.webhook_field]
        comments = [value for value in values if dig(value, "item") in ("comment", None)]
        return list(filter(GRAPH_ID.fullmatch, (text_at(one, "comment_id") or text_at(one, "id") for one in comments)))

    def _walk(self, cursor: Json, *, only_recent: bool) -> Page:
        """A page of posts, then each post's pages of comments."""
        if not cursor.get("posts"):
            fields, edge = ",".join(["id", *self.post_fields]), f"{self.connection.account}/{self.posts_edge}"
            posts, later = self._edge(
                edge, cursor.get("later"), fields=fields, limit=RECENT_POSTS if only_recent else 100
            )
            self._posts |= {post["id"]: post for post in posts}
            cursor = {"posts": [post["id"] for post in posts], "later": None if only_recent else later}
            return Page([], cursor, bool(posts or cursor["later"]))
        post, *rest = cursor["posts"]
        nodes: list[Json] = []
        after = None
        with self._passing_over():
            nodes, after = self._comments(post, cursor.get("after"))
        cursor = cursor | {"posts": [post, *rest] if after else rest, "after": after}
        return Page([self._remote(node, post) for node in nodes], cursor, bool(cursor["posts"] or cursor["later"]))

    def _in_post(self, comment: Incoming, post: str) -> Incoming:
        if post and post not in self._posts:
            self._posts[post] = {}
            with self._passing_over():
                self._posts[post] = self._call("GET", post, fields=",".join(self.post_fields))
        words, link = (text_at(self._posts, post, field) for field in self.post_fields)
        title = words.strip().partition("\n")[0][:TITLE_LENGTH]
        return comment._replace(thread=post, thread_title=title, thread_url=link, url=comment.url or link)

    @contextmanager
    def _passing_over(self) -> Iterator[list[str]]:
        """One post or comment that cannot be read must not stop the rest. Gives the code of its refusal."""
        refusals: list[str] = []
        try:
            yield refusals
        except PlatformError as error:
            if error.problem not in (Problem.REFUSED, Problem.NO_PERMISSION):
                raise
            # Meta gives one error for what is deleted and for what the token may not read. This raises for the second.
            self.check_reachable()
            refusals.append(error.detail)

    def _try_reading(self, account: str) -> None:
        self._call("GET", f"{account}/{self.posts_edge}", fields="id,comments.limit(1){id}", limit=1)

    def _edge(self, path: str, after: str | None, **query: Any) -> tuple[list[Json], str | None]:
        answer = self._call("GET", path, after=after, **query)
        return answer["data"], dig(answer, "paging", "next") and dig(answer, "paging", "cursors", "after")

    def _call(self, method: str, path: str, **parameters: Any) -> Json:
        token = self.secret("token")
        parameters["appsecret_proof"] = signature(self.secret("app_secret"), token.encode())
        sent: Json = {"query" if method == "GET" else "form": parameters}
        answer = self.request(method, f"{GRAPH}/{path}", headers={"Authorization": f"Bearer {token}"}, **sent)
        percent, minutes = _usage(answer.headers.get("X-Business-Use-Case-Usage", "{}"))
        if percent >= BUSY_PERCENT:
            self._busy_until = time.monotonic() + BUSY_SECONDS
        value = answer.json()
        if answer.ok and isinstance(value, dict):
            return value
        code, subcode = dig(value, "error", "code"), dig(value, "error", "error_subcode")
        if not isinstance(code, int):
            raise PlatformError(Problem.NOT_UNDERSTOOD, f"HTTP {answer.status}")
        if code in THROTTLED:
            raise PlatformError(Problem.THROTTLED, code, timedelta(minutes=min(minutes, 24 * 60) or 5))
        if code in AWAY:
            raise PlatformError(Problem.SERVER_ERROR, code)
        if code in (102, 190):
            raise PlatformError(Problem.DEAD_TOKEN, code)
        if "appsecret_proof" in text_at(value, "error", "message"):
            raise PlatformError(Problem.WRONG_CLIENT)
        denied = code in (3, 10) or 200 <= code < 300
        raise PlatformError(
            Problem.NO_PERMISSION if denied else Problem.REFUSED, f"{code}.{subcode}" if subcode else code
        )


class Facebook(Meta):
    name, title = "facebook", "Facebook"
    webhook_field = posts_edge = "feed"
    post_fields = ("message", "permalink_url")
    comment_fields = "id,message,from,parent{id},created_time,is_hidden,permalink_url"
    hide_parameter = "is_hidden"

    def _account(self, page: Json) -> Account:
        return Account(page["id"], page["name"])

    def _comments(self, post: str, after: str | None) -> tuple[list[Json], str | None]:
        return self._edge(f"{post}/comments", after, fields=self.comment_fields, filter="stream", limit=100)

    def _remote(self, node: Json, post: str = "") -> Remote:
        comment = Incoming(
            id=node["id"],
            text=text_at(node, "message"),
            author=text_at(node, "from", "id"),
            author_name=text_at(node, "from", "name"),
            parent=text_at(node, "parent", "id"),
            url=text_at(node, "permalink_url"),
            created_at=moment(text_at(node, "created_time")),
        )
        # A comment's id begins with its post's, and a post's with its Page's.
        post = post or f"{self.connection.account}_{node['id'].partition('_')[0]}"
        return Remote(self._in_post(comment, post), HIDDEN if node.get("is_hidden") else SHOWN)


class Instagram(Meta):
    name, title = "instagram", "Instagram"
    webhook_field, posts_edge = "comments", "media"
    post_fields = ("caption", "permalink")
    comment_fields = "id,text,from,parent_id,timestamp,hidden,media"
    hide_parameter = "hide"

    def _account(self, page: Json) -> Account:
        linked = self._call("GET", page["id"], fields="instagram_business_account{id,username}")
        if not (account := linked.get("instagram_business_account")):
            raise PlatformError(Problem.NO_ACCOUNT)
        return Account(account["id"], text_at(account, "username"))

    def _comments(self, post: str, after: str | None) -> tuple[list[Json], str | None]:
        fields = self.comment_fields
        nodes, after = self._edge(f"{post}/comments", after, fields=f"{fields},replies{{{fields}}}", limit=50)
        replies: list[Json] = []
        for node in nodes:
            replies += list_at(node, "replies", "data")
            later = dig(node, "replies", "paging", "next") and dig(node, "replies", "paging", "cursors", "after")
            while later:
                more, later = self._edge(f"{node['id']}/replies", later, fields=fields, limit=50)
                replies += more
        return nodes + replies, after

    def _remote(self, node: Json, post: str = "") -> Remote:
        comment = Incoming(
            id=node["id"],
            text=text_at(node, "text"),
            author=text_at(node, "from", "id"),
            author_name=text_at(node, "from", "username"),
            parent=text_at(node, "parent_id"),
            created_at=moment(text_at(node, "timestamp")),
        )
        post = post or text_at(node, "media", "id")
        return Remote(self._in_post(comment, post), HIDDEN if node.get("hidden") else SHOWN)


def _usage(header: str) -> tuple[float, float]:
    """How much of the allowance is used, in percent, and the minutes until calls are taken again."""
    with suppress(ValueError, TypeError, AttributeError):
        uses = [use for listed in json.loads(header).values() for use in listed]
        percent = max(float(use.get(name, 0)) for use in uses for name in ("call_count", "total_time", "total_cputime"))
        return percent, max(float(use.get("estimated_time_to_regain_access", 0)) for use in uses)
    return 0, 0
