"""Many strings as one array of code points, which is what the kernels work on."""

from codecs import utf_32_le_decode, utf_32_le_encode
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.kernels import announce_batch, helper, kernel

Codes = NDArray[np.int32]
Indices = NDArray[np.int64]
Floats = NDArray[np.float64]

BATCH_CHARACTERS = 5_000_000
SPACE, NEWLINE = ord(" "), ord("\n")
# Takes the place of a character that was removed without moving the others.
ERASED = -1


class Strings(NamedTuple):
    """String `i` is `codes[bounds[i]:bounds[i + 1]]`."""

    codes: Codes
    bounds: Indices

    def text(self, at: int) -> str:
        return decode(self.codes[self.bounds[at] : self.bounds[at + 1]])


def encode(texts: Sequence[str]) -> Strings:
    """A new batch."""
    strings = strings_of(texts)
    announce_batch(len(strings.codes))
    return strings


def strings_of(texts: Sequence[str]) -> Strings:
    bounds = np.fromiter(accumulate(map(len, texts), initial=0), np.int64, len(texts) + 1)
    codes = np.frombuffer(utf_32_le_encode("".join(texts), "surrogatepass")[0], np.int32)
    return Strings(codes, bounds)


def decode(codes: Codes) -> str:
    return utf_32_le_decode(codes.tobytes(), "surrogatepass", True)[0]


def replaced(strings: Strings, places: Indices, others: Strings) -> Strings:
    """With `others` at these places, which rise."""
    codes, bounds = _replace(*strings, places, *others)
    # Like `encode`'s, or every kernel would be compiled a second time.
    codes.flags.writeable = False
    return Strings(codes, bounds)


@kernel
def _replace(
    codes: Codes, bounds: Indices, places: Indices, others: Codes, other_bounds: Indices
) -> tuple[Codes, Indices]:
    out, lengths, done, size = np.empty(len(codes) + len(others), np.int32), np.diff(bounds), 0, 0
    for at, place in enumerate(places):
        size += copy(codes[done : bounds[place]], out[size:])
        lengths[place] = copy(others[other_bounds[at] : other_bounds[at + 1]], out[size:])
        done, size = bounds[place + 1], size + lengths[place]
    copy(codes[done:], out[size:])
    out_bounds = np.zeros(len(bounds), np.int64)
    for at, length in enumerate(lengths):
        out_bounds[at + 1] = out_bounds[at] + length
    return out[: out_bounds[-1]], out_bounds


@helper
def copy(source: Codes, target: Codes) -> int:
    """Returns how many. Numba's own assignment to a slice takes many times as long."""
    for index in range(len(source)):
        target[index] = source[index]
    return len(source)


def batches(texts: Sequence[str]) -> list[list[str]]:
    """Consecutive slices, small enough that working memory does not grow with the input."""
    if isinstance(texts, str):
        raise TypeError("Pass a list of texts, not one string.")
    texts = list(texts)
    if sum(map(len, texts)) <= BATCH_CHARACTERS:
        return [texts]
    batch_of_text = np.cumsum(np.fromiter(map(len, texts), np.int64)) // BATCH_CHARACTERS
    starts = np.flatnonzero(np.diff(batch_of_text, prepend=-1)).tolist()
    return [texts[start:end] for start, end in pairwise([*starts, len(texts)])]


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
