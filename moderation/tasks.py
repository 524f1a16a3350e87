from celery import shared_task

from common.imports import run_import
from moderation import importing, rescoring


@shared_task(name="import.comments")
def import_comments(pk: int) -> None:
    run_import(pk, importing.import_comments)


@shared_task(name="moderation.score_with_neural_models")
def score_with_neural_models() -> None:
    rescoring.score_with_neural_models()
