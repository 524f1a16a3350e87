"""Text handling, estimators and metrics. Nothing here imports Django."""
