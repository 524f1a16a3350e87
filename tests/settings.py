"""Muram's own settings, on a data folder that is thrown away. MURAM_TEST_DATABASE_URL moves to PostgreSQL."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("MURAM_") and not name.startswith("MURAM_TEST_")]:
    del os.environ[name]
_home = tempfile.mkdtemp(prefix="muram-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ.update(MURAM_HOME=_home, DATABASE_URL=os.environ.get("MURAM_TEST_DATABASE_URL", ""), REDIS_URL="")

from muram.settings import *  # noqa: E402, F403
from muram.settings import DATABASES, MURAM_HOME  # noqa: E402

SECRET_KEY = "only-for-tests"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, since an in-memory database locks in other ways than the real one.
    DATABASES["default"]["TEST"] = {"NAME": MURAM_HOME / "test.sqlite3"}
