"""The Changes page speaks the reader's language, whatever was changed."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone, translation

from annotation.guidelines import set_guidelines
from classifiers.plans import set_plan
from common.accounts.models import Change
from common.accounts.people import LOGGED
from moderation.complaints.deadlines import INDIA, set_rules
from moderation.complaints.evidence import export_evidence
from moderation.complaints.holds import place_hold
from moderation.models.sites import CategoryRule, Thresholds
from moderation.policy.changes import change_site, set_category_rules, set_thresholds
from moderation.policy.sites import issue_key, set_standing
from moderation.policy.story_holds import hold_story
from moderation.privacy.retention import set_retention
from moderation.team.change_wording import FIELDS, in_words
from moderation.team.changes import described
from muram.connectors.platforms import PLATFORMS
from muram.connectors.platforms.fields import SecretField
from tests.corpus import HARMLESS
from tests.doing import arrive, signed_in


@pytest.fixture
def changed(site, admin):
    comment, later = arrive(site, HARMLESS), timezone.now() + timedelta(days=3)
    change_site(site=site, by=admin, audit_share=0.055, languages=["ta"], helpline="104", hold_words="casino")
    set_thresholds(site=site, language="ml", thresholds=Thresholds(0.55, 0.9), by=admin)
    set_category_rules(site=site, rules={"personal_data": CategoryRule(False, 0.7, 0.9)}, by=admin)
    set_rules(site=site, by=admin, hours=INDIA, form_is_on=True)
    issue_key(site=site, scopes=["labels"], by=admin)
    set_standing(site=site, author="ravi", standing="banned", by=admin, reason="abuse", until=later)
    hold_story(site=site, thread="vote", hours=2, by=admin)
    place_hold(comment=comment, until=later, reason="case 1", by=admin)
    export_evidence(comment=comment, by=admin)
    set_retention(days=30, erases_labelled=True, by=admin)
    set_guidelines(guidelines="Be fair.", second_opinion_share=0.5, by=admin)
    set_plan(language="ta", model_name="adapted", every_days=7, after_labels=100, by=admin)


@pytest.mark.parametrize("language", ["ta", "ml"])
def test_no_field_is_named_in_english(changed, language):
    with translation.override(language):
        titles = {title for line in described(Change.objects.all()) for title, _, _ in line.values}

    assert len(titles) > 20
    assert [title for title in titles if re.search("[a-z]", title)] == []


def test_values_are_as_their_pages_give_them(changed, admin):
    page = re.sub("<.*?>", "", signed_in(admin).get("/changes/").text)

    assert "Random audit: 2% → 5.5%" in page
    assert "Malayalam · Review from: 50% → 55%" in page
    assert "Appeal · Hours to resolve: 24 → 168" in page
    assert "Standing: Banned" in page
    assert re.search(r"Legal hold until: \d+\s\w+\s20\d\d, ", page)


def test_every_setting_of_a_person_or_a_connection_has_a_title():
    forms = [platform.form.base_fields for platform in PLATFORMS.values()]
    options = {name for fields in forms for name, field in fields.items() if not isinstance(field, SecretField)}

    assert {*options, *LOGGED} - FIELDS.keys() == {"site_ids"}


def test_a_field_that_no_page_has_now_is_shown_as_it_was_stored():
    assert in_words("old_setting", [1, True]) == ("old setting", "1, Yes")
