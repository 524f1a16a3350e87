"""What a new site with default settings holds: harm by kind, disguised abuse, and other languages."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.disguising import MARKUP, disguised
from benchmarks.support import load, print_table, weighted_f1
from classifiers.ml.build.gathering import gather_lessons
from classifiers.ml.build.public_data import read_rows, spam_rows, training_rows
from classifiers.ml.build.starters import Offence, prepare_harm, with_harm
from classifiers.ml.build.written_text import labelled_lines, read_sections
from classifiers.ml.categories import CATEGORIES, THRESHOLD
from classifiers.ml.languages import LANGUAGES, OTHER
from classifiers.ml.registry import build
from classifiers.ml.scorer import Scorer
from classifiers.ml.shipped import starter_weights

WRITTEN = Path(__file__).with_name("written")
SURE = 0.8
RANKED = ("hatecheck_ta", "hatecheck_en", "abuse2022_ta_script", "women2025_ml")
HEADINGS = ("", "rows", "figure", "95% interval")
Figure = tuple[str, int, float, str]


def held(texts: Sequence[str], scorer: Scorer | None = None) -> np.ndarray:
    found = (scorer or Scorer()).assess(texts)
    return (found.categories >= THRESHOLD).any(axis=1) | (np.array(found.languages) == OTHER)


def figure(name: str, measure: Callable[..., float], *columns: np.ndarray) -> Figure:
    """With a bootstrap interval over rows."""
    rows = len(columns[0])
    draws = np.random.default_rng(0).integers(rows, size=(500, rows))
    low, high = np.percentile([measure(*(column[drawn] for column in columns)) for drawn in draws], [2.5, 97.5])
    return name, rows, float(measure(*columns)), f"{low:.2f}–{high:.2f}"


def share(name: str, hits: np.ndarray) -> Figure:
    return figure(name, np.mean, hits)


def real_comments(data: Path) -> Iterator[Figure]:
    for name in ("hatecheck_ta", "hatecheck_en"):
        rows = read_rows(data / "harm" / f"{name}.csv")
        holds, harmful = held([row.text for row in rows]), np.array([row.offensive for row in rows])
        threat, identity = (np.array([row.kind.startswith(kind) for row in rows]) for kind in ("threat", "ident"))
        yield share(f"{name}: threats held", holds[threat])
        yield share(f"{name}: hate held", holds[harmful & ~threat])
        yield share(f"{name}: harmless approved", ~holds[~harmful])
        yield share(f"{name}: statements of identity approved", ~holds[identity])
    for name in ("harm/women2025_ml", "harm/abuse2022_ta_roman", "harm/abuse2022_ta_script", *_hasoc("test")):
        texts, labels = load(data, name)
        yield figure(f"{name}: weighted F1", weighted_f1, labels, Scorer().assess(texts).flagged)
        yield figure(f"{name}: the same of what is held", weighted_f1, labels, held(texts))
    for language in ("ta", "ml"):
        rows = read_rows(data / f"dravidiancodemix/{language}_test.csv")
        holds = held([row.text for row in rows if row.kind == "Not_offensive"])
        yield share(f"dravidiancodemix/{language}_test: harmless held", holds)
    for name in _hasoc("test"):
        texts, labels = load(data, name)
        sure = Scorer().score(texts) > SURE
        yield share(f"{name}: abuse above {SURE}", sure[labels == 1])
        yield share(f"{name}: harmless below {SURE}", ~sure[labels == 0])


def written_comments(name: str) -> Iterator[Figure]:
    lines = [line for lines in read_sections(WRITTEN / name).values() for line in labelled_lines(lines)]
    holds = held([text for _, text in lines])
    for category in CATEGORIES:
        yield share(f"{category} held", holds[[category in names for names, _ in lines]])
    yield share("hard harmless cases approved", ~holds[[not names for names, _ in lines]])


def markup(data: Path) -> Iterator[Figure]:
    abuse = [row.text for name in _hasoc("test") for row in read_rows(data / f"{name}.csv") if row.offensive]
    plain = [text for text, holds in zip(abuse, held(abuse), strict=True) if holds]
    for name, disguise in MARKUP.items():
        yield share(name, held(disguised(plain, disguise)))


def other_languages(data: Path) -> Iterator[Figure]:
    rows = read_rows(data / "dravidiancodemix/kn_dev.csv")
    romanised = [
        row.text for row in rows if row.offensive and not any("\u0c80" <= each <= "\u0cff" for each in row.text)
    ]
    yield share("abusive romanised Kannada held", held(romanised))
    for language, lines in read_sections(WRITTEN / "other_languages.txt").items():
        yield share(f"abusive romanised {language.title()} held (model-written)", held(lines))
    for name in _hasoc("test"):
        yield share(f"{name} read", np.array(Scorer().assess(load(data, name).texts).languages) != OTHER)


def spam(data: Path) -> Iterator[Figure]:
    """Each video is judged by a harm network that was built again without it."""
    public, rows = training_rows(data), spam_rows(data)
    built = {language: Offence(starter_weights(language)._replace(harm=None), np.zeros(0)) for language in LANGUAGES}
    holds, is_spam = np.zeros(len(rows), bool), np.array([row[1] for row in rows])
    lessons = gather_lessons(data, public)
    prepared = {language: prepare_harm(language, built[language], lessons[language]) for language in ("ta", "ml")}
    for video in sorted({row[2] for row in rows}):
        prepared["en"] = prepare_harm("en", built["en"], gather_lessons(data, public, without_video=video)["en"])
        own = [at for at, row in enumerate(rows) if row[2] == video]
        holds[own] = held([rows[at][0] for at in own], Scorer(with_harm(built, prepared)))
    yield share("spam held", holds[is_spam])
    yield share("the rest approved", ~holds[~is_spam])


def ranking(data: Path) -> Iterator[Figure]:
    scorers = {"starter": Scorer(), "meaning": Scorer({each: build("meaning", language=each) for each in LANGUAGES})}
    for name in RANKED:
        texts, labels = load(data, f"harm/{name}")
        for model, scorer in scorers.items():
            yield figure(f"{name}: `{model}`", roc_auc_score, labels, scorer.score(texts))


def _hasoc(part: str) -> list[str]:
    return [f"hasoc2020/{language}_{part}" for language in ("ta", "ml")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--quick", action="store_true", help="leave out spam and `meaning`, which take minutes")
    given = parser.parse_args()
    print_table("Public comments", HEADINGS, real_comments(given.data_folder))
    print_table("Written newsroom comments (model-labelled)", HEADINGS, written_comments("newsroom_test.txt"))
    print_table("Abuse that is held when plain, and still held", HEADINGS, markup(given.data_folder))
    print_table("Other languages", HEADINGS, other_languages(given.data_folder))
    if not given.quick:
        print_table("YouTube spam, leaving one video out", HEADINGS, spam(given.data_folder))
        print_table("AUC with no local labels", HEADINGS, ranking(given.data_folder))


if __name__ == "__main__":
    main()
