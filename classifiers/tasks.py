from celery import shared_task

from classifiers import measuring


@shared_task(name="classifiers.train")
def train(pk: int) -> None:
    # Imported here, so that the other workers do not pay for scikit-learn.
    from classifiers.training import run_training

    run_training(pk)


@shared_task(name="classifiers.remeasure")
def remeasure() -> None:
    measuring.remeasure()
