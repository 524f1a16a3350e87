"""Taking erased text out of the files of the data folder, where it outlives the rows that held it."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from common.database.bulk import batched
from common.database.leftovers import wipe_leftovers
from common.database.turns import delete_in_turns, in_turns
from common.imports.forgetting import forget_texts
from common.jobs.models import Bookmark
from moderation.models import AwaitingErasure, ErasedText, Erasure
from moderation.store import search

# Merging the search index rewrites all of it, so erasures that come close together share one merge.
PAUSE = timedelta(seconds=10)
KEEP_ERASURES = timedelta(days=30)
LAST_WIPE, FILES_HOLD_TEXT = "last-wipe", "files-hold-erased-text"


def wipe_erased_text() -> None:
    unwiped = ErasedText.objects.filter(wiped=False)
    if unwiped.exists() and abs(timezone.now().timestamp() - Bookmark.read(LAST_WIPE, 0)) >= PAUSE.total_seconds():
        texts = dict(unwiped.values_list("pk", "excerpt_digest"))
        forget_texts(set(texts.values()))
        search.forget_removed_words()
        search.tidy_index()
        Bookmark.write(FILES_HOLD_TEXT, True)
        for ids in in_turns(batched(texts, 5000)):
            unwiped.filter(pk__in=ids, erasure=None).delete()
            unwiped.filter(pk__in=ids).update(wiped=True)
        Bookmark.write(LAST_WIPE, timezone.now().timestamp())
    if Bookmark.read(FILES_HOLD_TEXT) and wipe_leftovers():
        Bookmark.write(FILES_HOLD_TEXT, False)


def tidy_erasures() -> None:
    unfinished = Exists(AwaitingErasure.objects.filter(erasure=OuterRef("pk")))
    unwiped = Exists(ErasedText.objects.filter(erasure=OuterRef("pk"), wiped=False))
    old = Erasure.objects.filter(~unfinished, ~unwiped, lease_until__lt=timezone.now() - KEEP_ERASURES)
    delete_in_turns(ErasedText.objects.filter(erasure__in=old))
    old.delete()
