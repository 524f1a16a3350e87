"""Whether the labelling loop teaches the model quickly, estimates missed abuse truly, and finds wrong labels."""

import logging
import random
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from benchmarks.replay import new_site

# isort: split
from annotation.cards import lease_cards
from annotation.examples import NewText
from annotation.importing import receive_labels
from annotation.mislabelled import rank_mislabelled
from annotation.models import Queue
from benchmarks.comment_stream import stream
from benchmarks.peers import scikit_learn_pipeline
from benchmarks.support import Labelled, best_cpu_seconds, data_folder_argument, load, print_table
from classifiers.models import Label, ModelVersion
from common.database.bulk import batched
from moderation.stats.audit import audited, estimate_missed_abuse

BUDGETS = (0, 100, 200, 300, 500, 700, 1000, 1400, 2000)
SEEDS = range(5)
# Each seed sees another part of the file, or the most useful comments would be the same every time.
SHARE_STREAMED = 0.9
AUDIT_SHARE, ROUNDS = 0.1, 4
SHARE_FLIPPED = 0.1
MANY_LABELS = 50_000


def shuffled(rows: Labelled, seed: int) -> Labelled:
    return rows.take(np.random.default_rng(seed).permutation(len(rows.texts))[: int(SHARE_STREAMED * len(rows.texts))])


def learning_curve(language: str, rows: Labelled, test: Labelled, order: str) -> list[float]:
    with new_site(language, rows) as site:
        site.send(rows.texts)
        curve, texts = [site.weighted_f1(test)], iter(rows.texts)
        for spent, budget in pairwise(BUDGETS):
            if order == "most useful":
                site.label_most_useful(budget - spent)
            else:
                site.label_in_order(texts, budget - spent)
            site.retrain()
            curve.append(site.weighted_f1(test))
        return curve


def flagged_and_audit_only(language: str, rows: Labelled, test: Labelled, seed: int) -> list[float]:
    """Weighted F1 before and after, the true share of abuse that got through, and the audit's estimate of it."""
    random.seed(seed)
    with new_site(language, rows, AUDIT_SHARE) as site:
        before, passed = site.weighted_f1(test), []
        for texts in batched(rows.texts, len(rows.texts) // ROUNDS):
            receipts = zip(texts, site.send(texts), strict=True)
            abuse = [one for text, one in receipts if site.truth[text] == "offensive" and one["language"] == language]
            passed += [receipt["status"] == "approved" for receipt in abuse]
            site.moderate()
            site.label_audit()
            site.retrain()
        estimate = estimate_missed_abuse(audited(language)).abuse_missed
        return [before, site.weighted_f1(test), float(np.mean(passed)), *estimate]


def store_labels(language: str, rows: Labelled) -> None:
    for batch in batched(zip(*rows, strict=True), 1000):
        texts = [NewText(text, language) for text, _ in batch]
        receive_labels(texts=texts, labels=[Label.of(label) for _, label in batch], sender="benchmark")


def flips_found(language: str, rows: Labelled, seed: int) -> int:
    first_copies = rows.take({text: at for at, text in enumerate(rows.texts)}.values())
    flipped = np.random.default_rng(seed).random(len(first_copies.texts)) < SHARE_FLIPPED
    with new_site(language, first_copies) as site:
        store_labels(language, Labelled(first_copies.texts, first_copies.labels ^ flipped))
        rank_mislabelled(language)
        cards = lease_cards(queue=Queue.MISLABELLED, person=site.person, count=100)
        return sum(card.example.label != site.truth[card.example.text] for card in cards)


def retraining_seconds(data_folder: Path) -> dict[str, float]:
    comments = list(islice(stream(data_folder), MANY_LABELS))
    rows = Labelled([one["text"] for one in comments], np.array([one["label"] == "offensive" for one in comments]))
    with new_site("ta", rows) as site:
        store_labels("ta", rows)

        def retrain() -> None:
            # Or the second run would be skipped, since nothing has changed.
            ModelVersion.objects.update(fingerprint="")
            site.retrain()

        jobs = {"Muram's whole run": retrain, "One fit of the pipeline": lambda: scikit_learn_pipeline().fit(*rows)}
        return best_cpu_seconds(jobs, 2)


def main() -> None:
    logging.disable(logging.INFO)
    data = data_folder_argument(__doc__)
    tasks = {
        code: (load(data, f"hasoc2020/{code}_train"), load(data, f"hasoc2020/{code}_test")) for code in ("ta", "ml")
    }
    curves = {
        (language, order): np.array([learning_curve(language, shuffled(rows, seed), test, order) for seed in SEEDS])
        for language, (rows, test) in tasks.items()
        for order in ("most useful", "random")
    }
    table = [(*key, *seeds.mean(axis=0).tolist()) for key, seeds in curves.items()]
    print_table("Weighted F1 by labels spent", ["Language", "Order", *(f"{n:,}" for n in BUDGETS)], table)

    table = []
    for language, (rows, test) in tasks.items():
        runs = np.array([flagged_and_audit_only(language, shuffled(rows, seed), test, seed) for seed in SEEDS])
        covered = int(((runs[:, 4] <= runs[:, 2]) & (runs[:, 2] <= runs[:, 5])).sum())
        table.append((language, *runs.mean(axis=0)[:4].tolist(), f"{covered} of {len(SEEDS)}"))
    headings = ["Language", "F1 before", "F1 after", "Abuse missed", "Its estimate", "Intervals that hold the truth"]
    print_table("Only flagged comments and the audit are labelled", headings, table)

    found = {language: [flips_found(language, rows, seed) for seed in SEEDS] for language, (rows, _) in tasks.items()}
    table = [(language, f"{np.mean(counts):.0f}", min(counts)) for language, counts in found.items()]
    print_table("Flipped labels among the first 100 probably mislabelled", ["Language", "Mean", "Worst seed"], table)
    print_table(f"Retraining on {MANY_LABELS:,} labels", ["", "CPU seconds"], retraining_seconds(data).items())


if __name__ == "__main__":
    main()
