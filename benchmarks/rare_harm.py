"""How many threats and hateful comments 300 cards of Most useful find, on a site where 1% of comments are such.

No model is retrained meanwhile. The picker's settings are chosen with `--sets dev`, which reads no test file.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import stats

from benchmarks.picking_order import most_useful
from benchmarks.support import arguments, print_table
from classifiers.ml.build.public_data import read_rows
from classifiers.ml.build.written_text import labelled_lines, read_sections
from classifiers.ml.scorer import Scorer

WRITTEN = Path(__file__).parent / "written"
CARDS, SHARE_OF_HARM, SEEDS = 300, 0.01, range(10)
HATE_CLASSES = ("Misogyny", "Misandry", "Xenophobia", "Homophobia", "Transphobic")

# The language, the source of the harm, its texts, and the site's other comments.
Site = tuple[str, str, list[str], list[str]]


def texts(data: Path, *names: str, kinds: tuple[str, ...] = ("",), offensive: bool | None = None) -> list[str]:
    rows = [row for name in names for row in read_rows(data / f"{name}.csv") if not row.foreign]
    return list({row.text: None for row in rows if row.kind.startswith(kinds) and offensive in (None, row.offensive)})


def written(name: str, language: str) -> list[str]:
    lines = labelled_lines(read_sections(WRITTEN / f"{name}.txt")[language])
    return [text for categories, text in lines if categories & {"threat", "hate"}]


def dev_sites(data: Path) -> Iterator[Site]:
    """Every harmless row, and one insult for every four of them."""
    for language in ("ta", "ml"):
        harmless, abusive = (texts(data, f"hasoc2020/{language}_train", offensive=side) for side in (False, True))
        yield language, "model-written", written("newsroom_dev", language), harmless + abusive[: len(harmless) // 4]
    # The starter learned from these, so the figure only serves to compare settings.
    others = texts(data, "edos/en_dev", offensive=False) + texts(data, "edos/en_train", offensive=False)[:2500]
    yield "en", "EDOS threats", texts(data, "edos/en_dev", "edos/en_train", kinds=("1.",)), others


def test_sites(data: Path) -> Iterator[Site]:
    tamil = texts(data, "dravidiancodemix/ta_test")
    malayalam = texts(data, "dravidiancodemix/ml_test", "hasoc2020/ml_test")
    english = texts(data, "edos/en_test", "uli/en_test", offensive=False)
    abuse2022 = texts(data, "harm/abuse2022_ta_roman", "harm/abuse2022_ta_script", kinds=HATE_CLASSES)
    yield "ta", "DravidianLangTech 2022", abuse2022, tamil
    yield "ta", "SGHateCheck", texts(data, "harm/hatecheck_ta", offensive=True), tamil
    yield "ta", "model-written", written("newsroom_test", "ta"), tamil
    yield "ml", "DravidianLangTech 2025", texts(data, "harm/women2025_ml", offensive=True), malayalam
    yield "ml", "model-written", written("newsroom_test", "ml"), malayalam
    yield "en", "EDOS threats", texts(data, "edos/en_test", kinds=("1.",)), english
    yield "en", "HateCheck", texts(data, "harm/hatecheck_en", offensive=True), english


def simulate(language: str, source: str, harm: list[str], others: list[str]) -> tuple[object, ...]:
    count = min(round(len(others) * SHARE_OF_HARM), len(harm))
    size, found = min(round(count / SHARE_OF_HARM), len(others) + count), []
    for seed in SEEDS:
        chance = np.random.default_rng(seed)
        stream = [harm[at] for at in chance.permutation(len(harm))[:count]]
        stream += [others[at] for at in chance.permutation(len(others))[: size - count]]
        order = chance.permutation(size)
        found.append(int((order[most_useful(Scorer(), language, [stream[at] for at in order], CARDS)] < count).sum()))
    by_chance = CARDS * count / size
    gains = np.array(found) / by_chance
    low, high = stats.t.interval(0.95, len(gains) - 1, gains.mean(), max(stats.sem(gains), 1e-9))
    spread, gain = f"{np.mean(found):.1f} ({min(found)}–{max(found)})", f"{gains.mean():.1f}× ({low:.1f}–{high:.1f})"
    return language, source, f"{count} of {size:,}", spread, f"{by_chance:.1f}", gain


def main() -> None:
    given = arguments(__doc__, sets="test")
    sites = {"dev": dev_sites, "test": test_sites}[given.sets](given.data_folder)
    headings = ["Language", "Harm from", "Harm on the site", "Found (range)", "Random order", "Gain (95% interval)"]
    print_table(
        f"Threats and hate in {CARDS} cards, over {len(SEEDS)} seeds", headings, (simulate(*one) for one in sites)
    )


if __name__ == "__main__":
    main()
