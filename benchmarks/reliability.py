"""What the soak and the random kills share. Their workload and checker are those of tests/faults."""

import re
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from django.conf import settings

from benchmarks.support import load, print_table
from tests.faults.checker import breaches
from tests.faults.deployment import EMBEDDED, SERVICES, Deployment
from tests.faults.workload import Workload

Result = TypeVar("Result")

BREACHES, FAILURES, UNTRIED = "promises broken", "unexpected answers", "parts of the workload that never ran"
# But for the polls that wait for the server to start.
ERROR_LINE = re.compile(r" (?:ERROR|CRITICAL) (?!.*/readyz$)", re.MULTILINE)

# The stand-in for Coral tells the time through Django.
settings.configure()


def real_texts(data_folder: Path) -> list[str]:
    return [text for name in ("ta_dev", "ml_dev") for text in load(data_folder, f"dravidiancodemix/{name}").texts]


def on_both_setups(run: Callable[[str], Result]) -> dict[str, Result]:
    """Side by side, since a run mostly waits."""
    setups = (EMBEDDED, SERVICES)
    with ThreadPoolExecutor() as pool:
        return dict(zip(setups, pool.map(run, setups), strict=True))


def outcome(deployment: Deployment, workload: Workload) -> dict[str, object]:
    broken = breaches(deployment, seconds=600)
    comments, decisions, labels, erasures = deployment.acknowledged.counts()
    webhooks = deployment.receiver.received
    runs = deployment.install.rows("SELECT status, attempts FROM classifiers_trainingrun")
    done = {
        "comments acknowledged": comments,
        "decisions acknowledged": decisions,
        "labels acknowledged": labels,
        "erasures acknowledged": erasures,
        "comments posted on Coral": len(deployment.coral.comments),
        "statuses written to Coral": len(deployment.coral.writes),
        "alerts received": len(deployment.chat.calls),
        "webhooks received": len(webhooks),
    }
    return {
        **done,
        "of them more than once": sum(times > 1 for times in webhooks.values()),
        "training runs": dict(Counter(status for status, _ in runs)),
        "of them started again": sum(attempts > 1 for _, attempts in runs),
        "requests retried": dict(workload.retried) or 0,
        "decisions answered with a conflict": workload.conflicts,
        "errors in the log": len(ERROR_LINE.findall(deployment.log)),
        UNTRIED: [name for name, count in done.items() if not count] or 0,
        FAILURES: workload.unexpected or 0,
        BREACHES: broken or 0,
    }


def conclude(outcomes: dict[str, dict[str, object]], also_none: tuple[str, ...] = ()) -> None:
    """Prints them by set-up, and exits with 1 if anything went wrong."""
    names = next(iter(outcomes.values()))
    print_table("Outcome", ["", *outcomes], ([name, *(one[name] for one in outcomes.values())] for name in names))
    sys.exit(any(one[name] for one in outcomes.values() for name in (BREACHES, FAILURES, UNTRIED, *also_none)))
