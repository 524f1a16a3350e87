"""A reader's report or an author's appeal, passed on by the site with no id of its own."""

from moderation.complaints.filing import file_complaint
from moderation.models import Comment, Complaint
from moderation.models.complaints import Channel, Kind
from moderation.store.transitions import Actor, locked_comment


def file_report(*, comment: Comment, kind: str, reporter: str, message: str, actor: Actor) -> Comment:
    with locked_comment(comment) as current:
        same = Complaint.objects.filter(kind=kind, complainant=reporter, message=message, forgotten=False).filter(
            concerns__comment=current, concerns__edition=current.edition
        )
        # Two nameless readers cannot be told from a retry, and ignoring the second would be the worse mistake.
        if (kind == Kind.REPORT and not reporter) or not same.exists():
            file_complaint(
                site=current.site,
                kind=kind,
                channel=Channel.API,
                comments=[current],
                complainant=reporter,
                message=message,
                actor=actor,
            )
            current.refresh_from_db()
        return current
