"""The requests that `benchmarks.scale` times. Signing in, and what calls another server, are not among them."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from itertools import count, islice

from benchmarks.stocked_install import SITE, SMALL_SITE, Stocked
from benchmarks.timing import CardPage
from tests.install import cards_in, wait_for

Requests = dict[str, Callable[[], object]]

PAGES = f"""
    /queue/pending/  /queue/pending/list/  /queue/pending/list/?order=oldest  /queue/pending/list/?after=5000
    /queue/pending/list/?site={SMALL_SITE}  /queue/pending/list/?language=en  /queue/pending/list/?lowest=60&highest=70
    /queue/pending/list/?order=oldest&lowest=90  /queue/pending/list/?author=reader1  /queue/pending/list/?thread=story1
    /queue/reported/list/  /queue/approved/list/  /queue/approved/list/?order=risk
    /queue/approved/list/?site={SMALL_SITE}&language=ml  /queue/rejected/list/  /queue/all/list/
    /queue/all/list/?q=padam  /queue/all/list/?q=padam+super  /queue/all/list/?q=vaazhthu*  /queue/all/list/?q=absent
    /queue/pending/list/?q=padam  /queue/all/list/?site={SITE}&author=reader1
    /queue/all/list/?site={SITE}&thread=story1
    /queue/all/list/?q=%22semma+padam%22  /queue/all/list/?q=9876543210
    /queue/rejected/list/?q=padam  /queue/all/list/?site={SMALL_SITE}&q=padam
    /queue/urgent/  /queue/urgent/list/  /queue/asked/list/  /queue/pending/bulk/?whole=true&verdict=other
    /comments/500/  /comments/500/erase/  /counts/  /upload/  /upload/2/
    /dashboard/  /stories/  /stories/?q=story1  /stories/sites/{SITE}/?thread=story1
    /authors/  /authors/?q=reader7  /authors/?q=absent  /authors/sites/{SITE}/?author=reader1
    /log/  /log/?by=1  /log/?action=reopened  /log/?status=rejected  /log/?site={SMALL_SITE}  /log/?q=padam
    /log/?since=2020-01-01
    /complaints/  /complaints/?state=all  /complaints/1/  /complaints/new/  /holds/  /holds/?id=absent
    /holds/comments/500/  /alerts/  /reports/  /reports/weekly/TODAY/  /reports/monthly/TODAY/
    /label/  /label/queues/useful/  /label/agreement/  /label/add/  /label/guidelines/
    /data/  /data/?q=padam  /data/?q=absent  /data/5/  /data/imports/  /data/imports/3/  /data/texts/
    /models/  /models/ta/  /models/ta/train/  /models/runs/1/
    /sites/  /sites/{SITE}/  /sites/{SITE}/thresholds/ta/  /sites/{SITE}/words/  /sites/{SITE}/authors/
    /sites/{SITE}/keys/  /sites/{SITE}/webhook/  /sites/{SITE}/categories/  /sites/{SITE}/connections/
    /sites/{SITE}/complaints/  /privacy/  /privacy/?q=reader7  /privacy/sites/{SITE}/author/?id=reader1  /retention/
    /people/  /people/1/  /changes/  /account/  /status/  /healthz  /readyz
""".split()
API_READS = ("changes/", "changes/?cursor=9000", "complaints/", "labels/", "runs/", "runs/1/", "models/")
EXPORTS = f"""
    /log/export.csv  /log/export.csv?by=1  /changes/export.csv  /data/export.csv  /data/export.xlsx  /data/votes.csv
    /data/data-set.zip  /reports/weekly/TODAY.xlsx  /privacy/sites/{SITE}/author.csv?id=reader1  /upload/2/refused.csv
