"""Chores between the stream of comments and the annotators, who never see a Comment themselves."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import Max

from annotation.events import AbuseFound
from annotation.examples import NewText
from annotation.models import Annotation, Card
from annotation.models import Queue as CardQueue
from annotation.queueing import PICKS, picked_cards, queue_for_audit, queue_picks, rank_useful
from classifiers.ml.languages import LANGUAGES
from classifiers.models import Label
from classifiers.serving import serving
from common.database.bulk import batched, update_rows
from common.database.turns import in_turns
from common.database.words import holding_words
from common.jobs.models import Bookmark
from common.jobs.outbox import publish
from moderation.models import AuditDraw, Comment
from moderation.models.states import Action, Queue, Reason, Status
from moderation.scoring import forms_of
from moderation.store.locks import lock_sites
from moderation.store.transitions import COMMENTS_PER_STEP, locked, place, reopen, transition

DRAWS_PER_SWEEP, DRAWS_PER_STEP = 2000, 500
RECENT_COMMENTS = 20_000
WORDS_COMPARED = 50
# Picks are made again once the stream has grown by this much since, or has doubled.
FRESH_COMMENTS = 5000


def queue_audit_draws() -> None:
    waiting = AuditDraw.objects.filter(example=None).values_list("pk", "comment__site")
    for step in in_turns(batched(list(waiting[:DRAWS_PER_SWEEP]), DRAWS_PER_STEP)):
        _queue_draws(dict(step))


@transaction.atomic
def _queue_draws(site_of_draw: Mapping[int, int]) -> None:
    # An erasure that ran between reading a text and copying it would miss the copy.
    lock_sites(site_of_draw.values())
    draws = list(AuditDraw.objects.filter(example=None, pk__in=site_of_draw).select_related("comment"))
    usable = [draw for draw in draws if not draw.comment.erased and draw.comment.language in LANGUAGES]
    examples = queue_for_audit(
        [NewText(draw.comment.text, draw.comment.language, comment_id=draw.comment_id) for draw in usable]
    )
    for draw, example in zip(usable, examples, strict=True):
        draw.example = example
    update_rows(usable, ["example"])
    AuditDraw.objects.filter(pk__in=[draw.pk for draw in draws if draw.example is None]).delete()


def recent_comments(language: str) -> dict[int, str]:
    recent = Comment.objects.filter(pk__gt=Comment.newest_id() - RECENT_COMMENTS, site__is_sample=False, history=False)
    return dict(recent.filter(language=language).exclude(queue=Queue.ERASED).values_list("pk", "text"))


def queue_useful_comments() -> None:
    newest = Comment.newest_id()
    models = serving().names
    for language in LANGUAGES:
        name, model = f"useful:{language}", models[language]
        last = Bookmark.read(name, {"model": "", "newest": 0, "picked": 0, "card": 0})
        picked = picked_cards(language)[:PICKS].count()
        grown = newest - last["newest"]
        running_low = picked < PICKS / 2 and (grown or picked < last["picked"] / 2 or _newest_card() > last["card"])
        if model != last["model"] or running_low or grown > min(FRESH_COMMENTS, last["newest"]):
            _queue_unless_erased(rank_useful(language, recent_comments(language)))
            picked = picked_cards(language)[:PICKS].count()
            Bookmark.write(name, {"model": model, "newest": newest, "picked": picked, "card": _newest_card()})


def _queue_unless_erased(picks: Mapping[NewText, float]) -> None:
    ids = [text.comment_id for text in picks if text.comment_id]
    picked = Comment.objects.filter(pk__in=ids).exclude(queue=Queue.ERASED)
    with locked(picked, list(picked.values_list("site", flat=True))) as comments:
        kept = {comment.pk for comment in comments}
        queue_picks({text: priority for text, priority in picks.items() if text.comment_id in kept})


def _newest_card() -> int:
    return Card.objects.filter(queue=CardQueue.USEFUL).aggregate(last=Max("pk"))["last"] or 0


def recall_copies(event: AbuseFound) -> None:
    """Send the approved copies of what an annotator found offensive back to moderators."""
    standing = Annotation.objects.standing().filter(pk=event.annotation_id).exclude(example__label=Label.NOT_OFFENSIVE)
    text = standing.values_list("example__text", flat=True).first()
    if not text:
        return
    (forms,) = forms_of([text])
    # An emoji or a link may be all that was offensive, so a copy must hold those too.
    signs_first = sorted(set(forms.search_words.split()), key=str.isalpha)[:WORDS_COMPARED]
    group = Comment.objects.filter(flood_key=forms.flood_key, queue=Queue.APPROVED)
    copies = holding_words(group, "search_words", [(word, False) for word in signs_first])
    step = list(copies.values_list("pk", "site")[:COMMENTS_PER_STEP])
    with locked(copies.filter(pk__in=[pk for pk, _ in step]), [site for _, site in step]) as comments:
        transition(comments, Action.REOPENED, _recall)
    if len(step) == COMMENTS_PER_STEP:
        publish(event)


def _recall(comment: Comment) -> None:
    # A person's approval stands until a person changes it.
    if comment.verdict or comment.reason == Reason.PLATFORM:
        reopen(comment, Reason.RECALLED)
    else:
        place(comment, Status.PENDING, Reason.RECALLED)
