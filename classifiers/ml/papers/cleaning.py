"""Each paper's preprocessing. `regex` is used because the standard `\\w` splits words at vowel signs."""

import functools

import emoji
import regex
from indic_transliteration import sanscript
from langdetect.detector_factory import PROFILES_DIRECTORY, DetectorFactory
from langdetect.lang_detect_exception import LangDetectException
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from classifiers.ml.text import romanise

DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
SPELLED_OUT = str.maketrans(
    {"&": " and ", "@": " at ", **{str(digit): f" {word} " for digit, word in enumerate(DIGITS)}}
)
JOINERS = str.maketrans("", "", "\u200c\u200d")
LETTERS = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*"
WORD = regex.compile(LETTERS)
WORD_OR_HASHTAG = regex.compile(f"#?{LETTERS}")
USER_NAME = regex.compile(r"@\w+")
TYPED_EMOTICON = regex.compile(r"(?<!\S)[:;=]-?[DPpOo3](?!\S)")  # The others are only punctuation.
NATIVE_SCRIPT = regex.compile(r"[\p{Tamil}\p{Malayalam}]")
SCHEMES = {"ta": sanscript.TAMIL, "ml": sanscript.MALAYALAM}


def kumar_words(text: str) -> list[str]:
    return [word for word in _words(text.translate(SPELLED_OUT)) if len(word) > 1]


def zhu_words(text: str) -> list[str]:
    text = TYPED_EMOTICON.sub(" ", USER_NAME.sub(" ", emoji.replace_emoji(text, " ")))
    return WORD_OR_HASHTAG.findall(romanise(text).lower())


def jayaraman_bayes_words(text: str) -> list[str]:
    names = [emoji.demojize(found["emoji"]).strip(":") for found in emoji.emoji_list(text)]
    return [word for word in _words(emoji.replace_emoji(text, " ")) if word not in ENGLISH_STOP_WORDS] + names


def jayaraman_bilstm_words(text: str) -> list[str]:
    text = emoji.replace_emoji(text, " ")
    # langdetect is slow, and has nothing to find in text that is all Roman.
    if NATIVE_SCRIPT.search(text) and (scheme := SCHEMES.get(_detect_language(text))):
        text = sanscript.transliterate(text, scheme, sanscript.ITRANS)
    return _words(text)


def _words(text: str) -> list[str]:
    return WORD.findall(text.translate(JOINERS).lower())


def _detect_language(text: str) -> str:
    detector = _detector_factory().create()
    detector.append(text)
    try:
        return detector.detect()
    except LangDetectException:
        return "unknown"


@functools.cache
def _detector_factory() -> DetectorFactory:
    factory = DetectorFactory()
    factory.load_profile(PROFILES_DIRECTORY)
    factory.set_seed(0)  # Unseeded, it may answer differently for the same text.
    return factory
