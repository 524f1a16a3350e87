import re

import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from classifiers.models import Example
from classifiers.search_terms import search_terms, searched
from common.database.paging import page_after
from moderation.models import Comment
from moderation.scoring import forms_of
from moderation.store import search
from tests.doing import add_labels, arrive

FOUND = {
    "படம்": ["இந்த படத்தை பாருங்க", "padathula music", "படங்கள் அருமை", "#TamilPadam", "പടത്തിന്റെ കഥ"],
    "സിനിമ": ["ഈ സിനിമയിൽ ഒന്നുമില്ല", "മലയാളസിനിമകൾ", "sinimayil"],
    "idiot": ["you idiots", "IDIOT!", "stupididiot"],
    "vijay": ["#ThalapathyVijay", "விஜய்க்கு வாழ்த்து", "தளபதிவிஜய்", "hi @vijay_fan"],
    "நாடு": ["நம் நாட்டில்", "நாடுகள்"],
    "நாய்": ["போடா நாயே", "நாய்கள்"],
    "9876543210": ["call +919876543210", "call 98765 43210 now", "098765-43210", "௯௮௭௬௫௪௩௨௧௦"],
    "+91 98765 43210": ["call 9876543210"],
    '"semma padam"': ["idhu semma padam bro", "செம்ம படம்!"],
    "“semma padam” bro": ["bro idhu semma padam"],
    "win.example": ["see https://win.example/x"],
    "p*": ["oru padam"],
}
MISSED = {
    "படம்": ["படையப்பா", "paattu"],
    "நாய்": ["நாயகன்", "chennai"],
    "da": ["dai", "poda"],
    "2019": ["20190", "20 19"],
    "9876543210": ["9876543211", "98765 and 43210"],
    '"semma padam"': ["padam semma", "semma mokka padam"],
    '"idiot"': ["idiots"],
    "semma padam": ["semma paattu"],
}


def found(query):
    quick, read = (
        list(search.matching(Comment.objects.all(), query, few=few).order_by(search.NEWEST_FIRST))
        for few in (False, True)
    )
    assert quick == read
    return [comment.text for comment in reversed(quick)]


@pytest.mark.parametrize("query", FOUND | MISSED)
def test_a_search_finds_these_and_not_those(site, query):
    arrive(site, *FOUND.get(query, []), *MISSED.get(query, []), "vera onnum illa")
    assert found(query) == FOUND.get(query, [])


@pytest.mark.parametrize("query", sorted(set(FOUND | MISSED) - {"vijay"}))
def test_examples_are_searched_alike(db, query):
    add_labels([(text, "offensive") for text in (*FOUND.get(query, []), *MISSED.get(query, []), "vera onnum illa")])
    assert sorted(one.text for one in searched(Example.objects.all(), query)) == sorted(FOUND.get(query, []))


def test_authors_and_ids_are_found_beside_the_words(api):
    api.send("c-17", "first", author="reader-7", author_name="Anu Nair")
    api.send("c-18", "anu nair is right", author="reader-70", author_name="@murugan")
    assert found("reader-7") == found(" c-17 ") == ["first"]
    assert found("anu nair") == ["first", "anu nair is right"]
    assert found("Murugan") == ["anu nair is right"]


def test_postgresql_reads_back_for_a_common_word_and_looks_a_rare_one_up(site, monkeypatch):
    arrive(site, "semma padam", "mokka", *(f"padathula {n}" for n in range(8)))
    # Ids do not start again with each test, so all are sampled.
    size = Comment.newest_id()
    for name, value in {"SAMPLED_FROM": size, "SAMPLE_SIZE": size, "COMMON_SHARE": 5 / size}.items():
        monkeypatch.setattr(search, name, value)
    assert len(found("படம்")) == 9 and found("mokka") == ["mokka"]
    common, rare = ("trigrams_of" in str(search.matching(Comment.objects.all(), q).query) for q in ("படம்", "mokka"))
    assert (common, rare) == (False, connection.vendor == "postgresql")


@pytest.mark.parametrize("author", ["padam", "someone"])
def test_results_come_in_pages_newest_first(site, author):
    comments = arrive(site, *(f"padam {n}" for n in range(5)), author=author)
    results = search.matching(Comment.objects.all(), "padam").order_by(search.NEWEST_FIRST)
    first = page_after(results, None, 3)
    assert first.rows + page_after(results, first.next_after, 3).rows == comments[::-1]


@pytest.mark.django_db(transaction=True)
def test_the_index_keeps_nothing_of_an_erased_comment(api):
    def stored():
        if connection.vendor == "postgresql":
            return "".join(found("🦀")).encode()
        with connection.cursor() as cursor:
            return b"".join(block for (block,) in cursor.execute(f"SELECT block FROM {search.INDEX}_data"))

    api.send("1", "vera onnum illa")
    api.send("2", "nalla 🦀")
    assert "🦀".encode() in stored()
    api.delete("comments/2/")
    search.forget_removed_words()
    search.tidy_index()
    assert "🦀".encode() not in stored()


WORDS = st.text("apdmu987 படம்ாപട്🔥.@#*\"'()+-\\|$^", max_size=14)


@given(WORDS, WORDS, WORDS)
def test_the_index_names_every_comment_that_a_pattern_matches(before, query, after):
    (forms,) = forms_of([f"{before} {query}{after}"])
    for term in search_terms(query):
        if re.search(term.pattern, forms.search_words):
            assert all(any(one in f" {forms.search_words} " for one in choice) for choice in term.holds)
