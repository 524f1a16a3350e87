"""The fields and values in the log of changes, in the words of the pages on which they are set."""

import json
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.formats import localize
from django.utils.translation import gettext_lazy as _

from classifiers.labels import Category
from common.accounts.models import Change, Role, Subject
from common.ui.languages import LANGUAGE_TITLES
from moderation.models.complaints import Kind
from moderation.models.states import Standing

Format = Callable[[Any], str]


def plainly(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(plainly, value))
    if isinstance(value, bool):
        return str(_("Yes") if value else _("No"))
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False) if value else ""
    return "" if value is None else str(value)


def _share(value: float) -> str:
    return f"{value * 100:g}%"


def _moment(value: str) -> str:
    return localize(timezone.localtime(datetime.fromisoformat(value)))


def _titled(titles: Mapping[str, Any]) -> Format:
    return lambda value: plainly([titles.get(code, code) for code in (value if isinstance(value, list) else [value])])


FIELDS: dict[str, tuple[Any, Format]] = {
    # People
    "roles": (_("Roles"), _titled(dict(Role.choices))),
    "is_active": (_("May sign in"), plainly),
    "email": (_("Mail address"), plainly),
    "sites": (_("Sites"), plainly),
    "readable_languages": (_("Languages"), _titled(LANGUAGE_TITLES)),
    "password": (_("Password"), _titled({"chosen": _("Chosen by them"), "reset": _("Reset by an admin")})),
    "locked": (_("Locked"), plainly),
    "two_step": (_("Two-step sign-in"), plainly),
    # Sites, keys and authors
    "name": (_("Name"), plainly),
    "languages": (_("Languages"), _titled(LANGUAGE_TITLES)),
    "audit_share": (_("Random audit"), _share),
    "due_hours": (_("Hours to resolve"), plainly),
    "helpline": (_("Helpline text"), plainly),
    "hold_words": (_("Hold for review"), plainly),
    "reject_words": (_("Reject"), plainly),
    "public_form": (_("Take complaints from a public form"), plainly),
    "story_held_until": (_("Story held until"), _moment),
    "scopes": (_("Scopes"), plainly),
    "requests_a_minute": (_("Requests a minute"), plainly),
    "standing": (_("Standing"), _titled(dict(Standing.choices))),
    "until": (_("Until"), _moment),
    # Connections
    "url": (_("Address"), plainly),
    "host": (_("Address"), plainly),
    "account": (_("Account"), plainly),
    "username": (_("User name"), plainly),
    "client_id": (_("OAuth client ID"), plainly),
    "daily_quota": (_("Units a day in your Google project"), plainly),
    "rejects": (_("Reject on YouTube what a moderator rejects here"), plainly),
    "publishes": (_("Publish comments that the platform holds, when Muram finds nothing wrong"), plainly),
    "agreed": (_("I have read YouTube's terms, and the channel's owner agrees to this use"), plainly),
    "acts": (_("Decisions take effect there"), plainly),
    "secrets": (_("Fingerprint of the secrets"), plainly),
    # Privacy
    "days": (_("Erase comments after so many days"), plainly),
    "erases_labelled": (_("Erase their labelled examples too"), plainly),
    "legal_hold_until": (_("Legal hold until"), _moment),
    "evidence_sha256": (_("Checksum of the evidence"), plainly),
    # Labelling and models
    "guidelines": (_("Guidelines"), plainly),
    "second_opinion_share": (_("Second opinion"), _share),
    "active": (_("Active"), plainly),
    "model_name": (_("Model"), plainly),
    "every_days": (_("Every so many days"), plainly),
    "after_labels": (_("After so many new labels"), plainly),
}
RULE_PARTS: dict[str, tuple[Any, Format]] = {
    "hold": (_("Hold for review"), plainly),
    "level": (_("Flag from"), _share),
    "review": (_("Review from"), _share),
    "reject": (_("Reject without review from"), _share),
}
DEADLINES = {"acknowledge": _("Hours to acknowledge"), "resolve": _("Hours to resolve")}
# Those that a site has once for each language, category or kind of complaint: which one, the title and the format.
REPEATED: dict[str, tuple[Any, Any, Format]] = {
    f"{code} {part}": (which, *wording)
    for code, which in (*LANGUAGE_TITLES.items(), *Category.choices)
    for part, wording in RULE_PARTS.items()
} | {
    f"hours_to_{step}_{kind}": (which, title, plainly)
    for kind, which in Kind.choices
    for step, title in DEADLINES.items()
}
NAMES: dict[tuple[str, str], Any] = {
    (Subject.PRIVACY, "retention"): _("Retention"),
    (Subject.POLICY, "labelling"): _("Labelling guidelines"),
    (Subject.CONNECTION, "Webhook"): _("Webhook"),
} | {(Subject.MODEL, f"{code} plan"): title for code, title in LANGUAGE_TITLES.items()}


def in_words(field: str, value: Any) -> tuple[str, str]:
    """The field's title, and the value. The log outlives releases, so a field may be one that no page has now."""
    if field in REPEATED:
        which, title, shown = REPEATED[field]
        title = f"{which} · {title}"
    else:
        title, shown = FIELDS.get(field, (field.replace("_", " "), plainly))
    return str(title), "" if value is None else shown(value)


def name_in_words(change: Change) -> str:
    return str(NAMES.get((change.subject, change.name), change.name))
