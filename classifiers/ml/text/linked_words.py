"""Takes the words out of links and handles, where a reader sees them too."""

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.kernels import helper, kernel
from classifiers.ml.text.links import TOP_LEVEL_DOMAINS
from classifiers.ml.text.rows import COLON, DOT, SLASH
from classifiers.ml.text.strings import Codes, Strings, copy
from classifiers.ml.text.word_keys import LETTER_A, is_among, key_of, keys_of
from classifiers.ml.text.words import BARE_DOMAIN, IN_LINK, WHOLE, Words

SCHEMES = keys_of("http https www")
# This many words in a row say something. Fewer are a name, unless they are all that the comment holds.
FEWEST_READ = 3
ZERO, NINE = map(ord, "09")


@kernel
def open_links(words: Words) -> Words:
    """Each link and handle is followed by its words, which are WHOLE where they say something, or else IN_LINK."""
    if not words.links:
        return words
    (codes, bounds), comment_bounds, spans, states, marks, damaged, links = words
    linked = 0
    for word in range(len(states)):
        linked += (bounds[word + 1] - bounds[word]) * int(states[word] < WHOLE)
    room = len(states) + linked
    out, out_bounds = np.empty(len(codes) + linked, np.int32), np.zeros(room + 1, np.int64)
    out_spans, out_states, out_marks = np.empty((room, 2), np.int32), np.empty(room, np.uint8), np.zeros(room, np.uint8)
    out_comments, count = np.zeros(len(comment_bounds), np.int64), 0
    copied = 0  # The letters between links are copied in one go.
    for comment in range(len(comment_bounds) - 1):
        for word in range(comment_bounds[comment], comment_bounds[comment + 1]):
            first, last = bounds[word], bounds[word + 1]
            out_bounds[count + 1] = out_bounds[count] + last - first
            out_spans[count, 0], out_spans[count, 1] = spans[word, 0], spans[word, 1]
            out_states[count], out_marks[count] = states[word], marks[word]
            count += 1
            if states[word] >= WHOLE:
                continue
            copy(codes[copied:last], out[out_bounds[count] - (last - copied) :])
            start, copied = first, last
            while start < last:
                end, stop = _piece(codes, start, last)
                if end > start and (states[word] == BARE_DOMAIN or _is_word(codes, first, start, end, last)):
                    out_bounds[count + 1] = _write(codes, start, end, out, out_bounds[count])
                    out_spans[count, 0] = min(spans[word, 0] + start - first, spans[word, 1] - 1)
                    out_spans[count, 1] = min(spans[word, 0] + end - first, spans[word, 1])
                    out_states[count] = WHOLE if states[word] == BARE_DOMAIN else IN_LINK
                    count += 1
                start = stop + 1
        _read_runs(out_states, out_comments[comment], count)
        out_comments[comment + 1] = count
    copy(codes[copied:], out[out_bounds[count] - (len(codes) - copied) :])
    strings = Strings(out[: out_bounds[count]], out_bounds[: count + 1])
    return Words(strings, out_comments, out_spans[:count], out_states[:count], out_marks[:count], damaged, links)


@helper
def _piece(codes: Codes, start: int, last: int) -> tuple[int, int]:
    """Where the letters at `start` end, and where their piece does. A piece with a digit inside is a code."""
    end = start
    while end < last and (codes[end] >= 128 or LETTER_A <= codes[end] < LETTER_A + 26):
        end += 1
    stop = end
    while stop < last and (ZERO <= codes[stop] <= NINE or LETTER_A <= codes[stop] < LETTER_A + 26):
        end = end if codes[stop] <= NINE else start
        stop += 1
    return end, stop


@helper
def _is_word(codes: Codes, first: int, start: int, end: int, last: int) -> bool:
    key = key_of(codes, start, end)
    ends_host = start > first and codes[start - 1] == DOT and (end == last or codes[end] in (SLASH, COLON))
    return not (is_among(SCHEMES, key) or (ends_host and is_among(TOP_LEVEL_DOMAINS, key)))


@helper
def _write(codes: Codes, start: int, end: int, out: Codes, size: int) -> int:
    """Three or more of a letter are one, as in any word."""
    run = 0
    for index in range(start, end):
        run = run + 1 if index > start and codes[index] == codes[index - 1] else 1
        if run < 3:
            out[size] = codes[index]
        size += 1 if run < 3 else -1 if run == 3 else 0
    return size


@helper
def _read_runs(states: NDArray[np.uint8], first: int, last: int) -> None:
    start = first
    while start < last:
        end, words = start, 0
        while end < last and states[end] < WHOLE:
            words += int(states[end] == IN_LINK)
            end += 1
        if words >= FEWEST_READ or (words > 1 and end - start == last - first):
            for index in range(start, end):
                states[index] = WHOLE if states[index] == IN_LINK else states[index]
        start = end + 1
