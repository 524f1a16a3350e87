"""One mail, through the operator's SMTP server."""

import smtplib
import ssl
from collections.abc import Sequence

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils.translation import gettext as _

from common.mail.models import Undelivered

# A file's name, content and media type.
Attachment = tuple[str, bytes, str]


class AddressRefused(Undelivered):
    """The server works, and will not take this one."""


def send_mail(*, to: str, subject: str, lines: Sequence[str], attachments: Sequence[Attachment] = ()) -> None:
    """Raises `Undelivered`, without the server's own words, which may quote the address."""
    if not settings.MAIL_IS_SET_UP:
        raise Undelivered(_("Mail is not set up. The operator can set MURAM_SMTP_URL."))
    message = EmailMessage(
        " ".join(subject.split()),
        "\n\n".join(filter(None, lines)) + "\n",
        to=[to],
        attachments=list(attachments),
        headers={"Auto-Submitted": "auto-generated"},
    )
    try:
        message.send()
    # First, since a bad certificate is a ValueError too.
    except (ssl.SSLError, smtplib.SMTPNotSupportedError):
        raise Undelivered(
            _("The mail server does not offer the TLS or sign-in that MURAM_SMTP_URL asks for.")
        ) from None
    except (smtplib.SMTPRecipientsRefused, ValueError):
        raise AddressRefused(_("The mail server refused the address.")) from None
    except smtplib.SMTPAuthenticationError:
        raise Undelivered(_("The mail server refused the name or password in MURAM_SMTP_URL.")) from None
    except smtplib.SMTPResponseException as error:
        raise Undelivered(_("The mail server answered with error %(code)s.") % {"code": error.smtp_code}) from None
    except OSError:
        raise Undelivered(_("The mail server cannot be reached.")) from None
