"""Finds the personal data that has a shape: mobile numbers, email and payment addresses, and ids with a checksum.

Landlines, helplines, prices, dates and PIN codes are left to the harm network, which sees the words around them.
"""

import re
from collections.abc import Iterator

from classifiers.ml.kernels import helper, kernel
from classifiers.ml.text.characters import DIGIT, KIND_MASK, TABLE_SIZE, character_table
from classifiers.ml.text.strings import Codes, Indices, Strings

DIGITS = re.compile(r"(?<![\w/=₹$])(?<!\d[.,])\+?\(?\d(?:[ .\-()\u200b]{0,3}\d){8,30}+(?![\d/])")
GROUP = re.compile(r"\+?\d+")
DATE = re.compile(r"\d\d?([.-])\d\d?\1\d{4}|\d{4}([.-])\d\d\2\d\d")
AT, DOT = r"(?:@|\s?[(\[]at[)\]]\s?)", r"(?:\.|\s?[(\[]dot[)\]]\s?)"
EMAIL = re.compile(rf"(?<![\w.+-])([\w.+-]{{2,64}}+){AT}[a-z0-9-]{{2,63}}(?:{DOT}[a-z]{{2,20}}){{1,3}}", re.I | re.A)
UPI = re.compile(r"(?<![\w.-])[\w.-]{3,64}+@(?:ok[a-z]{3,10}|ybl|ibl|axl|apl|upi|paytm|pt[a-z]{3,4}|sbi|icici)\b", re.I)
ACCOUNT = re.compile(r"(?:account|a/c|acc|கணக்கு|അക്കൗണ്ട)\D{0,30}?(\d{11,18})(?!\d)", re.I)
ACCOUNT_LEAD = 40  # At least as long as what ACCOUNT matches before the digits.
PAN = re.compile(r"\b[A-Z]{5}\d{4}[A-Z]\b", re.I)
# Quick signs of work for the slower patterns.
MANY_DIGITS = re.compile(r"\d(?:[ .\-()\u200b]{0,3}\d){8}")
SPELLED_AT, END_OF_PAN = re.compile(r"[(\[][aA][tT]"), re.compile(r"\d\d{3}[A-Za-z]\b")
# An office's address is there to be written to.
OFFICE_EMAIL = re.compile(
    r"^(?:info|contact|support|help(?:line|desk)?|care|editor(?:s|ial)?|letters|readers|corrections|feedback|admin"
    r"|news(?:room|desk)?|office|desk|press|complaints?|grievances?|enquir(?:y|ies)|collector|commissioner)@"
    r"|[@.](?:gov|nic)(?:\.[a-z]{2})?$",
    re.I,
)
# The probability of personal data where a number or address of the right shape is found.
FOUND_BY_SHAPE = 0.99
FEWEST_DIGITS, LONGEST_GAP = 9, 3
AADHAAR_DIGITS, CARD_DIGITS = 12, 16
AT_SIGN, ZERO, NINE, LETTER_T, ROUND_BRACKET, SQUARE_BRACKET = map(ord, "@09t)]")


def find(text: str) -> list[tuple[int, int]]:
    """Where each begins and ends, in order."""
    found: list[tuple[int, int]] = []
    if first := MANY_DIGITS.search(text):
        found += [span for run in DIGITS.finditer(text, first.start() - len("+(")) for span in _numbers(text, run)]
        found += [account.span(1) for account in ACCOUNT.finditer(text, first.start() - ACCOUNT_LEAD)]
    if "@" in text or SPELLED_AT.search(text):
        found += [email.span() for email in EMAIL.finditer(text) if not OFFICE_EMAIL.search(email[0])]
        found += [address.span() for address in UPI.finditer(text)]
    if END_OF_PAN.search(text):
        found += [card.span() for card in PAN.finditer(text) if _is_pan(card[0])]
    return sorted(found)


def _is_pan(number: str) -> bool:
    from stdnum.in_ import pan

    return pan.is_valid(number)


def mask(text: str) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in find(text):
        if start >= done:
            pieces += text[done:start], "[personal data]"
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _numbers(text: str, run: re.Match[str]) -> Iterator[tuple[int, int]]:
    """A run of digits may be a number beside a year, a PIN code or another number."""
    if DATE.search(run[0]):
        return
    groups = list(GROUP.finditer(text, *run.span()))
    # Among many short numbers, some ten digits in a row would always pass for a mobile number.
    starts = [at for at, group in enumerate(groups) if at == 0 or len(group[0]) >= 5]
    ends = [at for at, group in enumerate(groups) if at == len(groups) - 1 or len(group[0]) >= 5]
    done = 0
    for first in starts:
        for last in reversed(ends):
            if done <= first <= last and _is_personal([group[0] for group in groups[first : last + 1]]):
                yield groups[first].start(), groups[last].end()
                done = last + 1


def _is_personal(groups: list[str]) -> bool:
    import phonenumbers
    from stdnum import luhn
    from stdnum.in_ import aadhaar

    number = "".join(character if character == "+" else str(int(character)) for character in "".join(groups))
    # Round figures are prices, and a run of years is no id.
    if len(number) < FEWEST_DIGITS or all(
        group.endswith("000") or re.fullmatch(r"(19|20)\d\d", group) for group in groups
    ):
        return False
    if number.isdigit() and len(set(map(len, groups))) == 1 and len(groups[0]) >= 4:
        if len(number) == AADHAAR_DIGITS and aadhaar.is_valid(number):
            return True
        if len(number) == CARD_DIGITS and luhn.is_valid(number):
            return True
    try:
        phone = phonenumbers.parse(number, "IN")
    except phonenumbers.NumberParseException:
        return False
    kinds = phonenumbers.PhoneNumberType
    return phonenumbers.number_type(phone) in (kinds.MOBILE, kinds.FIXED_LINE_OR_MOBILE)


def holders(comments: Strings) -> list[int]:
    """The comments in which `find` finds something."""
    return [at for at in _worth_searching(*comments, character_table()) if find(comments.text(at))]


@kernel
def _worth_searching(codes: Codes, bounds: Indices, characters: Indices) -> list[int]:
    """The few comments with a long run of digits, four digits inside a word, or an @ or (at) after a word."""
    found = []
    for comment in range(len(bounds) - 1):
        start, end = bounds[comment], bounds[comment + 1]
        digits, last_digit = 0, start
        for index in range(start + 1, end if _holds_sign(codes[start:end]) else start):
            code, before = codes[index], codes[index - 1]
            if before < TABLE_SIZE and characters[before] & KIND_MASK == DIGIT:
                digits, last_digit = digits + 1 if index - last_digit <= LONGEST_GAP + 1 else 1, index
            in_word = digits == 4 and last_digit == index and index - 9 >= start and min(code, codes[index - 5]) > NINE
            spelled = code in (ROUND_BRACKET, SQUARE_BRACKET) and before | 32 == LETTER_T
            if digits >= FEWEST_DIGITS - 1 or in_word or spelled or (code == AT_SIGN and ZERO <= before < 128):
                found.append(comment)
                break
    return found


@helper
def _holds_sign(codes: Codes) -> bool:
    """With no branch, so that the processor takes many characters at once. Any letter beyond ASCII may be a digit."""
    digits = signs = 0
    for index in range(len(codes)):
        code = codes[index]
        digits += int((code >= ZERO) & (code <= NINE) | (code >= 128))
        signs += int((code == AT_SIGN) | (code == ROUND_BRACKET) | (code == SQUARE_BRACKET))
    return digits >= 4 or signs > 0
