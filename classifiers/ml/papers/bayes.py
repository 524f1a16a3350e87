"""Two scikit-learn calculations redone for sparse matrices, where its own are dense or slow."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import rel_entr, softmax
from sklearn.base import BaseEstimator
from sklearn.utils.sparsefuncs import mean_variance_axis

VARIANCE_SMOOTHING = 1e-9


class SparseGaussianNB(BaseEstimator):
    """`GaussianNB` without the dense matrix, which takes 80 kB a comment."""

    def fit(self, features: Any, labels: NDArray[np.int64]) -> Self:
        moments = np.array([mean_variance_axis(features[labels == label], axis=0) for label in (0, 1)])
        widest = mean_variance_axis(features, axis=0)[1].max() or 1.0
        self.means_, self.variances_ = moments[:, 0], moments[:, 1] + VARIANCE_SMOOTHING * widest
        self.priors_ = np.bincount(labels) / len(labels)
        return self

    def predict_proba(self, features: Any) -> NDArray[np.float64]:
        # (x - mean)² / variance, multiplied out so that zeros cost nothing.
        distances = (
            features.power(2) @ (1 / self.variances_).T
            - 2 * (features @ (self.means_ / self.variances_).T)
            + (self.means_**2 / self.variances_).sum(axis=1)
        )
        return softmax(np.log(self.priors_) - (distances + np.log(self.variances_).sum(axis=1)) / 2, axis=1)


def mutual_information(counts: Any, labels: NDArray[np.int64]) -> NDArray[np.float64]:
    """`mutual_info_classif` for word counts, all columns at once."""
    classes = np.eye(2)[labels] / len(labels)
    priors = classes.sum(axis=0)
    present = [(counts == count).T @ classes for count in np.unique(counts.data)]
    joint = np.array([np.maximum(priors - sum(present), 0), *present])
    return rel_entr(joint, joint.sum(axis=2, keepdims=True) * priors).sum(axis=(0, 2))
