"""Distils the written word lists into a table, which then knows their respellings and inflections too."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from classifiers.ml.build.public_data import Row
from classifiers.ml.build.written_text import written_comments, written_words
from classifiers.ml.languages import LANGUAGES
from classifiers.ml.ngram.reading import read
from classifiers.ml.ngram.table_training import fit_columns
from classifiers.ml.ngram.tables import Tables
from classifiers.ml.text import romanise, strict_many

# The probability that each section's words are taught to have.
SEVERITY = {"rude": 0.3, "insult": 0.85, "obscene": 0.99, "harmless": 0.0, "identity": 0.0}
ABUSIVE_SECTIONS = ("insult", "obscene")
# Words that score under these log-odds count for nothing.
FLOOR = -2.5
STRENGTH, EPOCHS = 60.0, 200
LISTED_IMPORTANCE, IDENTITY_IMPORTANCE = 5.0, 50.0
COMMON_USES, ENGLISH_EMPHASIS = 2, 3.0
RESPELLINGS = (("th", "t"), ("th", "dh"), ("oo", "u"), ("aa", "a"), ("ee", "i"), ("zh", "l"), ("kk", "k"))
# A shorter word, respelled or moved to another language, is too often an innocent one.
SHORTEST_RESPELLED, SHORTEST_BORROWED, SHORTEST_IN_ENGLISH, SHORTEST_STEM = 7, 6, 4, 5


def build_lexicon_table(language: str, rows: Sequence[Row]) -> Tables:
    harmless, offensive = (
        word_counts([row.text for row in rows if row.offensive == wanted]) for wanted in (False, True)
    )
    harmless += word_counts(written_comments(language)["harmless"])
    # Unlisted words that lean to offensive comments may be abuse, so they are no example of innocence.
    taught = {word: (0.0, count**0.5) for word, count in harmless.items() if count > offensive[word]}
    vocabulary = list(harmless | offensive)
    for section, severity in SEVERITY.items():
        taught |= dict.fromkeys(_borrowed_words(language, section), (severity, LISTED_IMPORTANCE))
    emphasis = 1.0
    if language == "en":
        # Its own list is thorough, and English words look like borrowed abuse: poor, pool, Sunni.
        taught |= {word: (0.0, count**0.5) for word, count in (harmless + offensive).items() if count >= COMMON_USES}
        emphasis = ENGLISH_EMPHASIS
    for word, severity, importance in _own_words(language, vocabulary):
        taught[word] = (severity, emphasis * importance)

    severities, importances = np.array(list(taught.values())).T
    # A soft label is an offensive and a harmless copy that share the word's importance.
    reading = read(list(taught) * 2)
    labels = np.repeat([1, 0], len(taught))
    shares = np.concatenate([severities * importances, (1 - severities) * importances])
    columns, intercept = fit_columns(
        reading,
        np.flatnonzero(shares),
        labels,
        strength=STRENGTH,
        seed=0,
        importance=shares,
        epochs=EPOCHS,
    )
    return Tables.rounded(columns, FLOOR - intercept)


def word_counts(texts: Sequence[str]) -> Counter[str]:
    return Counter(word for form in strict_many(texts) for word in dict.fromkeys(romanise(form).split()))


def spelled_words(entries: Sequence[str]) -> list[str]:
    return [romanise(form) for form in strict_many(entries)]


def _borrowed_words(language: str, section: str) -> list[str]:
    """Comments mix languages, and a one-word insult is easily routed to the wrong one."""
    words = [] if language == "en" else spelled_words(written_words("en")[section])
    if section == "identity":
        words += [word for lender in LANGUAGES for word in spelled_words(written_words(lender)[section])]
    if section in ABUSIVE_SECTIONS:
        shortest = SHORTEST_IN_ENGLISH if (language, section) == ("en", "obscene") else SHORTEST_BORROWED
        for lender in sorted(LANGUAGES.keys() - {language, "en"}):
            words += [word for word in spelled_words(written_words(lender)[section]) if len(word) >= shortest]
    return words


def _own_words(language: str, vocabulary: Sequence[str]) -> Iterator[tuple[str, float, float]]:
    """Guessed forms come first, so that a listed word overrules them."""
    words = written_words(language)
    for section, severity in SEVERITY.items():
        stems = spelled_words([entry for entry in words[section] if entry.endswith("-")])
        long_stems = tuple(stem for stem in stems if len(stem) >= SHORTEST_STEM)
        guessed = [word for word in vocabulary if word.startswith(long_stems)]
        guessed += [stem + ending for stem in long_stems for ending in words["endings"]]
        guessed += [
            word.replace(*change)
            for word in spelled_words(words[section])
            for change in RESPELLINGS
            if len(word) >= SHORTEST_RESPELLED
        ]
        yield from ((word, severity, 1.0) for word in guessed)
    for section, severity in SEVERITY.items():
        importance = IDENTITY_IMPORTANCE if section == "identity" else LISTED_IMPORTANCE
        yield from ((word, severity, importance) for word in spelled_words(words[section]))
