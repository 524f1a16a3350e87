"""A long erasure lets other writers in at every stage, and its turns cost the same however much is left."""

from datetime import timedelta
from unittest.mock import DEFAULT, Mock

import pytest
from django.db import OperationalError
from django.utils import timezone

from common.database import turns
from moderation.models import Comment, ErasedText, Erasure
from moderation.privacy import erasure
from moderation.privacy.erasure import erase_comments_by, finish_erasures
from moderation.privacy.wiping import tidy_erasures, wipe_erased_text
from moderation.store import search
from moderation.store.transitions import AUTOMATIC
from tests.corpus import HARMLESS
from tests.doing import arrive
from tests.searching import only_on_sqlite
from tests.sqlite_work import counts_in_pauses, steps_of

STEP = 2


@pytest.fixture(autouse=True)
def short_steps(monkeypatch):
    monkeypatch.setattr(turns, "ROWS_PER_STEP", STEP)
    monkeypatch.setattr(erasure, "ROWS_PER_STEP", STEP)
    monkeypatch.setattr(erasure, "COMMENTS_PER_STEP", STEP)
    monkeypatch.setattr(search, "PAGES_PER_MERGE", 1)


def write(site, author, count):
    arrive(site, *(f"{HARMLESS} {author} {number}" for number in range(count)), author=author)


def erase(site, author, **options):
    return erase_comments_by(site=site, author=author, actor=AUTOMATIC, **options)


@only_on_sqlite
def test_others_write_while_the_comments_are_noted_and_erased(transactional_db, site):
    write(site, "ravi", 6)
    assert counts_in_pauses(lambda: erase(site, "ravi"), "moderation_awaitingerasure") == [0, 2, 4, 6, 4, 2]


@only_on_sqlite
def test_others_write_while_the_index_is_merged(transactional_db, site):
    write(site, "anu", 1000)
    write(site, "ravi", 1)
    erase(site, "ravi")
    search.forget_removed_words()
    assert len(counts_in_pauses(search.tidy_index, "moderation_search_data")) > 2


@only_on_sqlite
def test_others_write_while_an_old_erasure_is_forgotten(transactional_db, site):
    write(site, "ravi", 6)
    erase(site, "ravi")
    wipe_erased_text()
    Erasure.objects.update(lease_until=timezone.now() - timedelta(days=31))
    assert counts_in_pauses(tidy_erasures, "moderation_erasedtext") == [6, 4, 2]
    assert not (Erasure.objects.exists() or ErasedText.objects.exists())


@only_on_sqlite
def test_a_turn_passes_over_what_is_still_to_go(site, monkeypatch):
    monkeypatch.setattr(erasure, "TURN_SECONDS", 0)
    monkeypatch.setattr(erasure, "ROWS_PER_STEP", 1000)
    many = 1000
    write(site, "ravi", many)
    write(site, "anu", 2 * STEP)
    erase(site, "anu", seconds=0)
    with_few_left = steps_of(finish_erasures)
    erase(site, "ravi", seconds=0)
    assert steps_of(finish_erasures) - with_few_left < many


def test_a_request_that_failed_part_of_the_way_can_be_made_again(site, monkeypatch):
    write(site, "ravi", 6)
    fails_second = Mock(wraps=erasure.insert_columns, side_effect=[DEFAULT, OperationalError])
    with monkeypatch.context() as patch, pytest.raises(OperationalError):
        patch.setattr(erasure, "insert_columns", fails_second)
        erase(site, "ravi")
    assert erase(site, "ravi").erased == 6
    Erasure.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    finish_erasures()
    assert not Comment.objects.exclude(text="").exists()
    assert [one.waiting.count() for one in Erasure.objects.all()] == [0, 0]
