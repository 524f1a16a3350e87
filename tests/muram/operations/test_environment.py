import re

import pytest

from muram.environment import environment_problem
from tests.install import ROOT


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("MURAM_URL", "https://muram.example.org/", "muram.example.org"),
        ("MURAM_URL", "http://[::1]:8000", "https://example.org/muram"),
        ("DATABASE_URL", "postgres:///muram", "mysql://muram:hidden@db/muram"),
        ("DATABASE_URL", "postgresql://muram:hidden%2Fword@db/muram", "postgres://muram:hidden/word@db/muram"),
        ("REDIS_URL", "rediss://:hidden@redis:6380/1", "redis:6379"),
        ("MURAM_SMTP_URL", "smtp+ssl://muram:hidden@mail:465", "tls://muram:hidden@mail:587"),
        ("MURAM_TIME_ZONE", "Asia/Colombo", "India"),
        ("WEB_CONCURRENCY", "4", "0"),
    ],
)
def test_a_mistaken_setting_is_named_without_its_password(name, right, wrong, monkeypatch):
    monkeypatch.setenv(name, right)
    assert environment_problem() == ""
    monkeypatch.setenv(name, wrong)
    assert environment_problem().startswith(name) and "hidden" not in environment_problem()


def test_the_command_says_so_before_it_creates_anything(new_install):
    install = new_install(MURAM_URL="muram.example.org")
    assert install.run("addsite", "News", check=False).stderr.startswith("MURAM_URL must look like")
    assert not install.home.exists()


def test_the_guide_lists_every_setting():
    read = re.findall(r'env\.\w+\("(\w+)"', (ROOT / "muram/settings.py").read_text())
    guide = (ROOT / "docs/deployment.md").read_text()
    assert len(read) > 5 and [name for name in read if f"| `{name}` |" not in guide] == []
