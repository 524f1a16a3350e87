"""What a reader sees of a comment that holds tags, character references, Markdown, direction marks or flag letters.

Muram cannot know whether a site shows markup or obeys it, so nothing that a tag holds is dropped: it moves to the end.
"""

import functools
import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from classifiers.ml.kernels import helper, kernel
from classifiers.ml.text.rows import BAR, STAR, UNDERSCORE
from classifiers.ml.text.strings import Codes, Indices, Strings, encode, replaced, strings_of

INLINE_TAGS = "a abbr b bdi bdo big cite code del em font i ins kbd mark q s small span strike strong sub sup tt u wbr"
BLOCK_TAGS = "blockquote br div h1 h2 h3 h4 h5 h6 hr img li ol p pre table td tr ul"
GAP_OF_TAG = dict.fromkeys(INLINE_TAGS.split(), "") | dict.fromkeys(BLOCK_TAGS.split(), " ")
TAG = re.compile(r"<(?!handle replaced>)(?:/?(?P<name>[A-Za-z][A-Za-z0-9]*+)|(?=!))(?P<held>[^<>]*+)>")
REFERENCE = re.compile(r"&(?:#[0-9]{1,32};?|#[xX][0-9a-fA-F]{1,32};?|[A-Za-z][A-Za-z0-9]{1,31};)")
MARKDOWN_LINK = re.compile(r"\[([^\[\]]*+)\]\(([^()\s]*+)\)")
MARKED_WORD = re.compile(r"(?<!\S)(?=[^\s*_~`|]*+[*_~`|])[^\s@/]++(?!\S)")
EMPHASIS = re.compile(r"(\*{1,3}+|_{1,3}+|~{1,2}+|`{1,3}+|\|\|)([^*_~`|]++)\1|~~~~|____|``")
MARKS = re.compile(r"[*_~`|]+")
OVERRIDDEN = re.compile("\u202e([^\u202c\u202d\u202e\n]*+)")
FLAG_LETTERS = re.compile("[\U0001f1e6-\U0001f1ff][\U0001f1e6-\U0001f1ff]*")  # Quicker to scan for than with a plus.
FIRST_FLAG_LETTER, LAST_FLAG_LETTER, OVERRIDE = 0x1F1E6, 0x1F1FF, 0x202E
LETTER_OF_FLAG = {FIRST_FLAG_LETTER + place: ord("a") + place for place in range(26)}
LESS, AMPERSAND, BRACKET, PARENTHESIS, TILDE, BACKTICK = map(ord, "<&](~`")
# Some exports have this in most rows.
HANDLE_PLACEHOLDER = np.array(list(b"<handle replaced>"))

# A start and an end, what is shown in their place, and where each character of that comes from (None: from all of it).
# Not a class, as making those took a fifth of the time.
Edit: TypeAlias = tuple[int, int, str, Sequence[int] | None]


class Step(NamedTuple):
    has_work: Callable[[str], object]  # A quick look.
    edits: Callable[[str], Iterator[Edit]]
    # Where it finds this, its edits may make other words than those typed.
    rearranging: re.Pattern[str]


def as_seen(texts: Sequence[str], typed: Strings | None = None) -> tuple[Strings, dict[int, bool]]:
    """The comments as a reader sees them, and for the position of each that this changed, whether it was rearranged.

    `typed` spares encoding the texts again.
    """
    comments = typed or encode(texts)
    likely = may_hold_markup(*comments)
    if not likely:
        return comments, {}
    changed, seen = {}, []
    for at in likely:
        shown, rearranged = _rendered(texts[at])
        if shown != texts[at]:
            changed[at] = rearranged
            seen.append(shown)
    return replaced(comments, np.array(list(changed), np.int64), strings_of(seen)), changed


def render(text: str) -> str:
    return _rendered(text)[0]


def _rendered(text: str) -> tuple[str, bool]:
    rearranged = False
    for has_work, edits, rearranging in STEPS:
        if has_work(text) and (shown := _applied(text, edits(text))) != text:
            text, rearranged = shown, rearranged or rearranging.search(text) is not None
    return text, rearranged


def origins(text: str) -> list[tuple[int, int]]:
    """For each character of `render(text)`, where it starts and ends in `text`."""
    places = [(at, at + 1) for at in range(len(text))]
    for step in STEPS:
        edits, moved, done = list(step.edits(text)), [], 0
        for start, end, shown, sources in edits:
            moved += places[done:start]
            if sources is None:
                moved += [(places[start][0], places[end - 1][1])] * len(shown)
            else:
                moved += [places[at] for at in sources]
            done = end
        text, places = _applied(text, edits), moved + places[done:]
    return places


