"""The two scheduled tasks. Each chore looks in the database for work that is due, and writes nothing if none is."""

import logging
from collections.abc import Callable
from importlib import import_module

from celery import shared_task
from django.conf import settings
from django.db import Error

from annotation.mislabelled import wake_mislabelled_ranking
from classifiers.measuring import wake_remeasuring
from classifiers.plans import start_due_runs
from classifiers.versions import prune_model_files
from common.imports.running import tidy_imports
from common.jobs.running import recover_jobs
from common.jobs.workers import wakes_so_far
from moderation.privacy.erasure import finish_erasures
from moderation.privacy.retention import apply_retention
from moderation.privacy.wiping import tidy_erasures, wipe_erased_text
from muram.connectors.chores import start_connector_work, tidy_connectors
from muram.events import deliver_events
from muram.learning.labelling import queue_audit_draws, queue_useful_comments
from muram.learning.neural import wake_neural_scoring
from muram.learning.rescoring import rescore_waiting_comments
from muram.processes.due_times import kinds_of_job
from muram.processes.scheduler import allow_rest
from muram.status.database import doubt_database

logger = logging.getLogger(__name__)


@shared_task(name="muram.sweep")
def sweep() -> None:
    wakes = wakes_so_far()
    all_ran = _run_each(
        deliver_events,
        recover_lost_jobs,
        start_connector_work,
        finish_erasures,
        wipe_erased_text,
        rescore_waiting_comments,
        wake_neural_scoring,
        queue_audit_draws,
        queue_useful_comments,
        wake_mislabelled_ranking,
        wake_remeasuring,
        start_due_runs,
    )
    # A message may be lost, so a worker is woken again for as long as its work waits.
    if all_ran and wakes_so_far() == wakes:
        allow_rest()


@shared_task(name="muram.tidy")
def tidy() -> None:
    _run_each(
        apply_retention,
        tidy_imports,
        tidy_connectors,
        tidy_erasures,
        prune_model_files,
        import_module(settings.SESSION_ENGINE).SessionStore.clear_expired,
    )


def recover_lost_jobs() -> None:
    for kind in kinds_of_job():
        recover_jobs(kind)


def _run_each(*chores: Callable[[], object]) -> bool:
    """Whether none failed."""
    all_ran = True
    for chore in chores:
        try:
            chore()
        except Exception as error:
            # One failing chore must not starve the others; it is tried again next time.
            logger.exception("The chore %s failed", chore.__name__)
            all_ran = False
            if isinstance(error, Error):
                doubt_database()
    return all_ran
