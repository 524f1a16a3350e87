"""The written lines as lessons, each with its variations."""

from collections.abc import Iterator, Sequence
from random import Random

from classifiers.ml.build.counter_lessons import (
    THREATENING,
    abuse_among_kind_words,
    bare_links,
    calm_words,
    hold_concepts,
    innocent_parts,
)
from classifiers.ml.build.lessons import (
    LONGEST_FRAMED,
    NEIGHBOURS,
    REBUTTED,
    WRITTEN_IMPORTANCE,
    Lesson,
    Source,
    answers_for,
)
from classifiers.ml.build.slots import SLOT, any_group, filled, with_ids
from classifiers.ml.build.written_text import (
    WRITTEN,
    read_sections,
    written_comments,
    written_groups,
    written_harm,
    written_words,
)
from classifiers.ml.text import romanise, script_of

FILLINGS = 3
# The share of lines that also come with a link of each kind.
LINKS_IN_SPAM = {"promotions": 0.3, "unknown": 0.2, "sources": 0.05}
LINKS_ELSEWHERE = {"sources": 0.12, "unknown": 0.01}
IDENTITY_EMPHASIS, FRAMED_IMPORTANCE = 2.0, 4.5


def written_lessons(language: str, padding: Sequence[str]) -> Iterator[Lesson]:
    groups = written_groups(language)
    lines = written_harm(language)
    # A threat so veiled that no word hints at it would only teach that courtesy is one.
    hinted = hold_concepts(language, [line for _, line in lines], THREATENING)
    lines = [(names, line) for (names, line), hints in zip(lines, hinted, strict=True) if hints or names != {"threat"}]
    lines += [(frozenset(), text) for text in written_comments(language)["harmless"]]
    lines += [
        (frozenset(), name) for script in groups.values() for group in script for name in (group["G"], group["g"])
    ]
    lines += [(frozenset(), word) for word in written_words(language)["identity"]]
    frames = read_sections(WRITTEN / "harm" / f"{language}_frames.txt")
    links = read_sections(WRITTEN / "harm" / "links.txt")
    calm = [line for names, line in lines if not names and " " in line and not SLOT.search(line)]
    for at, (names, line) in enumerate(lines):
        roman, chance = script_of(line) == "roman", Random(line)
        texts = [
            filled(line, any_group(groups, line, chance), chance) for _ in range(FILLINGS if SLOT.search(line) else 1)
        ]
        # The same harm comes in the other script, and beside harmless words or a link.
        texts += [romanised] if (romanised := romanise(texts[0])) != texts[0] else []
        texts.append(". ".join(chance.sample([texts[0], chance.choice(padding)], 2)))
        texts.append(" ".join(chance.sample([texts[0], *chance.sample(calm, 2)], 3)))
        for kind, share in (LINKS_IN_SPAM if "spam" in names else LINKS_ELSEWHERE).items():
            if chance.random() < share:
                texts.append(f"{texts[0]} {with_ids(chance.choice(links[kind]), chance)}")
        # Most lines that name a group attack it, which is not so of real comments.
        importance = WRITTEN_IMPORTANCE * (IDENTITY_EMPHASIS if not names and "{g" in line.lower() else 1)
        for place, text in enumerate(texts):
            source = Source.VARIED if place else Source.WRITTEN
            yield Lesson(text, answers_for(names), importance / len(texts), at // NEIGHBOURS, source)
        if names and names <= REBUTTED and len(line.split()) <= LONGEST_FRAMED:
            for kind, kept in (("rebuts", frozenset[str]()), ("keeps", names)):
                frame = chance.choice([each for each in frames[kind] if each.isascii() == roman])
                text = frame.replace("{X}", texts[0].rstrip(".!"))
                yield Lesson(text, answers_for(kept), FRAMED_IMPORTANCE, at // NEIGHBOURS, Source.FRAMED)
    yield from abuse_among_kind_words(language, calm)
    yield from bare_links(links, calm)
    yield from innocent_parts(language, lines)
    yield from calm_words(language)
