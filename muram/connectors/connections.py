"""Connecting a site to a platform, letting the connection act, and ending it."""

import io
import secrets
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from common.accounts.changes import Subject, log_change
from common.accounts.models import User
from common.database.bulk import batched
from common.database.turns import delete_in_turns
from common.imports.files import writable
from common.ui.errors import Conflict
from moderation.models import AwaitingErasure, Comment, Site, Story
from moderation.models.sites import ID_LENGTH
from moderation.models.states import Queue
from moderation.privacy.erasure import SECONDS_IN_REQUEST, erase_comments
from moderation.store.transitions import Actor
from muram.connectors.attempts import understood
from muram.connectors.encryption import encrypt, fingerprint
from muram.connectors.models import NO_PROBLEM, Connection
from muram.connectors.platforms import PLATFORMS, platform_of
from muram.connectors.platforms.fields import SecretField
from muram.connectors.platforms.youtube import YouTube
from muram.connectors.problems import PlatformError, Problem

PLUGIN = Path(__file__).parent / "platforms" / "muram.php"
# A download that is never installed must not stop the copy that is.
PLUGINS_ACCEPTED = 5
EXPIRED_A_TURN = 5000
STORIES_A_STEP = 5000


def connect(*, site: Site, platform: str, values: dict[str, Any], by: User | None = None) -> Connection:
    """Saves the form's values once the platform has accepted them. An empty secret keeps the stored one."""
    connection = site.connections.filter(platform=platform).first() or Connection(site=site, platform=platform)
    fields = PLATFORMS[platform].form.base_fields
    hidden = {name for name, field in fields.items() if isinstance(field, SecretField)}
    kept = connection.secrets
    if any(values.get(name) != connection.options.get(name) for name in ("url", "client_id")):
        # A secret goes only to the address, or with the client, that it was given for.
        kept = {name: value for name, value in kept.items() if name == "plugin_secrets"}
    connection.options |= {name: value for name, value in values.items() if name not in hidden}
    connection.encrypted_secrets = encrypt(kept | {name: values[name] for name in hidden if values.get(name)})
    if any(fields[name].required and not connection.secrets.get(name) for name in hidden):
        raise PlatformError(Problem.SECRET_NEEDED)
    return _test_and_save(connection, by, may_sign_in_later=platform == YouTube.name)


def sign_in(*, connection: Connection, code: str, by: User | None = None) -> Connection:
    """Finishes connecting a YouTube channel, with the code that Google sent back."""
    with understood():
        token = YouTube(connection).redeem(code, sign_in_return_address())
    connection.encrypted_secrets = encrypt(connection.secrets | {"refresh_token": token})
    return _test_and_save(connection, by)


def try_again(*, connection: Connection, by: User | None = None) -> None:
    _test_and_save(connection, by)


def set_acting(*, connection: Connection, acts: bool, by: User | None = None) -> None:
    with _logged(connection, by):
        Connection.objects.filter(pk=connection.pk).update(acts=acts)


def disconnect(*, connection: Connection, by: User | None = None) -> None:
    """Comments stay as they are there. Here they stay too, unless the platform's terms forbid keeping them."""
    platform = platform_of(connection)
    # Stops the reading first, so that nothing comes in behind the erasure.
    Connection.objects.filter(pk=connection.pk).update(account="", acts=False)
    if platform.keeps_for:
        comments = Comment.objects.filter(platform_link__connection=connection)
        stories = connection.site.stories.filter(Exists(comments.filter(thread=OuterRef("thread"))))
        # Finding them can take seconds, so it is done before the write lock is taken.
        for ids in batched(list(stories.values_list("pk", flat=True)), STORIES_A_STEP):
            Story.objects.filter(pk__in=ids).delete()
        erase_comments(comments=comments, actor=Actor(by), seconds=SECONDS_IN_REQUEST)
    with suppress(PlatformError):
        platform.sign_out()
    delete_in_turns(connection.links.all())
    with _logged(connection, by):
        connection.delete()


