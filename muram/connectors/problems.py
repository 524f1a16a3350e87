"""Why a call failed. The code is stored, so that each person reads the cause in their own language."""

from datetime import timedelta
from typing import NamedTuple

from django.db import models
from django.utils.translation import gettext_lazy as _


class Problem(models.TextChoices):
    BAD_ADDRESS = "bad_address", _("The address or a secret holds characters that cannot be sent.")
    UNKNOWN_HOST = "unknown_host", _("Its host name could not be resolved.")
    PRIVATE_ADDRESS = (
        "private_address",
        _("It is a private address. The operator can allow it by naming its host in MURAM_PRIVATE_HOSTS."),
    )
    NO_CONNECTION = "no_connection", _("Could not connect.")
    BAD_TLS = "bad_tls", _("Its TLS certificate or handshake was not accepted.")
    TOO_SLOW = "too_slow", _("It did not answer in time.")
    BROKEN_OFF = "broken_off", _("The connection broke before an answer came.")
    TOO_LARGE = "too_large", _("Its answer was too large.")
    REDIRECTED = "redirected", _("It redirects elsewhere, and redirects are not followed. Give the final address.")
    PLAIN_HTTP = "plain_http", _("The address is plain HTTP, which would expose the password. Use https://.")
    NOT_UNDERSTOOD = "not_understood", _("What answered is not the platform's API. Check the address.")
    SERVER_ERROR = "server_error", _("The platform reported an error of its own.")
    THROTTLED = "throttled", _("The platform asked Muram to slow down.")
    QUOTA_SPENT = "quota_spent", _("Today's quota is spent. It returns at midnight, Pacific time.")
    WRONG_PASSWORD = "wrong_password", _("The user name or the application password is wrong.")
    NO_APPLICATION_PASSWORDS = (
        "no_app_passwords",
        _("This WordPress takes no application passwords. It needs HTTPS, and no plugin that turns them off."),
    )
    LOW_ROLE = "low_role", _("This account's role is too low to moderate comments.")
    NO_PERMISSION = "no_permission", _("The token lacks a permission that Muram needs.")
    DEAD_TOKEN = "dead_token", _("The token is wrong, has expired or was revoked. Connect again.")
    WRONG_CLIENT = "wrong_client", _("The app's id or secret is wrong.")
    API_OFF = "api_off", _("The YouTube Data API is not enabled in your Google project.")
    SECRET_NEEDED = "secret_needed", _("Enter the password, token or secret again.")
    NOT_SIGNED_IN = "not_signed_in", _("The channel's owner has not yet signed in with Google.")
    NO_ACCOUNT = "no_account", _("This sign-in has no channel, Page or account of the kind needed.")
    OTHER_ACCOUNT = "other_account", _("That is another account than the one connected. Give it a site of its own.")
    UNREADABLE_SECRET = "unreadable_secret", _("Muram's secret key has changed. Enter the secrets again.")
    REFUSED = "refused", _("The platform refused the request.")
    SAVING_QUOTA = "saving_quota", _("It waits for the next batch, so that the day's quota lasts.")
    CANNOT_UNDO = "cannot_undo", _("The platform cannot undo a rejection.")
    CANNOT_HOLD = "cannot_hold", _("The platform cannot hold a published comment. Approve it or reject it.")
    OWN_COMMENT = "own_comment", _("The platform does not hide the account's own comments.")
    HIDDEN_THERE = "hidden_there", _("It was hidden on the platform, and only a person's decision changes that.")
    FAULT = "fault", _("Muram met an unexpected error. The server's log has the cause.")


class PlatformError(Exception):
    """`detail` is the platform's own code, never its message, which may quote a secret or a comment."""

    def __init__(self, problem: Problem, detail: object = "", wait: timedelta | None = None) -> None:
        self.problem, self.wait = problem, wait
        self.detail = "".join(filter(str.isprintable, str(detail)[:60]))
        super().__init__(problem.value)

    def __str__(self) -> str:
        return describe_problem(self.problem, self.detail)


class FailingRead(NamedTuple):
    """A feed, or the looking up of comments, that fails by itself. The times are Unix times."""

    failures: int
    since: float
    again_at: float
    problem: str
    problem_detail: str

    @property
    def problem_text(self) -> str:
        return describe_problem(self.problem, self.problem_detail)


def describe_problem(problem: str, detail: str = "") -> str:
    label = Problem(problem).label
    return f"{label} ({detail})" if detail else str(label)
