"""Secrets at rest, under a key made from Muram's secret key. A backup carries that key, so they survive a restore."""

import base64
import json
import os
from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.apps import apps
from django.conf import settings
from django.utils.crypto import salted_hmac

from muram.home import stored_secret


def encrypt(value: dict[str, Any]) -> str:
    return _keys()[0].encrypt(json.dumps(value).encode()).decode()


def decrypt(token: str) -> dict[str, Any]:
    """Empty if no key that Muram has opens it."""
    try:
        return json.loads(MultiFernet(_keys()).decrypt(token))
    except InvalidToken:
        return {}


def encrypt_secrets_again() -> None:
    """After a restore under another MURAM_SECRET_KEY, so that the next backup carries the key that opens them.

    It reaches every field whose name begins with `encrypted_`.
    """
    for model in apps.get_models():
        rows = model._default_manager
        for name in (field.name for field in model._meta.fields if field.name.startswith("encrypted_")):
            for old in rows.values_list(name, flat=True):
                if (new := _under_current_key(old)) != old:
                    rows.filter(**{name: old}).update(**{name: new})


def fingerprint(value: dict[str, Any]) -> str:
    """Shows in the log of changes that secrets changed, and tells nothing of them."""
    return salted_hmac("muram.connectors.fingerprint", json.dumps(value, sort_keys=True)).hexdigest()[:8]


def _under_current_key(token: str) -> str:
    """The same token, unless only an earlier key opens it."""
    try:
        _keys()[0].decrypt(token)
    except InvalidToken:
        return encrypt(value) if (value := decrypt(token)) else token
    return token


def _keys() -> list[Fernet]:
    # A restore replaces the stored secret under a running process, and MURAM_SECRET_KEY may differ from it.
    known = [os.environ.get("MURAM_SECRET_KEY", ""), stored_secret(), settings.SECRET_KEY]
    # As the stored one is trimmed when read, and may have come from the setting.
    secrets = [secret.strip() for secret in known if secret]
    digests = (salted_hmac("muram.connectors", "secrets", secret, algorithm="sha256").digest() for secret in secrets)
    return [Fernet(base64.urlsafe_b64encode(digest)) for digest in digests]
