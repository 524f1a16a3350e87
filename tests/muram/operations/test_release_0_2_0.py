"""What version 0.2.0 itself wrote, as a data folder and as a backup, opens whole."""

import json
import shutil
import tarfile

import pytest

from tests.corpus import ABUSIVE, HARMLESS
from tests.fixtures.make_release_0_2_0 import ARCHIVE
from tests.install import PASSWORD

# Runs inside the upgraded install, through its pages and its API, and prints what it finds.
VISIT = f"""
import json
from django.test import Client
from annotation.withdrawing import withdraw_import
from classifiers.models import Example
from common.imports.models import Import
from moderation.models import Site
from tests.doing import Api

def labels():
    return dict(Example.objects.exclude(digest=None).values_list("text", "label"))

news, blog = Api("muram_" + "0" * 48), Api("muram_" + "1" * 48)
page = Client(HTTP_HOST="localhost")
news.client.defaults["HTTP_HOST"] = blog.client.defaults["HTTP_HOST"] = "localhost"
page.post("/login/", {{"username": "admin", "password": {PASSWORD!r}}})
probes = json.load(open("scores.json"))
found = {{
    "comments": {{id: news.comment(id) for id in ("decided", "waiting", "erased")}},
    "pages": [page.get(f"/{{path}}/").status_code for path in ("data", "models", "models/en", "models/runs/1")],
    "thresholds": Site.objects.get(name="News").thresholds,
    "answers": [news.send(str(at), one["text"], language=one["language"]) for at, one in enumerate(probes)],
    "labels": labels(),
}}
news.delete("authors/ravi/")
withdraw_import(job=Import.objects.earliest("pk"))
print(json.dumps(found | {{"labels_left": labels(), "blog": blog.comment("shared")}}))
"""
FROM_RAVI = ("indha seithi ellarukkum theriyanum nanba", "unga katturai padichen romba pidichathu", ABUSIVE)
SHARED, PASTED = "paattu ellam arumai nandri", "ottiya vari ondru"
# The review and reject thresholds that were set, on each model's own scale.
THRESHOLDS = {"ta": (0.3, 0.9), "en": (0.6, 2)}


@pytest.mark.parametrize(
    ("kind", "database"),
    [
        ("folder", "sqlite"),
        pytest.param("backup", "sqlite", marks=pytest.mark.slow),
        pytest.param("backup", "postgres", marks=pytest.mark.slow),
    ],
)
def test_all_of_it_is_found_and_each_label_knows_its_source(kind, database, new_install):
    install = new_install(database, MURAM_SECRET_KEY="only-for-tests")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(install.folder, filter="data")
    if kind == "backup":
        shutil.rmtree(install.home)
        install.run("restore", "backup.zip")
    found = json.loads(install.python(VISIT))

    assert {id: (one["text"], one["status"]) for id, one in found["comments"].items()} == {
        "decided": (ABUSIVE, "rejected"),
        "waiting": (f"{ABUSIVE} naaye", "pending"),
        "erased": ("", "rejected"),
    }
    assert found["pages"] == [200] * 4
    assert set(found["thresholds"]) == {"ta", "ml", "en"}
    for then, now in zip(json.loads((install.folder / "scores.json").read_text()), found["answers"], strict=True):
        review, reject = THRESHOLDS[then["language"]]
        status = "rejected" if then["score"] >= reject else "pending" if then["score"] >= review else "approved"
        assert (now["model"], now["prediction"] == "offensive", now["status"]) == (
            then["model"],
            then["flagged"],
            status,
        )

    labels = found["labels"]
    assert len(labels) == 90 + 72 + 6
    assert [labels[text] for text in (*FROM_RAVI, SHARED, HARMLESS, PASTED)] == [
        *("not_offensive", "not_offensive", "offensive"),
        *("offensive", "not_offensive", ""),
    ]
    others = {text: label for text, label in labels.items() if text not in FROM_RAVI}
    assert found["labels_left"] == others | {SHARED: "not_offensive"}
    assert found["blog"]["text"] == SHARED
