"""Models made of other registry models. Every member trains on the same rows with the same seed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from classifiers.ml import registry
from classifiers.ml.base import Listener, TextClassifier, Validation
from classifiers.ml.papers.training import share_of


@dataclass(kw_only=True, eq=False, repr=False)
class Ensemble(TextClassifier):
    """`epochs`, unless 0s each neural member's own. `member_settings` is keyed by member name."""

    language: str = "ta"
    seed: int = 0
    epochs: int = 0
    member_settings: dict[str, dict[str, Any]] | None = None

    def member_names(self) -> Sequence[str]:
        raise NotImplementedError

    def combine(self, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        """One probability a comment, from a row of them for each member."""
        return scores.mean(axis=0)

    def fit(
        self,
        texts: Sequence[str],
        labels: ArrayLike,
        *,
        validation: Validation | None = None,
        progress: Listener | None = None,
    ) -> Self:
        self.members_ = self.new_members()
        for position, (name, member) in enumerate(self.members_.items()):
            listener = share_of(progress, name, position, len(self.members_))
            member.fit(texts, labels, validation=validation, progress=listener)
            if member.device_ != "CPU":
                self.device_ = member.device_
        return self

    def offensive_probability(self, texts: Sequence[str]) -> NDArray[np.float64]:
        return self.combine(np.array([member.offensive_probability(texts) for member in self.members_.values()]))

    def write_state(self, folder: Path) -> None:
        for name, member in self.members_.items():
            (folder / name).mkdir()
            member.write_state(folder / name)

    def read_state(self, folder: Path) -> None:
        self.members_ = self.new_members()
        for name, member in self.members_.items():
            member.read_state(folder / name)

    def new_members(self) -> dict[str, TextClassifier]:
        return {
            name: registry.build(name, language=self.language, seed=self.seed, **self._settings_of(name))
            for name in self.member_names()
        }

    def _settings_of(self, name: str) -> dict[str, Any]:
        epochs = {"epochs": self.epochs} if self.epochs and registry.find_entry(name).neural else {}
        return {**epochs, **(self.member_settings or {}).get(name, {})}


class MaxEnsemble(Ensemble):
    """Zhu and Zhou (2020): each class takes its highest probability among the three networks."""

    def member_names(self) -> Sequence[str]:
        return ("lstm-conv", "cnn", "bilstm-conv")

    def combine(self, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        offensive, not_offensive = scores.max(axis=0), (1 - scores).max(axis=0)
        return offensive / (offensive + not_offensive)


@dataclass(kw_only=True, eq=False, repr=False)
class Vote(Ensemble):
    members: list[str] = field(default_factory=lambda: ["bilstm", "bert"])

    def member_names(self) -> Sequence[str]:
        return self.members
