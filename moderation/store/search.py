"""Search over the folded form, which finds a word in either script.

An index of every three letters (FTS5 on SQLite, GIN on PostgreSQL) names the comments that may match, so that a word is
found inside another too. The terms' patterns then say which of them do.
"""

from collections.abc import Iterable
from itertools import chain, repeat
from typing import Any

from django.db import connection, transaction
from django.db.models import BooleanField, F, Func, Lookup, Q, QuerySet, Value
from django.utils.translation import gettext_lazy as _

from classifiers.search_terms import Term, search_terms
from common.database.bulk import update_rows
from common.database.turns import in_turns
from common.models import Bookmark
from moderation.models import Comment, CommentIndex, Site
from moderation.scoring import forms_of

INDEX = CommentIndex._meta.db_table
NEWEST_FIRST = "-search_position"
HINT = _("Words in either script, a “phrase”, a phone number, an author or a comment's id")
PAGES_PER_MERGE = 500
# More would narrow the comments no further, and only slow the index.
MOST_TRIGRAMS = 12
SAMPLED_FROM, SAMPLE_SIZE, COMMON_SHARE = 50_000, 500, 0.01


class Match(Lookup):
    lookup_name = "match"

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        column, _ = self.process_lhs(compiler, connection)
        return f"{column} MATCH %s", [self.rhs]


CommentIndex._meta.get_field("words").register_lookup(Match)


class HasTrigrams(Func):
    template = "trigrams_of(%(expressions)s::tsquery"
    arg_joiner = ") @@ "
    output_field = BooleanField()


def matching(comments: QuerySet[Comment], query: str, *, few: bool = False) -> QuerySet[Comment]:
    """Comments that hold every term of the query, or whose id or author it is. Order them by NEWEST_FIRST.

    Where the comments are `few`, reading them is quicker than going through a common word's every match.
    """
    terms, named = search_terms(query), _named_by(query.strip())
    in_text = Q(*(Q(search_words__regex=term.pattern) for term in terms)) if terms else Q(pk__in=[])
    by_id = comments.alias(search_position=F("pk"))
    wanted = "" if few else _index_query(terms)
    on_sqlite, has_trigrams = connection.vendor == "sqlite", HasTrigrams("search_words", Value(wanted))
    if not wanted or (not on_sqlite and _is_common(in_text)):
        return by_id.filter(in_text | named)
    if named:
        index: Any = CommentIndex if on_sqlite else Comment
        indexed = index.objects.filter(Q(words__match=wanted) if on_sqlite else has_trigrams)
        either = indexed.values("pk").union(Comment.objects.filter(named).values("pk"), all=True)
        return by_id.filter(in_text | named, pk__in=either)
    if not on_sqlite:
        return by_id.filter(in_text, has_trigrams)
    # Ordering by the index's own column lets SQLite stop at the end of the page.
    return comments.filter(in_text, indexed__words__match=wanted).alias(search_position=F("indexed__position"))


def add_to_index(rows: Iterable[tuple[int, str]]) -> None:
    _on_sqlite(f"INSERT INTO {INDEX} (rowid, words) VALUES (%s, ' ' || %s || ' ')", _with_words(rows))


def remove_from_index(rows: Iterable[tuple[int, str]]) -> None:
    removal = f"INSERT INTO {INDEX} ({INDEX}, rowid, words) VALUES ('delete', %s, ' ' || %s || ' ')"
    _on_sqlite(removal, _with_words(rows))


def rebuild_index() -> None:
    _on_sqlite(f"INSERT INTO {INDEX} ({INDEX}) VALUES ('delete-all')", [()])
    comments = f"SELECT id, ' ' || search_words || ' ' FROM {Comment._meta.db_table} WHERE search_words != ''"
    _on_sqlite(f"INSERT INTO {INDEX} (rowid, words) {comments}", [()])


def refold_comments() -> None:
    """After the normaliser has changed."""
    rest = Comment.objects.order_by("pk").only("text")
    while comments := list(rest[:5000]):
        for comment, forms in zip(comments, forms_of([one.text for one in comments]), strict=True):
            comment.flood_key, comment.search_words = forms.flood_key, forms.search_words
        with transaction.atomic():
            update_rows(comments, ["flood_key", "search_words"])
        rest = Comment.objects.order_by("pk").only("text").filter(pk__gt=comments[-1].pk)
    with transaction.atomic():
        rebuild_index()


def forget_removed_words() -> None:
    """FTS5 keeps a removed comment's words until its segments merge. Asks `tidy_index` to merge them."""
    Bookmark.write("index-holds-erased-words", True)


def tidy_index() -> None:
    if connection.vendor != "sqlite" or not Bookmark.read("index-holds-erased-words"):
        return
    Bookmark.write("index-holds-erased-words", False)
    # FTS5's recipe for optimising in steps: one negative merge, then positive ones until one does nothing.
    with connection.cursor() as cursor:
        for pages in in_turns(chain([-PAGES_PER_MERGE], repeat(PAGES_PER_MERGE))):
            before = connection.connection.total_changes
            cursor.execute(f"INSERT INTO {INDEX} ({INDEX}, rank) VALUES ('merge', %s)", [pages])
            if connection.connection.total_changes - before < 2:
                break


def _is_common(in_text: Q) -> bool:
    """GIN gathers every match before it gives the newest, so a common word is found sooner by reading back."""
    newest = Comment.newest_id()
    if newest < SAMPLED_FROM:
        return False
    sample = Comment.objects.filter(pk__in=range(newest, 0, -(newest // SAMPLE_SIZE)))
    return sample.filter(in_text).count() >= COMMON_SHARE * SAMPLE_SIZE


def _named_by(query: str) -> Q:
    """Empty where the query is nobody's name and no id, as most are."""
    name = query.removeprefix("@")
    names = {f"{at}{cased}" for at in ("", "@") for cased in (name, name.lower(), name.title(), name.upper())}
    sites = list(Site.objects.values_list("pk", flat=True))
    ways = (Q(author=query), Q(author_name__in=sorted(names)), Q(site__in=sites, external_id=query)) if name else ()
    return Q(*(way for way in ways if Comment.objects.filter(way).exists()), _connector=Q.OR)


def _index_query(terms: list[Term]) -> str:
    quote, both, either = ('"', " AND ", " OR ") if connection.vendor == "sqlite" else ("'", " & ", " | ")

    def all_of(trigrams: set[str]) -> list[str]:
        return [f"{quote}{trigram}{quote}" for trigram in sorted(trigrams)]

    needed = []
    for forms in (forms for term in terms for forms in term.holds):
        choices = [{form[at : at + 3] for at in range(len(form) - 2)[-MOST_TRIGRAMS:]} for form in forms]
        # A word's forms have most of their letters in common, and those are looked up once.
        shared = set.intersection(*choices)
        needed += all_of(shared)
        if shared not in choices:
            needed.append(f"({either.join(both.join(all_of(choice - shared)) for choice in choices)})")
    return both.join(needed)


def _with_words(rows: Iterable[tuple[int, str]]) -> Iterable[tuple[int, str]]:
    """A comment with no words, such as an erased one, is not in the index. Removing it would corrupt FTS5."""
    return (row for row in rows if row[1])


def _on_sqlite(sql: str, rows: Iterable[tuple[Any, ...]]) -> None:
    """PostgreSQL keeps its index by itself."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.executemany(sql, list(rows))
