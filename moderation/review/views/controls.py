"""The controls that static/cards.js copies into each card, and the list of keys."""

from functools import cache

from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from classifiers.labels import Category
from common.accounts.models import User
from common.ui.languages import LANGUAGE_TITLES

# 1, 2 and 3 reject at once, so the categories have the other digits.
CATEGORY_KEYS = "4567890"


def controls_for(person: User, *, one_at_a_time: bool = False) -> SafeString:
    return _drawn(get_language(), one_at_a_time, person.blur_words)


@cache
def _drawn(language: str, one_at_a_time: bool, blurs: bool) -> SafeString:
    context = {
        "category_keys": [(*category, key) for category, key in zip(Category.choices, CATEGORY_KEYS, strict=True)],
        "languages": LANGUAGE_TITLES,
        "one_at_a_time": one_at_a_time,
        "blurs": blurs,
    }
    return render_to_string("desk/controls.html", context)