""".split()


def reading(stocked: Stocked) -> Requests:
    return {
        "Decide and get the next comment": stocked.moderating.answer,
        "Label and get the next card": stocked.labelling.answer,
        **_getting(stocked, PAGES),
        **{f"GET /api/v1/{path}": partial(stocked.api.get, f"/api/v1/{path}") for path in API_READS},
        "GET /api/v1/comments/ID/": partial(stocked.api.get, f"/api/v1/comments/{stocked.sent[0]['id']}/"),
    }


def posting_forms(stocked: Stocked) -> Requests:
    person, complaints = stocked.person, count(1)
    pending = stocked.install.rows(
        "SELECT id FROM moderation_comment WHERE queue = 'pending' AND score < 0.9 LIMIT 200"
    )
    numbers = (pk for (pk,) in pending)

    def post(path: str, **fields: object) -> Callable[[], object]:
        """Each time with another pending comment for N."""
        return lambda: person.submit(path.replace("N", str(next(numbers))), **fields)

    def undo(page: CardPage, path: str) -> None:
        person.post_form(path, undo=page.answer())

    def resolve() -> None:
        path = f"/complaints/{next(complaints)}/"
        person.submit(f"{path}acknowledge/")
        position = re.findall(r'name="position" value="(\d+)"', person.get(path).decode())[0]
        person.submit(path, upheld="yes", explanation="Abuse.", position=position)

    def hold() -> None:
        path = f"/holds/comments/{next(numbers)}/"
        person.submit(path, until=date.today() + timedelta(days=9), reason="Case 1")
        person.submit(f"{path}evidence/")

    def correct_language() -> None:
        path = f"/comments/{next(numbers)}/"
        person.post_form(f"{path}language/", language="ml", **cards_in(person.get(path).decode())[0][1])

    complaint = {"site": SITE, "kind": "report", "complainant": "A reader", "message": "Rude."}
    forms = {
        "/comments/N/note/": {"note": "Seen."},
        "/comments/N/ask/": {"note": "Is it abuse?"},
        "/comments/N/author/": {"standing": "watched"},
        "/queue/urgent/next/": {},
        "/queue/reported/next/": {},
        "/label/queues/audit/next/": {},
        "/release/": {"holding": 500},
        f"/stories/sites/{SITE}/?thread=story1": {"hours": 1},
        f"/authors/sites/{SITE}/?author=reader1": {"standing": "trusted"},
        f"/sites/{SITE}/words/": {"hold_words": "mokka"},
        f"/sites/{SITE}/words/?preview": {"hold_words": "padam", "preview": ""},
        f"/sites/{SITE}/thresholds/ta/": {"review": 50},
        "/complaints/new/": {**complaint, "comments": stocked.sent[0]["id"]},
        "/alerts/": {"backlog_hours": 1},
        "/reports/": {},
        "/retention/?forecast": {"days": 1, "erases_labelled": True},
        "/label/add/": {"language": "ta", "texts": "semma padam"},
        "/data/5/": {"label": "offensive"},
    }
    return {
        **{f"POST {path}": post(path, **fields) for path, fields in forms.items()},
        "Decide, and undo": partial(undo, stocked.moderating, "/undo/"),
        "Label, and undo": partial(undo, stocked.labelling, "/label/undo/"),
        "Open a comment, and correct its language": correct_language,
        "Acknowledge, open and resolve a complaint": resolve,
        "Place a legal hold, and export its evidence": hold,
    }


def posting_to_the_api(stocked: Stocked) -> Requests:
    api, comments = stocked.api, stocked.comments
    ids = [comment["id"] for comment in stocked.sent]

    def post(path: str, body: Callable[[], object]) -> Callable[[], object]:
        return lambda: api.post_json(path, body())

    def text() -> str:
        return next(comments)["text"]

    toxicity = {"requestedAttributes": {"TOXICITY": {}}, "doNotStore": True, "dropUnsupportedAttributes": True}
    return {
        "POST /api/v1/comments/, one": post("/api/v1/comments/", lambda: next(comments)),
        "POST /api/v1/comments/, an edit": post("/api/v1/comments/", lambda: {"id": ids[0], "text": text()}),
        "POST /api/v1/comments/, 1,000": post("/api/v1/comments/", lambda: list(islice(comments, 1000))),
        "POST /api/v1/score/": post("/api/v1/score/", lambda: {"texts": [text()]}),
        "POST /api/v1/reports/": post("/api/v1/reports/", lambda: {"comment": ids.pop()}),
        "POST /api/v1/complaints/": post("/api/v1/complaints/", lambda: {"comments": [ids.pop()]}),
        "POST /api/v1/decisions/": post("/api/v1/decisions/", lambda: {"comment": ids.pop(), "verdict": "approve"}),
        "POST /api/v1/labels/": post(
            "/api/v1/labels/", lambda: {"labels": [{"text": text(), "label": "offensive", "language": "ta"}]}
        ),
        "POST comments:analyze": post("/v1alpha1/comments:analyze", lambda: {"comment": {"text": text()}, **toxicity}),
    }


def long_work(stocked: Stocked) -> Requests:
    """Each is done once, in this order. Erasures come last, since the files are wiped behind them."""
    person, delete, batches = stocked.person, partial(stocked.api.call, "DELETE"), []

    def until_done(page: str) -> None:
        wait_for(lambda: b"job-state" not in person.get(page), 900, 0.05)

    def reject(query: str) -> None:
        path = f"/queue/all/bulk/?{query}"
        as_of = re.findall(r'name="as_of" value="(\d+)"', person.get(f"{path}&whole=true&verdict=other").decode())[0]
        batches.append(person.submit(path, whole=True, verdict="other", as_of=as_of))
        until_done(batches[-1])

    def undo() -> None:
        until_done(person.submit(batches.pop()))

    def withdraw() -> None:
        person.submit("/data/imports/3/withdraw/")
        wait_for(lambda: b">Withdrawn<" in person.get("/data/imports/3/"), 900, 0.05)

    return {
        **_getting(stocked, EXPORTS),
        "Reject a story's 200 comments": partial(reject, f"site={SITE}&thread=story2"),
        "Undo the story's rejection": undo,
        "Reject all that score 95% or more": partial(reject, "lowest=95"),
        "Undo the rejection by score": undo,
        "Withdraw the import of labels": withdraw,
        "DELETE /api/v1/comments/ID/": partial(delete, f"/api/v1/comments/{stocked.sent[1]['id']}/"),
        "DELETE /api/v1/authors/ID/": partial(delete, "/api/v1/authors/reader2/"),
        "Erase an author from the page": partial(person.submit, f"/privacy/sites/{SITE}/author/?id=reader3"),
    }


def _getting(stocked: Stocked, paths: list[str]) -> Requests:
    ((today,),) = stocked.install.rows("SELECT MAX(day) FROM moderation_dailycount")
    return {f"GET {path}": partial(stocked.person.get, path.replace("TODAY", str(today))) for path in paths}
