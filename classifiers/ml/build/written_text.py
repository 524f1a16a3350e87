"""Reads the word lists and comments that were written for the project. All of them are model-labelled."""

from collections.abc import Iterable
from pathlib import Path

WRITTEN = Path(__file__).with_name("written")


def written_comments(language: str) -> dict[str, list[str]]:
    return read_sections(WRITTEN / f"{language}_comments.txt")


def written_words(language: str) -> dict[str, list[str]]:
    return _word_lists(WRITTEN / f"{language}_words.txt")


def written_names() -> list[str]:
    return _word_lists(WRITTEN / "names.txt")["names"]


def written_themes(language: str) -> dict[str, list[str]]:
    return _word_lists(WRITTEN / f"{language}_themes.txt")


def _word_lists(path: Path) -> dict[str, list[str]]:
    return {name: " ".join(lines).split() for name, lines in read_sections(path).items()}


def read_sections(path: Path) -> dict[str, list[str]]:
    """The lines under each `[heading]`."""
    sections: dict[str, list[str]] = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lines = sections.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            lines.append(line)
    return sections


def written_concepts(language: str) -> dict[str, list[str]]:
    return _word_lists(WRITTEN / "concepts" / f"{language}.txt")


def written_groups(language: str) -> dict[str, list[dict[str, str]]]:
    """For each script, the forms of each group's name by the slot that they fill."""
    slots = ("G", "g") if language == "en" else ("G", "G:acc", "G:dat", "G:gen", "G:soc", "g")
    return {
        script: [dict(zip(slots, map(str.strip, line.split("|")), strict=True)) for line in lines]
        for script, lines in read_sections(WRITTEN / "harm" / f"{language}_groups.txt").items()
    }


def written_harm(language: str) -> list[tuple[frozenset[str], str]]:
    files = (WRITTEN / "harm" / f"{language}_{kind}.txt" for kind in ("comments", "plain", "risks", "threads"))
    return [line for file in files for line in labelled_lines(file.read_text(encoding="utf-8").splitlines())]


def labelled_lines(lines: Iterable[str]) -> list[tuple[frozenset[str], str]]:
    """From lines of `categories | text`, where `ok` stands for none."""
    pairs = (line.partition("|") for line in lines if line and not line.startswith("#"))
    return [(frozenset(names.split()) - {"ok"}, text.strip()) for names, _, text in pairs]
