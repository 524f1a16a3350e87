"""Fills the slots of written lines with groups' names, contact details and ids."""

import re
from collections.abc import Mapping
from random import Random
from string import ascii_lowercase

from classifiers.ml.text import script_of

SLOT = re.compile(r"\{([\w:]+)\}")


def any_group(groups: Mapping[str, list[dict[str, str]]], text: str, chance: Random) -> dict[str, str]:
    return chance.choice(groups["native" if "native" in groups and script_of(text) != "roman" else "roman"])


def filled(line: str, group: Mapping[str, str], chance: Random) -> str:
    def digits(count: int) -> str:
        return "".join(chance.choices("0123456789", k=count))

    details = {
        "phone": f"9{digits(4)}{chance.choice(['', ' '])}{digits(5)}",
        "aadhaar": " ".join(digits(4) for _ in range(3)),
        "pan": f"ABCPQ{digits(4)}R",
        "email": f"name{digits(2)}@mail.example",
        "upi": f"name{digits(2)}@bank",
        "account": digits(14),
    }
    return SLOT.sub(lambda slot: group.get(slot[1]) or details.get(slot[1]) or group["G"], line)


def with_ids(link: str, chance: Random) -> str:
    return SLOT.sub(lambda _: "".join(chance.choices(ascii_lowercase + "0123", k=chance.randint(5, 11))), link)