def _applied(text: str, edits: Iterable[Edit]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, shown, _ in edits:
        pieces += text[done:start], shown
        done = end
    return "".join(pieces) + text[done:]


def _moved_to_end(text: str, start: int, end: int) -> Edit:
    return len(text), len(text), f" {text[start:end]}", [start, *range(start, end)]


def _tags(text: str) -> Iterator[Edit]:
    held = []
    for tag in TAG.finditer(text):
        gap = GAP_OF_TAG.get((tag["name"] or "").lower())
        start, end = tag.span()
        if gap is not None or (text[start - 1 : start].strip() and text[end : end + 1].strip()):
            yield start, end, gap or "", None
            first = start + 1 if gap is None else tag.start("held")
            if text[first : end - 1].strip(" /!-"):
                held.append(_moved_to_end(text, first, end - 1))
    yield from held


def _references(text: str) -> Iterator[Edit]:
    for reference in REFERENCE.finditer(text):
        yield reference.start(), reference.end(), _unescaped(reference[0]), None


_unescaped = functools.lru_cache(256)(html.unescape)


def _markdown_links(text: str) -> Iterator[Edit]:
    links = list(MARKDOWN_LINK.finditer(text))
    yield from ((*link.span(), link[1], range(*link.span(1))) for link in links)
    yield from (_moved_to_end(text, *link.span(2)) for link in links if link[2])


def _emphasis(text: str) -> Iterator[Edit]:
    for word in MARKED_WORD.finditer(text):
        # Marks between single letters, as in p*o*d*a, space them apart.
        if any(len(piece.strip(".,!?")) > 1 for piece in MARKS.split(word[0])):
            for marked in EMPHASIS.finditer(text, *word.span()):
                yield *marked.span(), marked[2] or "", range(*marked.span(2))


def _overrides(text: str) -> Iterator[Edit]:
    for run in OVERRIDDEN.finditer(text):
        letters: list[list[int]] = []
        # Whoever reversed it kept each sign after its letter, unless some word now begins with a sign.
        signs_follow = not any(_is_sign(word[0]) for word in run[1].split())
        for at in range(*run.span(1)):
            if letters and signs_follow and _is_sign(text[at]):
                letters[-1].append(at)
            else:
                letters.append([at])
        order = [at for letter in reversed(letters) for at in letter]
        yield *run.span(), "".join(text[at] for at in order), order


def _is_sign(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def _flag_letters(text: str) -> Iterator[Edit]:
    runs = list(FLAG_LETTERS.finditer(text))
    if any(run[0][at : at + 2] not in _flags() for run in runs for at in range(0, len(run[0]), 2)):
        yield from ((*run.span(), run[0].translate(LETTER_OF_FLAG), range(*run.span())) for run in runs)


@functools.cache
def _flags() -> frozenset[str]:
    from emoji import EMOJI_DATA

    return frozenset(filter(FLAG_LETTERS.fullmatch, EMOJI_DATA))


# Line breaks and quotation marks are most of real markup, and rearrange nothing.
STEPS = (
    Step(lambda text: "<" in text, _tags, re.compile(r"<(?<=[^\s.,!?]<)(?!br\b)|>(?<!br>)(?<!br />)\w")),
    Step(lambda text: "](" in text, _markdown_links, re.compile(r"[^\s.,!?]\[|\)\w")),
    Step(re.compile(r"[*_~`|][^\s*_~`|]*+[*_~`|]").search, _emphasis, re.compile(r"[^\s.,!?][*_~`|]|[*_~`|]\w")),
    Step(lambda text: "&" in text, _references, re.compile(r"&#(?!3[49];)")),
    Step(lambda text: "\u202e" in text, _overrides, OVERRIDDEN),
    Step(FLAG_LETTERS.search, _flag_letters, FLAG_LETTERS),
)


@kernel
def may_hold_markup(codes: Codes, bounds: Indices) -> list[int]:
    """Few comments do, and the others are spared the regular expressions."""
    return [comment for comment in range(len(bounds) - 1) if _may_hold(codes, bounds[comment], bounds[comment + 1])]


@helper
def all_plain(codes: Codes, bounds: Indices) -> bool:
    comment = 1
    while comment < len(bounds) and not _may_hold(codes, bounds[comment - 1], bounds[comment]):
        comment += 1
    return comment == len(bounds)


@helper
def _may_hold(codes: Codes, start: int, end: int) -> bool:
    index = start if _holds_opener(codes[start:end]) else end
    while index < end and not (_is_opener(codes[index]) and _opens_markup(codes, index, end)):
        index += 1
    return index < end


@helper
def _holds_opener(codes: Codes) -> bool:
    found = False
    for index in range(len(codes)):
        found |= _is_opener(codes[index])
    return found


@helper
def _is_opener(code: int) -> bool:
    """With no branch, so that the processor takes many characters at once."""
    found = (code == LESS) | (code == AMPERSAND) | (code == BRACKET) | (code == STAR)
    found |= (code == UNDERSCORE) | (code == TILDE) | (code == BACKTICK) | (code == BAR)
    return found | (code == OVERRIDE) | ((code >= FIRST_FLAG_LETTER) & (code <= LAST_FLAG_LETTER))


@helper
def _opens_markup(codes: Codes, index: int, end: int) -> bool:
    code = codes[index]
    if code >= OVERRIDE or index + 2 >= end or codes[index + 1] <= 32:
        return code >= OVERRIDE
    if code == LESS:
        same = 1
        while same < len(HANDLE_PLACEHOLDER) and index + same < end and codes[index + same] == HANDLE_PLACEHOLDER[same]:
            same += 1
        return same < len(HANDLE_PLACEHOLDER)
    if code == BRACKET:
        return codes[index + 1] == PARENTHESIS
    if code == AMPERSAND:
        return True
    following = index + 1
    while following < end and codes[following] > 32 and codes[following] != code:
        following += 1
    return following < end and codes[following] == code
