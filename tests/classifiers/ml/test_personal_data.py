import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import luhn, verhoeff

from classifiers.ml import personal_data
from classifiers.ml.text.strings import encode

AADHAAR = "2345 6789 012" + verhoeff.calc_check_digit("23456789012")
CARD = "4000 1234 5678 901" + luhn.calc_check_digit("400012345678901")


@pytest.mark.parametrize(
    "detail",
    [
        "9876543210",
        "98765 43210",
        "+91-98765-43210",
        "09876543210",
        "987.654.3210",
        "9 8 7 6 5 4 3 2 1 0",
        "௯௮௭௬௫௪௩௨௧௦",
        "+971 50 123 4567",
        "someone@mail.example",
        "someone (at) mail (dot) example",
        "someone@okaxis",
        "ABCPQ1234R",
        AADHAAR,
        CARD,
    ],
)
@pytest.mark.parametrize("frame", ["{}", "avan number {} call pannunga", "നമ്പർ:{}."])
def test_it_is_found_and_masked(detail, frame):
    assert personal_data.holders(encode(["nalla padam", frame.format(detail)])) == [1]
    assert personal_data.mask(frame.format(detail)) == frame.format("[personal data]")


@pytest.mark.parametrize(
    "text",
    [
        "call 1098, 104 or 1800 425 1550",
        "the office is on 044-28885555",
        "gold is Rs 7,250 a gram and the budget 9,87,65,43,210",
        "on 09.08.2024 10 people came, 12-05-2020 - 13-05-2020",
        "Chennai 600 028, Kochi 682011",
        "2019 2020 2021 2022",
        "scores 98 76 54 32 10 45 67",
        "it went from 80000 to 90000, 80000-90000",
        "https://news.example/story/9876543210",
        "write to editor@news.example or collector@tn.gov.in",
    ],
)
def test_helplines_prices_dates_and_offices_are_not(text):
    assert personal_data.find(text) == []


def test_a_number_is_found_beside_a_pin_code():
    assert personal_data.mask("Madurai 625001 9876543210") == "Madurai 625001 [personal data]"


@given(st.text("0189 -+.()@aP௯", max_size=30))
def test_the_quick_look_misses_no_number(text):
    assert personal_data.holders(encode([text])) == [0] * bool(personal_data.find(text))


@pytest.mark.parametrize("address", ["ravi.press@mail.example", "helpless_priya@mail.example", "anu@my.care.example"])
def test_an_offices_word_inside_a_persons_address_does_not_spare_it(address):
    assert personal_data.mask(f"write to {address}") == "write to [personal data]"
