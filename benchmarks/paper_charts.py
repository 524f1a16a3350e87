"""The confusion matrix and ROC curves of one model on one task, as Kumar et al. draw them."""

from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import ConfusionMatrixDisplay, confusion_matrix, roc_auc_score, roc_curve

from benchmarks.paper_runs import Run, Task

CLASSES = ("Not offensive", "Offensive")


def draw(task: Task, row: str, run: Run, path: Path) -> None:
    labels, scores = task.test.labels, np.array(run.test)
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    figure.suptitle(f"{row} on {task.name} ({len(labels)} test comments)")
    matrix, curves = figure.subplots(1, 2)
    confusion = confusion_matrix(labels, scores >= run.threshold)
    ConfusionMatrixDisplay(confusion, display_labels=CLASSES).plot(ax=matrix, cmap="Blues", colorbar=False)

    lines = {CLASSES[1]: (labels, scores), CLASSES[0]: (1 - labels, 1 - scores)}
    lines["Micro average"] = (np.r_[labels, 1 - labels], np.r_[scores, 1 - scores])
    for (name, line), style in zip(lines.items(), ("-", "--", ":"), strict=True):
        curves.plot(*roc_curve(*line)[:2], style, label=f"{name} (AUC {roc_auc_score(*line):.3f})")
    curves.plot([0, 1], [0, 1], color="lightgrey")
    curves.set(xlabel="False positive rate", ylabel="True positive rate")
    curves.legend(loc="lower right")

    path.parent.mkdir(parents=True, exist_ok=True)
    # Fixed ids and no date, so that the same figures give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "muram"}):
        figure.savefig(path, metadata={"Date": None})
