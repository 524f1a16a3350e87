"""What moderators write to each other about a comment."""

from django.utils.translation import gettext as _

from common.accounts.models import User
from common.ui.errors import Conflict
from moderation.models import Comment
from moderation.review.staleness import check_current
from moderation.store.transitions import locked_comment


def write_note(*, comment: Comment, text: str, by: User) -> None:
    """Sending it again, as after a lost answer, adds nothing."""
    with locked_comment(comment) as current:
        check_current(current, None)
        if not current.notes.filter(text=text, by=by).exists():
            current.notes.create(text=text, by=by)


def ask_colleague(*, comment: Comment, text: str, by: User) -> None:
    """It stays in its queue for everyone else, undecided, and is listed among those asked about."""
    with locked_comment(comment) as current:
        check_current(current, None)
        if not current.waiting:
            raise Conflict(_("This comment no longer waits for a decision."))
        current.notes.filter(text=text, by=by).delete()
        current.notes.create(text=text, by=by, asks=True)


def withdraw_question(*, comment: Comment, by: User) -> None:
    """Its words stay, as a note."""
    comment.notes.filter(by=by, asks=True).update(asks=False)
