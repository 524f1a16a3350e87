from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import DatabaseError

from common.ui.commands import Command as BaseCommand
from muram.backups.archive import describe
from muram.backups.restoring import restore
from muram.connectors.encryption import encrypt_secrets_again
from muram.home import stored_secret
from muram.upgrade import upgrade


class Command(BaseCommand):
    help = "Fill a new data folder and an empty database from a backup, made on either database by any release so far."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        own_secret = stored_secret() != settings.SECRET_KEY
        try:
            manifest = restore(path=file)
        except DatabaseError as error:
            raise CommandError(f"Nothing was restored. The database failed: {error}") from None
        upgrade()
        encrypt_secrets_again()
        self.stdout.write(f"Restored {describe(manifest)}, as of {manifest['created_at'][:16].replace('T', ' ')} UTC.")
        if own_secret and stored_secret() != settings.SECRET_KEY:
            self.stdout.write("MURAM_SECRET_KEY is not the backup's secret, so people must sign in again.")
