"""A comment with all that a moderator needs on it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.translation import get_language, ngettext, override
from django.utils.translation import gettext as _

from classifiers.labels import Category
from classifiers.ml.languages import OTHER
from classifiers.ml.text import romanise
from classifiers.serving import serving
from common.database.bulk import select_values
from common.database.compiled import Compiled, ListSlot
from common.models import User
from common.ui import display
from common.ui.languages import LANGUAGE_TITLES
from moderation.models import Comment, Complaint, EarlierText, Note, Site
from moderation.models.states import Reason, Status
from moderation.review.complaints import complaints_about
from moderation.review.context import Context, StoryFacts, context_of, parents_of, stories_of
from moderation.review.copies import Copies, copies_of
from moderation.review.decisions import log_position
from moderation.review.views.marks import Flag, explained, marked, with_differences

COMPLAINTS_SHOWN = 5
EARLIER_TEXTS_SHOWN = 5
LINK: Any = Comment._meta.get_field("platform_link")


class Words(NamedTuple):
    """What every card says, translated once for each language and not for each row of a list."""

    reasons: dict[str, str]
    languages: dict[str, str]
    categories: dict[str, str]
    ago: str
    likely: str


class SiteFacts(NamedTuple):
    id: int
    name: str
    helpline: str


class Variant(NamedTuple):
    comment: Comment
    text: SafeString
    # The categories that it is flagged for and the card is not.
    more_flags: list[str]


@dataclass
class Card:
    comment: Comment
    site: SiteFacts
    text: SafeString
    # Nothing says which words are at fault, so blur covers them all.
    veiled: bool
    flags: list[Flag]
    story: StoryFacts | None
    reading: str
    copies: Copies | None
    parent: Comment | None
    earlier_texts: list[str]
    notes: list[Note]
    complaints: list[Complaint]
    complaint_count: int
    claimed: bool
    context: Context | None
    words: Words

    @property
    def reason(self) -> str:
        return self.words.reasons[self.comment.reason]

    @property
    def age(self) -> str:
        return self.words.ago % {"age": display.age(self.comment.created_at or self.comment.received_at)}

    @property
    def score_and_language(self) -> str:
        comment, language = self.comment, self.words.languages[self.comment.language]
        if not comment.model or comment.language == OTHER:
            return language
        score = self.words.likely % {"score": display.likelihood(comment.score)}
        return f"{score} · {language}"

    @property
    def needs_care(self) -> bool:
        return Category.SELF_HARM in self.comment.flag_names

    @property
    def helpline(self) -> str:
        """The usual text is in the language of the comment, for its author to read."""
        with override(display.lang(self.comment.language)):
            return self.site.helpline or _(
                "You are not alone. If you are in India, you can call Tele MANAS on 14416, free, at any hour. "
                "In an emergency, call 112."
            )

    @property
    def complaints_in_all(self) -> str:
        count = self.complaint_count
        return ngettext("%(count)s complaint in all.", "%(count)s complaints in all.", count) % {"count": count}

    @property
    def story_name(self) -> str:
        return (self.story.title if self.story else "") or self.comment.thread

    @property
    def link(self) -> str:
        return self.comment.url or (self.story.url if self.story else "")

    @property
    def variants(self) -> list[Variant]:
        own = self.comment
        return [
            Variant(
                one,
                with_differences(one.text, own.text),
                [self.words.categories[name] for name in one.flag_names if name not in own.flag_names],
            )
            for one in (self.copies.variants if self.copies else [])
        ]


def render_cards(comments: Sequence[Comment], person: User, *, grouped: bool = False, as_rows: bool = False) -> str:
    """A row of the list is a card without its context."""
    if not comments:
        return ""
    # Read before the copies are counted, so that a verdict covers none that the count left out.
    as_of = log_position() if grouped else None
    context = {"cards": _cards(comments, person, grouped, as_rows), "as_of": as_of}
    return render_to_string("cards.html", context, using="jinja2")


def _cards(comments: Sequence[Comment], person: User, grouped: bool, as_rows: bool) -> list[Card]:
    site_ids = list({one.site_id for one in comments})
    sites = {row[0]: SiteFacts(*row) for row in select_values(Site, SiteFacts._fields, id=site_ids)}
    copies = copies_of(comments, person) if grouped else {}
    parents, stories = parents_of(comments, person), stories_of(comments)
    notes, earlier = _notes(comments), _earlier_texts(comments)
    changed = [one.pk for one in comments if one.revision > 1]
    complaints = complaints_about(changed) if changed else {}
    _attach_links(comments)
    now, words, cards = timezone.now(), _words(get_language()), []
    for one, (spans, flags) in zip(comments, explained(comments, serving().scorer, words.categories), strict=True):
        cards.append(
            Card(
                comment=one,
                site=sites[one.site_id],
                text=marked(one.text, spans),
                veiled=not spans and (one.flagged or bool(flags) or one.status != Status.APPROVED),
                flags=flags,
                story=stories.get((one.site_id, one.thread)),
                reading=reading if (reading := romanise(one.text)) != one.text else "",
                copies=copies.get(one.pk),
                parent=parents.get((one.site_id, one.parent)),
                earlier_texts=earlier[one.pk][-EARLIER_TEXTS_SHOWN:],
                notes=notes.get(one.pk, []),
                complaints=complaints.get(one.pk, [])[-COMPLAINTS_SHOWN:],
                complaint_count=len(complaints.get(one.pk, [])),
                claimed=bool(one.lease_until and one.lease_until > now and one.leased_to_id != person.pk),
                context=None if as_rows else context_of(one, person),
                words=words,
            )
        )
    return cards


@cache
def _words(language: str) -> Words:
    reasons, languages, categories = (
        {name: str(title) for name, title in choices}
        for choices in (Reason.choices, LANGUAGE_TITLES.items(), Category.choices)
    )
    return Words(reasons, languages, categories, _("%(age)s ago"), _("%(score)s likely offensive"))


def _attach_links(comments: Sequence[Comment]) -> None:
    """What the connectors' `why_not_shown` reads. It is as `prefetch_related`, with its query compiled."""
    links = {link.comment_id: link for link in _links(ids=[one.pk for one in comments])}
    for one in comments:
        if link := links.get(one.pk):
            link.comment = one
        LINK.set_cached_value(one, link)


@Compiled
def _links() -> QuerySet[Any]:
    return LINK.related_model.objects.filter(comment__in=ListSlot("ids")).select_related("connection")


def _earlier_texts(comments: Sequence[Comment]) -> dict[int, list[str]]:
    """Of those that wait, since what one is held for may have been edited away."""
    edited, texts = [one.pk for one in comments if one.edition > 1 and one.waiting], defaultdict(list)
    rows = select_values(EarlierText, ("id", "comment_id", "text"), comment_id=edited) if edited else []
    for _pk, comment, text in sorted(map(tuple, rows)):
        if text:
            texts[comment].append(text)
    return texts


def _notes(comments: Sequence[Comment]) -> dict[int, list[Note]]:
    grouped = defaultdict(list)
    ids = [pk for (pk,) in select_values(Note, ("id",), comment_id=[one.pk for one in comments])]
    for note in Note.objects.filter(pk__in=ids).select_related("by").order_by("pk") if ids else []:
        grouped[note.comment_id].append(note)
    return grouped
