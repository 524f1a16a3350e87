"""PostgreSQL refuses changes of schema that SQLite allows after a change of data, so these run there too."""

import json
import subprocess
import sys

from tests.connectors.test_upgrade import AS_IN_0_2_0, READ
from tests.install import Install
from tests.moderation.complaints.test_migration import UPGRADE


def without_migrating_first(install, code):
    install.home.mkdir(parents=True)
    environment = install.environment | {"DJANGO_SETTINGS_MODULE": "muram.settings"}
    command = [sys.executable, "-c", f"import django; django.setup()\n{code}"]
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout


def test_reports_and_appeals_become_the_same_complaints_as_on_sqlite(tmp_path, postgres):
    installs = Install(tmp_path / "a", DATABASE_URL=postgres.new_database()), Install(tmp_path / "b")
    here, on_sqlite = (json.loads(without_migrating_first(one, UPGRADE)) for one in installs)
    assert here == on_sqlite and len(here) == 4


def test_a_webhook_keeps_its_secret_and_its_backlog(tmp_path, postgres):
    install = Install(tmp_path, DATABASE_URL=postgres.new_database())
    without_migrating_first(install, AS_IN_0_2_0)
    assert json.loads(install.python(READ))[1:4] == ["whsec_c2VjcmV0", "comment.status_changed", 2]
