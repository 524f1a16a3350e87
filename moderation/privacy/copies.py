"""The texts of an erasure that another source still holds, and erasing those too."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from annotation.examples import erase_examples
from annotation.origins import sources_of
from classifiers.models import Example
from common.database.hashing import long_hash
from moderation.models import Comment, EarlierText, Erasure
from moderation.privacy.blanking import note_erased_texts
from moderation.privacy.erasure import erase_comments
from moderation.scoring import forms_of
from moderation.store.transitions import Actor


@dataclass
class HeldText:
    text: str = ""
    example: Example | None = None
    # Such as the names of the imports that gave the example.
    sources: list[str] = field(default_factory=list)
    # For each site's name, how many of its comments have or had the text.
    comments: Counter[str] = field(default_factory=Counter)

    @property
    def sites(self) -> list[tuple[str, int]]:
        return self.comments.most_common()


def still_held(erasure: Erasure, among: QuerySet[Comment]) -> dict[str, HeldText]:
    """By digest. Only the comments `among` are searched."""
    held: dict[str, HeldText] = defaultdict(HeldText)
    examples = list(Example.objects.filter(digest__in=erasure.texts.values("digest")))
    sources = sources_of(examples)
    for example in examples:
        held[str(example.digest)] = HeldText(example.text, example, sources[example.pk])
    digests = set(erasure.texts.values_list("digest", flat=True))
    others = among.exclude(pk__in=erasure.waiting.values("comment"))
    # By ids, so that no comment is read but those that the texts lead to.
    copies = Comment.objects.filter(flood_key__in=erasure.texts.values("flood_key"))
    current = others.filter(pk__in=copies.values("pk")).values_list("text", "site__name")
    earlier = EarlierText.objects.filter(digest__in=erasure.texts.values("digest")).exclude(text="")
    earlier = earlier.filter(comment__in=others.filter(pk__in=earlier.values("comment")))
    for text, site, count in (
        *current.annotate(count=Count("pk")),
        *earlier.values_list("text", "comment__site__name").annotate(count=Count("comment", distinct=True)),
    ):
        if (digest := long_hash(text)) in digests:
            held[digest].text = text
            held[digest].comments[site] += count
    return dict(held)


def ids_still_held(erasure: Erasure) -> list[str]:
    """The site's own ids of the erased comments whose text remains. A site learns nothing of another's comments."""
    # Narrowed here, since a filter on the site would have SQLite start from all of its comments.
    everywhere, site = still_held(erasure, Comment.objects.all()), erasure.site.name if erasure.site else None
    held = {digest for digest, one in everywhere.items() if one.example or site in one.comments}
    return sorted({id for id, digest in erasure.texts.values_list("comment__external_id", "digest") if digest in held})


def erase_copies(
    *, erasure: Erasure, digests: Collection[str], among: QuerySet[Comment], actor: Actor, seconds: float
) -> Erasure:
    """From every source: the examples with all their labels, and the other comments."""
    chosen = {digest: held for digest, held in still_held(erasure, among).items() if digest in digests}
    texts = [held.text for held in chosen.values()]
    keys = [forms.flood_key for forms in forms_of(texts)]
    earlier = EarlierText.objects.filter(digest__in=chosen).exclude(text="").values("comment")
    comments = among.filter(Q(flood_key__in=keys, text__in=texts) | Q(pk__in=earlier))
    further = erase_comments(comments=comments, actor=actor, seconds=seconds)
    with transaction.atomic():
        erase_examples(examples=Example.objects.filter(digest__in=chosen))
        note_erased_texts([(None, text, key) for text, key in zip(texts, keys, strict=True)], further)
    return further
