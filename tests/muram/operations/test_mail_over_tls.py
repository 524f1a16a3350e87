"""From MURAM_SMTP_URL to a real SMTP server on loopback, which asks for TLS and a password."""

import ssl
from contextlib import ExitStack
from urllib.parse import quote

import environ
import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from common.mail.models import Undelivered
from common.mail.smtp import send_mail
from tests.mailing import Mailbox, text_of
from tests.services import free_port, write_certificate

PASSWORD = "p@ss/word+1"
SCHEMES = ("smtp+tls", "smtp+ssl")


@pytest.fixture
def mail_server(settings, tmp_path, monkeypatch):
    def start(scheme, *, password=PASSWORD, name="IP:127.0.0.1", trusted=True, offers_tls=True):
        def check(server, session, envelope, mechanism, given):
            box.passwords.append(given.password.decode())
            return AuthResult(success=given.password.decode() == PASSWORD, handled=False)

        box, port, tls = Mailbox(), free_port(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        box.passwords = []
        write_certificate(tmp_path, name)
        tls.load_cert_chain(tmp_path / "fullchain.pem", tmp_path / "privkey.pem")
        if trusted:
            monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "fullchain.pem"))
        options = {"tls_context" if scheme == "smtp+tls" else "ssl_context": tls} if offers_tls else {}
        options |= {"authenticator": check, "auth_require_tls": False, "server_hostname": "localhost"}
        server = Controller(box, hostname="127.0.0.1", port=port, ready_timeout=30, **options)
        server.start()
        stack.callback(server.stop)
        url = f"{scheme}://muram:{quote(password, safe='')}@127.0.0.1:{port}"
        for setting, value in {**environ.Env.email_url_config(url), "MAIL_IS_SET_UP": True}.items():
            setattr(settings, setting, value)
        return box

    with ExitStack() as stack:
        yield start


def send():
    send_mail(to="ed@news.example", subject="Muram", lines=["வணக்கம்"])


@pytest.mark.parametrize("scheme", SCHEMES)
def test_it_signs_in_and_sends(mail_server, scheme):
    box = mail_server(scheme)
    send()
    assert (box.passwords, text_of(*box.received).strip()) == ([PASSWORD], "வணக்கம்")


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("flaw", [{"trusted": False}, {"name": "DNS:mail.example"}, {"offers_tls": False}], ids=str)
def test_a_server_that_cannot_prove_its_name_gets_no_password_and_no_mail(mail_server, scheme, flaw):
    box = mail_server(scheme, **flaw)
    with pytest.raises(Undelivered, match="TLS"):
        send()
    assert (box.passwords, box.received) == ([], [])


def test_a_wrong_password_is_named(mail_server):
    mail_server("smtp+tls", password="wrong")
    with pytest.raises(Undelivered, match="refused the name or password"):
        send()
