"""All that is stored of one comment, as a ZIP file that can be checked with `sha256sum -c SHA256SUMS`."""

import hashlib
import io
import json
import zipfile
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from common.accounts.changes import Subject, log_change
from common.accounts.models import User
from common.ui.errors import Conflict
from moderation.models import Comment, Complaint
from moderation.store.transitions import locked_comment

COMMENT = "external_id author author_name thread parent url created_at updated_at received_at language status edition"
DECISION = "created_at action previous_status status reason detail edition model score key platform"
COMPLAINT = "reference kind complainant message received_at acknowledged_at resolved_at outcome explanation"


def export_evidence(*, comment: Comment, by: User) -> bytes:
    """The checksum is logged, so that a copy can later be shown to be the one that Muram gave."""
    with locked_comment(comment) as current:
        if current.erased:
            raise Conflict(_("This comment has been erased."))
        record = {"exported_at": timezone.now(), "exported_by": by.username, **_record(current)}
        content = json.dumps(record, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2).encode()
        checksum = hashlib.sha256(content).hexdigest()
        after = {"evidence_sha256": checksum}
        log_change(
            subject=Subject.PRIVACY, name=current.external_id, site_id=current.site_id, before=None, after=after, by=by
        )
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("evidence.json", content)
        archive.writestr("SHA256SUMS", f"{checksum}  evidence.json\n")
    return output.getvalue()


def _record(comment: Comment) -> dict[str, Any]:
    person = {"person": F("by__username")}
    parts = {
        "earlier_texts": comment.earlier_texts.values("edition", "status", "text"),
        "decisions": comment.decisions.values(*DECISION.split(), **person),
        "notes": comment.notes.values("created_at", "text", **person),
        "complaints": Complaint.objects.filter(concerns__comment=comment).values(*COMPLAINT.split()),
        "legal_holds": comment.legal_holds.values("created_at", "until", "reason", **person),
    }
    return {
        "site": comment.site.name,
        "comment": {name: getattr(comment, name) for name in (*COMMENT.split(), "text")},
        **{name: list(rows.order_by("pk")) for name, rows in parts.items()},
    }
