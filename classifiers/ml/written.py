"""Reads the word lists and comments that were written for the project. All of them are model-labelled."""

from classifiers.ml.shipped import STARTERS


def written_comments(language: str) -> dict[str, list[str]]:
    return _sections(f"{language}_comments.txt")


def written_words(language: str) -> dict[str, list[str]]:
    return {name: " ".join(lines).split() for name, lines in _sections(f"{language}_words.txt").items()}


def _sections(file_name: str) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    for line in (STARTERS / "written" / file_name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lines = sections.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            lines.append(line)
    return sections
