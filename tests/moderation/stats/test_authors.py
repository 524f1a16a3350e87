from datetime import timedelta

import pytest

from moderation.models import AuthorRule
from tests.corpus import HARMLESS, distinct_abuse
from tests.doing import arrive, signed_in

pytestmark = pytest.mark.usefixtures("clock")


def found(person, query=""):
    return [row[0][1:] for row in signed_in(person).get("/authors/", {"q": query}).context["rows"]]


def test_authors_are_found_by_name_or_id(site, moderator):
    arrive(site, HARMLESS, author="reader-70", author_name="Anu Nair")
    arrive(site, HARMLESS, author="reader-7", author_name="Murugan")
    arrive(site, HARMLESS, author="reader-7", author_name="முருகன்")
    murugan, anu = ("reader-7", "முருகன்", 2), ("reader-70", "Anu Nair", 1)
    assert found(moderator, "reader-7") == [murugan, anu]
    assert found(moderator, "முருக") == found(moderator, "murugan") == [murugan]
    assert found(moderator, "NAIR") == [anu]
    assert found(moderator, "%") == found(moderator) == []


def test_of_many_similar_authors_those_who_wrote_lately_are_listed(site, moderator, monkeypatch):
    for author in ("reader-a", "reader-b", "reader-c"):
        arrive(site, HARMLESS, author=author)
    monkeypatch.setattr("moderation.store.authors.LATELY", 1)
    assert [id for id, _, _ in found(moderator, "reader")][:1] == ["reader-c"]
    assert len(found(moderator, "reader")) == 3


def test_authors_with_no_name_are_listed_by_id(site, moderator):
    for author in ("reader-c", "reader-a", "reader-b"):
        arrive(site, HARMLESS, author=author)
    assert [id for id, _, _ in found(moderator, "reader")] == ["reader-a", "reader-b", "reader-c"]


def test_a_ban_needs_a_reason_offers_to_reject_what_waits_and_ends(site, moderator, clock):
    arrive(site, *distinct_abuse(2), author="a&b")
    client, page = signed_in(moderator), f"/authors/sites/{site.pk}/?author=a%26b"
    assert "Say why" in client.post(page, {"standing": "banned", "days": 3}).text
    assert not AuthorRule.objects.exists()
    banned = client.post(page, {"standing": "banned", "days": 3, "reason": "Abuse, twice"}, follow=True)
    assert "2 comments by this banned author still wait" in banned.text and "Abuse, twice" in banned.text
    assert banned.context["form"].initial["days"] == 3
    assert found(moderator) == [("a&b", "", 2)]
    assert arrive(site, HARMLESS, author="a&b").reason == "banned"
    clock.shift(timedelta(days=3))
    assert arrive(site, HARMLESS, author="a&b").status == "approved" and found(moderator) == []


def test_an_erased_author_is_not_found(site, api, moderator):
    api.send("1", HARMLESS, author="reader-7", author_name="Anu")
    client, page = signed_in(moderator), f"/authors/sites/{site.pk}/?author=reader-7"
    for standing in ("watched", ""):
        client.post(page, {"standing": standing, "reason": "Abuse"})
    api.delete("authors/reader-7/")
    assert found(moderator, "reader-7") == found(moderator, "Anu") == []
    assert client.get(page).status_code == 404


def test_only_an_admin_is_offered_export_and_erasure(site, moderator, admin):
    arrive(site, HARMLESS, author="reader-7")
    page, link = f"/authors/sites/{site.pk}/?author=reader-7", f"/privacy/sites/{site.pk}/author/?id=reader-7"
    assert link in signed_in(admin).get(page).text and link not in signed_in(moderator).get(page).text
    assert signed_in(admin).get(link).status_code == 200
