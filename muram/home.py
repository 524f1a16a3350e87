"""The data folder: database, secret, models, uploads and the embedded broker."""

import os
import secrets
from pathlib import Path

from platformdirs import user_data_path


def home_folder() -> Path:
    return Path(os.environ.get("MURAM_HOME") or user_data_path("muram")).expanduser().resolve()


def create_home() -> None:
    home = home_folder()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if (home / "secret").exists():
        return
    draft = home / f"secret-{secrets.token_hex(4)}"
    draft.write_text(secrets.token_urlsafe(50))
    try:
        # A link appears whole, and fails if another process got there first.
        (home / "secret").hardlink_to(draft)
    except FileExistsError:
        pass
    finally:
        draft.unlink()


def stored_secret() -> str:
    path = home_folder() / "secret"
    return path.read_text().strip() if path.exists() else ""
