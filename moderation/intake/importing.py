"""A file of comments coming in."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext

from common.database.bulk import batched, select_values
from common.database.hashing import long_hash
from common.imports.files import Row
from common.imports.models import Import
from common.imports.running import Stored
from moderation.intake.incoming import Incoming
from moderation.intake.receiving import prepare, store_comments
from moderation.models import Comment, EarlierText, Site
from moderation.models.comments import URL_LENGTH
from moderation.models.sites import ID_LENGTH

LIMITS = {"id": ID_LENGTH, "author": ID_LENGTH, "thread": ID_LENGTH, "parent": ID_LENGTH, "url": URL_LENGTH}
# What becomes of a row whose id is stored with another text.
AS_EDITS, AS_NEW = "edits", "new"
IDS_PER_QUERY = 5000


def import_comments(job: Import, rows: list[Row]) -> Callable[[], Stored]:
    site, history = Site.objects.get(pk=job.destination["site"]), job.destination.get("history", False)
    stored, usable = Stored(), []
    for row in rows:
        if problem := _length_problem(row):
            stored.refused.append((row, problem))
        else:
            usable.append(row)
    ids = _ids(site, usable, as_new=job.destination.get("known_ids") == AS_NEW)
    comments = [
        Incoming(
            id,
            row.text,
            row.author,
            row.thread,
            row.parent,
            row.url,
            _aware(row.created_at),
            language=row.language,
            author_name=row.author_name,
            thread_title=row.thread_title,
        )
        for id, row in zip(ids, usable, strict=True)
    ]
    batch = prepare(site=site, comments=comments)

    def store() -> Stored:
        receipts = store_comments(batch=batch, history=history, announce=True)
        for row, receipt in zip(usable, receipts, strict=True):
            stored.added += receipt["result"] == "added"
            stored.edited += receipt["result"] == "edited"
            stored.present += receipt["result"] == "unchanged"
            if receipt["result"] == "superseded":
                # Its text may be one that was erased, which must not come back in the list of refused rows.
                reason = gettext("The comment with this id has a newer text, or was erased, and stays so.")
                stored.refused.append((Row(row.line, []), reason))
        return stored

    return store


def clashing(site_id: int, rows: Iterable[Row]) -> list[Row]:
    """The rows whose id belongs to a stored comment that never had their text."""
    found = []
    for step in batched((row for row in rows if row.id and not row.problem), IDS_PER_QUERY):
        wanted = {"site_id": site_id, "external_id": [row.id for row in step]}
        texts = {row[0]: row[1] for row in select_values(Comment, ("external_id", "text"), **wanted)}
        if differing := [row for row in step if texts.get(row.id, row.text) != row.text]:
            known = Comment.objects.filter(site=site_id, external_id__in=[row.id for row in differing])
            earlier = set(EarlierText.objects.filter(comment__in=known).values_list("comment__external_id", "digest"))
            found += [row for row in differing if (row.id, long_hash(row.text)) not in earlier]
    return found


def _ids(site: Site, rows: Sequence[Row], *, as_new: bool) -> list[str]:
    renamed = {id(row) for row in clashing(site.pk, rows)} if as_new else ()
    # Version 0.2.0 made ids from line numbers. What it stored must not be added a second time.
    by_line = {id(row): _made_up_id(row, row.line) for row in rows if not row.id}
    stored = {
        known
        for step in batched(by_line.values(), IDS_PER_QUERY)
        for known in site.comments.filter(external_id__in=step).values_list("external_id", flat=True)
    }

    def id_of(row: Row) -> str:
        if id(row) in renamed:
            return f"{row.id[: ID_LENGTH - 13]}~{long_hash(row.text)[:12]}"
        return row.id or (by_line[id(row)] if by_line[id(row)] in stored else _made_up_id(row, f"#{row.repeats}"))

    return list(map(id_of, rows))


def _made_up_id(row: Row, position: object) -> str:
    """The same wherever the row stands in a later export, yet different for two people who both say "super"."""
    position = "" if row.author and row.created_at else position
    return long_hash(f"{position}\0{row.author}\0{row.thread}\0{row.created_at}\0{row.text}")[:20]


def _length_problem(row: Row) -> str:
    for name, limit in LIMITS.items():
        if len(getattr(row, name)) > limit:
            return gettext("The %(field)s is longer than %(limit)s characters.") % {
                "field": name,
                "limit": f"{limit:,}",
            }
    return ""


def _aware(moment: datetime | None) -> datetime | None:
    return timezone.make_aware(moment) if moment and timezone.is_naive(moment) else moment
