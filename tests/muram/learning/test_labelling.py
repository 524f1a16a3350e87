from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from django.db import connection

from annotation import queueing
from classifiers.models import Example
from moderation.privacy.erasure import erase_comments
from moderation.store.transitions import Actor
from muram.learning.labelling import queue_audit_draws, queue_useful_comments
from tests.corpus import distinct_abuse
from tests.doing import arrive
from tests.searching import only_on_sqlite
from tests.sqlite_work import counts_in_pauses


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("chore", [queue_audit_draws, queue_useful_comments])
def test_a_comment_erased_while_it_is_being_queued_for_annotators_leaves_no_copy(site, chore, monkeypatch):
    site.audit_share = 1
    site.save()
    arrive(site, "indha padam romba nalla irukku")
    ensure_examples, erasures = queueing.ensure_examples, []

    def erase():
        try:
            erase_comments(comments=site.comments.all(), actor=Actor())
        finally:
            connection.close()

    def erase_and_then_copy(texts, source):
        if texts:
            erasures.append(pool.submit(erase))
            wait(erasures, timeout=0.5)
        return ensure_examples(texts, source)

    monkeypatch.setattr(queueing, "ensure_examples", erase_and_then_copy)
    with ThreadPoolExecutor(1) as pool:
        chore()
    assert [erasure.result() for erasure in erasures] == [None]
    assert list(Example.objects.exclude(text="")) == []


@only_on_sqlite
def test_others_write_while_many_draws_are_queued(transactional_db, site, monkeypatch):
    monkeypatch.setattr("muram.learning.labelling.DRAWS_PER_STEP", 2)
    site.audit_share = 1
    site.save()
    arrive(site, *distinct_abuse(5))
    assert counts_in_pauses(queue_audit_draws, "classifiers_example") == [0, 2, 4]
    assert Example.objects.count() == 5
