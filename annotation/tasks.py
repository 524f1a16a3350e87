from celery import shared_task

from annotation import importing, mislabelled, withdrawing
from common.imports.running import run_import


@shared_task(name="import.labels")
def import_labels(pk: int) -> None:
    run_import(pk, importing.import_labels)


@shared_task(name="import.texts")
def import_texts(pk: int) -> None:
    run_import(pk, importing.import_texts)


@shared_task(name="import.withdraw")
def withdraw_import(pk: int) -> None:
    withdrawing.run_withdrawal(pk)


@shared_task(name="annotation.rank_mislabelled")
def rank_mislabelled() -> None:
    mislabelled.rank_due_languages()
