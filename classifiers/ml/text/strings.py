"""Many strings as one array of code points, which is what the kernels work on."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.kernels import announce_batch, kernel

Codes = NDArray[np.int32]
Indices = NDArray[np.int64]

BATCH_CHARACTERS = 5_000_000
SPACE, NEWLINE = ord(" "), ord("\n")
# Takes the place of a character that was removed without moving the others.
ERASED = -1


class Strings(NamedTuple):
    """String `i` is `codes[bounds[i]:bounds[i + 1]]`."""

    codes: Codes
    bounds: Indices


def encode(texts: Sequence[str]) -> Strings:
    bounds = np.fromiter(accumulate(map(len, texts), initial=0), np.int64, len(texts) + 1)
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.int32)
    announce_batch(len(codes))
    return Strings(codes, bounds)


def decode(codes: Codes) -> str:
    return codes.tobytes().decode("utf-32-le", "surrogatepass")


def batches(texts: Sequence[str]) -> Iterator[list[str]]:
    """Consecutive slices, small enough that working memory does not grow with the input."""
    if isinstance(texts, str):
        raise TypeError("Pass a list of texts, not one string.")
    texts = list(texts)
    if sum(map(len, texts)) <= BATCH_CHARACTERS:
        yield texts
        return
    batch_of_text = np.cumsum(np.fromiter(map(len, texts), np.int64)) // BATCH_CHARACTERS
    starts = np.flatnonzero(np.diff(batch_of_text, prepend=-1)).tolist()
    for start, end in pairwise([*starts, len(texts)]):
        yield texts[start:end]


def join_words(words: Strings, comment_bounds: Indices, wanted: NDArray[np.bool_]) -> list[str]:
    """Each comment's wanted words, with single spaces between them."""
    return decode(_join(*words, comment_bounds, wanted)).split("\n")[:-1]


@kernel
def _join(codes: Codes, bounds: Indices, comment_bounds: Indices, wanted: NDArray[np.bool_]) -> Codes:
    out = np.empty(len(codes) + len(bounds) + len(comment_bounds), np.int32)
    size = 0
    for comment in range(len(comment_bounds) - 1):
        start = size
        for word in range(comment_bounds[comment], comment_bounds[comment + 1]):
            if wanted[word] and bounds[word] < bounds[word + 1]:
                if size > start:
                    out[size] = SPACE
                    size += 1
                for index in range(bounds[word], bounds[word + 1]):
                    out[size] = codes[index]
                    size += int(codes[index] != ERASED)
        out[size] = NEWLINE
        size += 1
    return out[:size]
