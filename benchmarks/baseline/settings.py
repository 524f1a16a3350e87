"""Muram's settings, with the bare views that intake is compared against."""

from muram.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.baseline.urls"
