"""A `Reading` as sparse matrices of counts. Apart from it, so that scoring never imports SciPy."""

import numpy as np
from scipy.sparse import csr_array

from classifiers.ml.ngram.ngrams import BUCKETS
from classifiers.ml.ngram.reading import UNREAD, Reading


def comments_by_words(reading: Reading) -> csr_array:
    sizes = np.diff(reading.comment_bounds)
    owners, is_read = np.repeat(np.arange(len(sizes)), sizes), reading.word_ids != UNREAD
    shape = len(sizes), len(reading.vocabulary.bounds) - 1
    return csr_array((np.ones(is_read.sum()), (owners[is_read], reading.word_ids[is_read])), shape)


def words_by_buckets(reading: Reading) -> csr_array:
    buckets, bounds = reading.ngrams
    return csr_array((np.ones(len(buckets)), buckets, bounds), (len(bounds) - 1, BUCKETS))
