"""The harm network: one hidden layer over a passage's cues and n-gram scores, with an output for each category."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.categories import CATEGORIES
from classifiers.ml.kernels import chain, helper, kernel
from classifiers.ml.languages import LANGUAGES
from classifiers.ml.ngram.cues import (
    CUE_COUNT,
    NO_TABLE,
    SCORES,
    TABLE_SHAPE,
    Passages,
    ScoreTable,
    Singles,
    passages_of,
    scores_of,
)
from classifiers.ml.ngram.reading import Reading
from classifiers.ml.text.strings import Codes, Floats, Indices

# After the categories' log-odds comes what the context adds to those of the n-gram tables, or takes from them.
CONTEXT = len(CATEGORIES)
OUTPUTS = CONTEXT + 1


class Harm(NamedTuple):
    language: int
    table: ScoreTable
    cue_weights: NDArray[np.int8]  # For each cue, a row of the hidden layer's weights, in `cue_unit`s.
    cue_unit: float
    score_weights: Singles  # The same for each n-gram score, and last the bias.
    output_weights: Singles  # For each output, its weights on the hidden layer, then on the scores, then its bias.
    # What a site's own labels add to each category's log-odds.
    local: ScoreTable = NO_TABLE

    def arrays(self) -> dict[str, Any]:
        tables = [table for table in (self.table, self.local) if len(table.values)]
        fields = {name: value for name, value in self._asdict().items() if name not in ("table", "local")}
        fields |= {"values": [table.values.T for table in tables], "units": [table.units for table in tables]}
        return {f"harm_{name}": value for name, value in fields.items()}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Any]) -> "Harm":
        values, units = stored["harm_values"], stored["harm_units"]
        cues, scores, outputs = (stored[f"harm_{name}_weights"] for name in ("cue", "score", "output"))
        width, language = cues.shape[1], int(stored["harm_language"])
        # The kernels check no bounds.
        shapes = (values.shape[:0:-1], units.shape[1:], cues.shape, scores.shape, outputs.shape)
        wanted = (TABLE_SHAPE, (SCORES + 1,), (CUE_COUNT, width), (SCORES + 1, width), (OUTPUTS, width + SCORES + 1))
        if shapes != wanted or language not in range(len(LANGUAGES)):
            raise ValueError("the harm weights have the wrong shape")
        table, *local = (
            ScoreTable(np.ascontiguousarray(each.T), unit) for each, unit in zip(values, units, strict=True)
        )
        return cls(language, table, cues, float(stored["harm_cue_unit"]), scores, outputs, *local)


@chain
def harm_log_odds(harm: Harm, reading: Reading, comments: Indices) -> Floats:
    """For each comment, each output at its highest passage."""
    passages = passages_of(reading, comments, harm.language)
    return _highest(passage_log_odds(harm, reading, passages), passages.owners, len(comments))


@chain
def passage_log_odds(harm: Harm, reading: Reading, passages: Passages) -> Singles:
    scores = scores_of(harm.table, reading, passages)
    outputs = _forward(
        harm.cue_weights, harm.cue_unit, harm.score_weights, harm.output_weights, passages.cues, passages.bounds, scores
    )
    if len(harm.local.values):
        _add(outputs, scores_of(harm.local, reading, passages))
    return outputs


@helper
def _add(outputs: Singles, scores: Singles) -> None:
    for passage in range(len(scores)):
        for category in range(CONTEXT):
            outputs[passage, category] += scores[passage, category]


@kernel
def _forward(
    cue_weights: NDArray[np.int8],
    cue_unit: float,
    score_weights: Singles,
    output_weights: Singles,
    cues: Codes,
    bounds: Indices,
    scores: Singles,
) -> Singles:
    width, unit_size = cue_weights.shape[1], np.float32(cue_unit)
    outputs = np.empty((len(scores), OUTPUTS), np.float32)
    steps, hidden = np.empty(width, np.int32), np.empty(width, np.float32)
    for passage in range(len(scores)):
        _add_cues(cue_weights, cues, bounds[passage], bounds[passage + 1], steps)
        for unit in range(width):
            total = np.float32(steps[unit]) * unit_size + score_weights[SCORES, unit]
            for column in range(SCORES):
                total += scores[passage, column] * score_weights[column, unit]
            hidden[unit] = max(total, np.float32(0))
        for output in range(OUTPUTS):
            total = output_weights[output, width + SCORES]
            for unit in range(width):
                total += hidden[unit] * output_weights[output, unit]
            for column in range(SCORES):
                total += scores[passage, column] * output_weights[output, width + column]
            outputs[passage, output] = total
    return outputs


@helper
def _add_cues(weights: NDArray[np.int8], cues: Codes, start: int, end: int, steps: Codes) -> None:
    """Four at a time, which spares three writes in four."""
    for unit in range(len(steps)):
        steps[unit] = 0
    fours_end = end - (end - start) % 4
    for index in range(start, fours_end, 4):
        a, b, c, d = cues[index], cues[index + 1], cues[index + 2], cues[index + 3]
        for unit in range(len(steps)):
            steps[unit] += np.int16(weights[a, unit]) + weights[b, unit] + weights[c, unit] + weights[d, unit]
    for index in range(fours_end, end):
        a = cues[index]
        for unit in range(len(steps)):
            steps[unit] += weights[a, unit]


@kernel
def _highest(outputs: Singles, owners: Indices, comments: int) -> Floats:
    highest = np.full((comments, OUTPUTS), -np.inf)
    for passage in range(len(owners)):
        for output in range(OUTPUTS):
            highest[owners[passage], output] = max(highest[owners[passage], output], outputs[passage, output])
    return highest
