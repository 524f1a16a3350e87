"""Numbering of words or characters for a network's input."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self


class Vocabulary:
    """Tokens count from 1, the commonest first; 0 is padding. Unknown tokens are dropped."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self.ids = {token: number for number, token in enumerate(tokens, start=1)}

    @classmethod
    def learn(cls, rows: Iterable[Iterable[str]], limit: int | None = None) -> Self:
        counts = Counter(token for row in rows for token in row)
        return cls([token for token, _ in counts.most_common(limit)])

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(json.loads((folder / "vocabulary.json").read_text()))

    def write(self, folder: Path) -> None:
        (folder / "vocabulary.json").write_text(json.dumps(list(self.ids)))

    def encode(self, tokens: Iterable[str]) -> list[int]:
        return [self.ids[token] for token in tokens if token in self.ids]

    def __len__(self) -> int:
        return len(self.ids)
