"""A large import is withdrawn by a worker."""

import pytest
from django.db import OperationalError
from django.utils import timezone

from annotation import origins, withdrawing
from annotation.models import Withdrawal
from classifiers.models import Example
from common.jobs.running import recover_jobs
from tests.corpus import labelled_comments
from tests.doing import fresh, import_file, signed_in


@pytest.fixture
def upload(db, monkeypatch):
    for module in (origins, withdrawing):
        monkeypatch.setattr(module, "EXAMPLES_PER_STEP", 4)
    return import_file("labels", "text,label\n" + "".join(f"{text},OFF\n" for text, _ in labelled_comments(10)))


def labelled():
    return Example.objects.exclude(label="").count()


def withdraw(client, upload):
    return client.post(f"{upload.get_absolute_url()}withdraw/").url


@pytest.mark.django_db(transaction=True)
def test_one_that_dies_shows_its_progress_and_resumes(upload, annotator, monkeypatch):
    client, settle = signed_in(annotator), origins._settle
    page = withdraw(client, upload)
    assert (withdraw(client, upload), labelled()) == (page, 10)
    assert page in client.get(upload.get_absolute_url()).text

    def die_in_the_second_step(ids):
        settle(ids)
        if labelled() < 6:
            raise OperationalError

    with monkeypatch.context() as dying:
        dying.setattr(origins, "_settle", die_in_the_second_step)
        withdrawing.run_withdrawal(Withdrawal.objects.get().pk)
    assert (labelled(), fresh(upload).withdrawn_at) == (6, None)
    assert "4 / 10" in client.get(page).text
    Withdrawal.objects.update(lease_until=timezone.now())
    recover_jobs(Withdrawal)
    withdrawing.run_withdrawal(Withdrawal.objects.get().pk)
    assert labelled() == 0
    assert ">Withdrawn<" in client.get(page, follow=True).text


def test_a_cancelled_one_takes_no_more_and_can_be_asked_for_again(upload, annotator):
    client = signed_in(annotator)
    page = withdraw(client, upload)
    assert "The withdrawal stopped early" in client.post(f"{page}cancel/", follow=True).text
    withdrawing.run_withdrawal(Withdrawal.objects.get().pk)
    assert labelled() == 10
    assert withdraw(client, upload) != page
    withdrawing.run_withdrawal(Withdrawal.objects.latest("pk").pk)
    assert labelled() == 0


def test_an_annotator_with_limits_cannot_reach_that_of_anothers_file(upload, annotator, person):
    page = withdraw(signed_in(annotator), upload)
    limited = person("limited", "annotator")
    limited.readable_languages = ["ml"]
    limited.save()
    outsider = signed_in(limited)
    assert (outsider.get(page).status_code, outsider.post(f"{page}cancel/").status_code) == (404, 404)
