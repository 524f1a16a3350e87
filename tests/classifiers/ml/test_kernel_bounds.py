"""Compiled loops check no index, and read a negative one as a huge one. Here Numba checks them all."""

import os
import random
import subprocess
import sys

import numpy as np
import pytest

from classifiers.ml.categories import CATEGORIES
from classifiers.ml.kernels import kernel
from classifiers.ml.registry import build
from classifiers.ml.scorer import Scorer
from classifiers.ml.text import fold_many, other_strict_forms, romanise, strict_many

PIECES = [
    *"aeh1045@*!+|$€.,:/-_'\"?#<>&[]()~` \n\0\u200b\u200d\u202e\u0301ﬁрð😂🇮🇳\U000e0041\ud800கொ்ൻറ്ೞ",
    *[
        "ooo",
        "p o d a ",
        "n.a.a.y.e",
        "f***",
        "://",
        "www.",
        ".com",
        "<handle replaced>",
        "#tag",
        "<b>",
        "&#97;",
        "ðŸ˜",
    ],
    *[" kill you ", " naaye ", " myre ", "98765 43210", "ABCDE1234F", "[at]", "nalla padam. " * 20],
]


@kernel
def element(numbers, at):
    return numbers[at]


def read_odd_texts():
    chance = random.Random(0)
    texts = ["".join(chance.choices(PIECES, k=chance.randrange(12))) for _ in range(30_000)]
    Scorer().warm_up()
    with pytest.raises(IndexError):
        element(np.arange(3), -1)
    taught = build("adapted", language="ta").fit(texts[:200], [at % 2 for at in range(200)])
    for scorer in (Scorer(), Scorer({"ta": taught})):
        scorer.assess([])
        scorer.assess(texts)
        for text in texts[:3000]:
            scorer.assess([text])
        scorer.explain_many(texts[:2000], [None] * 2000, [CATEGORIES] * 2000)
    fold_many(texts), strict_many(texts)
    for text in texts[:3000]:
        romanise(text), other_strict_forms(text)


@pytest.mark.slow
def test_no_text_takes_a_kernel_outside_its_arrays(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", f"from {__name__} import read_odd_texts; read_odd_texts()"],
        env={**os.environ, "NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
