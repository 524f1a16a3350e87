import pytest
from django.utils import timezone

from classifiers.models import TrainingRun
from common.jobs.running import Stopped, recover_jobs, run_job


def test_a_worker_that_wakes_after_its_job_was_given_to_another_changes_nothing(db):
    def stall(job, lease):
        TrainingRun.objects.update(lease_until=timezone.now())
        recover_jobs(TrainingRun)
        # As a job that resumes does with each step, so that only attempts with no progress count.
        run_job(TrainingRun, job.pk, lambda _, second: second.update(attempts=1, message="The second worker's"))
        with pytest.raises(Stopped):
            lease.finish()

    run_job(TrainingRun, TrainingRun.objects.create(language="ta").pk, stall)
    assert TrainingRun.objects.values_list("status", "message").get() == ("running", "The second worker's")
