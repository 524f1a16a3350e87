"""A person's sites and languages, and legal holds, bound every page here."""

from datetime import timedelta

import pytest
from django.utils import timezone

from moderation.complaints.holds import place_hold
from moderation.policy.sites import add_site, set_standing
from moderation.policy.story_holds import hold_story
from moderation.stats.stories import flooded_stories
from tests.corpus import ABUSIVE, ABUSIVE_MALAYALAM
from tests.doing import arrive, signed_in

PAGES = ("/dashboard/", "/stories/", "/authors/", "/authors/?q=er", "/log/", "/log/?q=poda", "/log/export.csv")


def everything_shown(person, *more):
    answers = [signed_in(person).get(page) for page in (*PAGES, *more)]
    assert {answer.status_code for answer in answers} == {200}
    return "".join(answer.getvalue().decode() for answer in answers)


@pytest.mark.parametrize("limit", ["site_ids", "readable_languages"])
def test_a_limited_person_sees_nothing_of_the_rest(site, moderator, admin, limit):
    other = add_site(name="Elsewhere")[0] if limit == "site_ids" else site
    arrive(site, ABUSIVE, thread="ours", author="reader")
    arrive(other, *[f"{ABUSIVE_MALAYALAM} Elsewhere"] * 30, thread="Elsewhere", author="Elsewhere", language="ml")
    if other != site:
        hold_story(site=other, thread="Elsewhere", hours=1, by=admin)
        set_standing(site=other, author="Elsewhere", standing="banned")
    assert "Elsewhere" in everything_shown(moderator) and flooded_stories(moderator)
    setattr(moderator, limit, [site.pk] if limit == "site_ids" else ["ta"])
    moderator.save()
    client = signed_in(moderator)
    assert "Elsewhere" not in everything_shown(moderator) and not flooded_stories(moderator)
    page = client.get("/dashboard/").context
    assert (page["total"]["received"], page["all_kinds"].received, page["waiting"]["waiting"]) == (1, 1, 1)
    for path in (f"/stories/sites/{other.pk}/?thread=Elsewhere", f"/authors/sites/{other.pk}/?author=Elsewhere"):
        assert client.get(path).status_code == client.post(path, {"hours": 0}).status_code == 404
    if other != site:
        assert "Elsewhere" not in everything_shown(moderator, *(f"{one}?site={other.pk}" for one in PAGES[:2]))


def test_a_comment_under_a_legal_hold_is_on_no_page(site, moderator, admin):
    kept, _ = arrive(site, f"{ABUSIVE} evidence", ABUSIVE, thread="vote", author="reader")
    page = f"/authors/sites/{site.pk}/?author=reader"
    assert "evidence" in everything_shown(moderator, page)
    place_hold(comment=kept, until=timezone.now() + timedelta(days=1), reason="Order", by=admin)
    assert "evidence" not in everything_shown(moderator, page)
    assert signed_in(moderator).get("/stories/").context["stories"][0].waiting_count == 1


def test_the_parts_of_a_list_that_are_drawn_once_follow_the_persons_sites_and_language(site, moderator):
    client, path = signed_in(moderator), "/queue/pending/list/"
    assert "Elsewhere" not in client.get(path).text
    add_site(name="Elsewhere")
    assert "Elsewhere" in client.get(path).text and 'value="padam"' in client.get(path, {"q": "padam"}).text
    moderator.site_ids = [site.pk]
    moderator.save()
    english = client.get(path).text
    assert "Elsewhere" not in english and "Story id" in english and "Not saved" in english
    client.post("/account/", {"page_language": "ta"})
    tamil = client.get(path).text
    assert "Story id" not in tamil and "Not saved" not in tamil
