"""Legal holds: comments that must be kept as evidence."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from common.accounts.changes import Subject, log_change
from common.accounts.models import User
from common.ui.errors import Conflict, Refused
from moderation.models import Comment
from moderation.models.holds import LegalHold
from moderation.store.transitions import locked_comment


def place_hold(*, comment: Comment, until: datetime, reason: str, by: User) -> LegalHold:
    if until <= timezone.now():
        raise Refused(_("A legal hold must end in the future."))
    with locked_comment(comment) as current:
        if current.erased:
            raise Conflict(_("This comment has been erased."))
        hold, new = LegalHold.objects.get_or_create(comment=current, until=until, reason=reason, by=by)
        if new:
            _log(hold, None, by)
        return hold


@transaction.atomic
def end_hold(*, hold: LegalHold, by: User) -> None:
    """An erasure that waited for it goes on by itself."""
    planned, hold.until = hold.until, timezone.now()
    if LegalHold.objects.in_force().filter(pk=hold.pk).update(until=hold.until):
        _log(hold, {"legal_hold_until": planned}, by)


def _log(hold: LegalHold, before: dict[str, datetime] | None, by: User) -> None:
    comment, after = hold.comment, {"legal_hold_until": hold.until}
    log_change(
        subject=Subject.PRIVACY, name=comment.external_id, site_id=comment.site_id, before=before, after=after, by=by
    )