def erase_expired() -> None:
    """What a platform's terms allow to be kept only while it is read again."""
    for connection in Connection.objects.all():
        platform = PLATFORMS[connection.platform]
        if platform.keeps_for:
            stale = connection.links.filter(seen_at__lt=timezone.now() - platform.keeps_for)
            # Under a legal hold, an erasure has been asked for and waits.
            stale = stale.exclude(comment__in=AwaitingErasure.objects.values("comment"))
            ids = list(stale.exclude(comment__queue=Queue.ERASED).values_list("comment", flat=True)[:EXPIRED_A_TURN])
            if ids:
                expired, site = Comment.objects.filter(pk__in=ids), connection.site
                erase_comments(comments=expired, actor=Actor(platform=platform.title))
                kept = site.comments.filter(thread=OuterRef("thread")).exclude(queue=Queue.ERASED)
                site.stories.filter(thread__in=expired.values("thread")).exclude(Exists(kept)).delete()


@transaction.atomic
def issue_plugin(*, connection: Connection) -> bytes:
    """WordPress's plugin as a zip file, with this connection's address and a new secret in it."""
    connection = Connection.objects.select_for_update().get(pk=connection.pk)
    secret, known = secrets.token_hex(32), connection.secrets
    known["plugin_secrets"] = [secret, *known.get("plugin_secrets", [])][:PLUGINS_ACCEPTED]
    connection.encrypted_secrets = encrypt(known)
    connection.save(update_fields=["encrypted_secrets"])
    address = callback_address(connection).replace("\\", "%5C").replace("'", "%27")
    source = PLUGIN.read_text().replace("{{ address }}", address).replace("{{ secret }}", secret)
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("muram/muram.php", source)
    return content.getvalue()


def callback_address(connection: Connection) -> str:
    return settings.MURAM_URL + reverse("connection-callback", args=[connection.key])


def sign_in_return_address() -> str:
    return settings.MURAM_URL + reverse("google-return")


def _test_and_save(connection: Connection, by: User | None, *, may_sign_in_later: bool = False) -> Connection:
    connection.problem = connection.problem_detail = ""
    try:
        with understood():
            account = platform_of(connection).test()
    except PlatformError as error:
        if not (may_sign_in_later and error.problem in (Problem.NOT_SIGNED_IN, Problem.DEAD_TOKEN)):
            raise
        connection.problem = error.problem
    else:
        # Ids of another account's comments would be taken for edits and deletions of this one's.
        if connection.account not in ("", account.id[:ID_LENGTH]):
            raise PlatformError(Problem.OTHER_ACCOUNT)
        connection.account, connection.account_name = account.id[:ID_LENGTH], writable(account.name[:ID_LENGTH])
        connection.options = account.first_options | connection.options
    if connection.pk is None:
        try:
            with _logged(connection, by):
                connection.save()
        except IntegrityError:
            raise Conflict(_("This site is already connected there.")) from None
        return connection
    now = timezone.now()
    changed = {name: getattr(connection, name) for name in ("options", "encrypted_secrets", "account", "account_name")}
    fresh = {"failing_since": None, "paused_until": now, **NO_PROBLEM, "problem": connection.problem}
    with _logged(connection, by):
        Connection.objects.filter(pk=connection.pk).update(**changed, **fresh)
        connection.links.filter(due_at__gt=now).update(due_at=now)
    return connection


@contextmanager
def _logged(connection: Connection, by: User | None) -> Iterator[None]:
    def settings_now() -> dict[str, Any] | None:
        found = Connection.objects.filter(site=connection.site_id, platform=connection.platform).first()
        if found is None:
            return None
        asked = PLATFORMS[found.platform].form.base_fields
        options = {name: value for name, value in found.options.items() if name in asked}
        return {**options, "account": found.account_name, "acts": found.acts, "secrets": fingerprint(found.secrets)}

    with transaction.atomic():
        before = settings_now()
        yield
        name, after = PLATFORMS[connection.platform].title, settings_now()
        log_change(subject=Subject.CONNECTION, name=name, before=before, after=after, by=by, site_id=connection.site_id)
