from importlib import import_module

import pytest
from django.apps import apps

from classifiers.ml.scale import to_scale
from classifiers.versions import load_version, promote
from moderation.models import Comment, Site
from muram.learning.rescoring import rescore_waiting_comments
from tests.corpus import ABUSIVE, ABUSIVE_MALAYALAM, labelled_comments
from tests.doing import add_labels, arrive, assert_counts_match_comments, fresh, train

convert = import_module("moderation.migrations.0008_one_scale").convert


def test_thresholds_and_scores_keep_their_strictness(site):
    old = {
        "ta": {"review": None, "reject": 0.9, "confirmed_for": "ta-starter-c1d22a1d"},
        "ml": {"review": 0.3, "reject": 0.6, "confirmed_for": "ml-1-adapted"},
        "en": {"review": 0.0, "reject": 1.0, "confirmed_for": "en-starter-c1d22a1d"},
    }
    raw = (0.0, 0.2, 0.29, 0.31, 1.0)
    for score in raw:
        Comment.objects.filter(pk=arrive(site, ABUSIVE_MALAYALAM).pk).update(score=score, categories=None)
    Site.objects.update(thresholds=old)
    convert(apps, None)

    assert fresh(site).thresholds_for("ta") == pytest.approx((0.5, to_scale(0.9, 0.48)))
    assert site.thresholds_for("en") == (0, 1)
    review, reject = site.thresholds_for("ml")
    scores = list(Comment.objects.order_by("pk").values_list("score", flat=True))
    assert scores == pytest.approx(to_scale(raw, 0.2), abs=1e-4)
    assert ([score >= review for score in scores], reject) == ([False, False, False, True, True], None)
    rescore_waiting_comments()
    assert all(one.flags for one in Comment.objects.all())
    assert_counts_match_comments()


def test_a_promoted_models_own_threshold_is_the_one_that_counts(site, admin):
    add_labels(labelled_comments(60))
    version = train().version
    promote(version=version, by=admin)
    comment, own = arrive(site, ABUSIVE), load_version(version).threshold
    Comment.objects.update(score=own, categories=None)
    Site.objects.update(thresholds={"ta": {"review": own, "reject": 0.95, "confirmed_for": version.name}})
    convert(apps, None)
    assert fresh(site).thresholds_for("ta") == pytest.approx((0.5, to_scale(0.95, own)))
    assert fresh(comment).score == 0.5
