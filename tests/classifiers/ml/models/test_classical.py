import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_selection import mutual_info_classif
from sklearn.naive_bayes import GaussianNB

from classifiers.ml.errors import ModelError
from classifiers.ml.papers.bayes import SparseGaussianNB, mutual_information
from classifiers.ml.papers.rows import hold_out


@pytest.fixture
def counts_and_labels():
    generator = np.random.default_rng(0)
    labels = (generator.random(200) < 0.3).astype(int)
    return sparse.csr_matrix(generator.poisson(0.3 + 0.2 * labels[:, None], (200, 12))), labels


def test_sparse_gaussian_bayes_equals_scikit_learns(counts_and_labels):
    counts, labels = counts_and_labels
    expected = GaussianNB().fit(counts.toarray(), labels).predict_proba(counts.toarray())
    weights = counts.astype(float)
    np.testing.assert_allclose(SparseGaussianNB().fit(weights, labels).predict_proba(weights), expected)


def test_mutual_information_equals_scikit_learns(counts_and_labels):
    expected = mutual_info_classif(*counts_and_labels, discrete_features=True)
    np.testing.assert_allclose(mutual_information(*counts_and_labels), expected, atol=1e-12)


def test_word_bayes_keeps_the_telling_words(quick_model, rows):
    assert list(quick_model("word-nb", words_kept=1).fit(*rows).vocabulary_.ids) == ["poda"]


def test_word_ngrams_keep_native_words_whole(quick_model, rows):
    model = quick_model("char-lr", analyzer="word", longest_ngram=2).fit(*rows)
    assert {"முட்டாள்", "പോടാ മണ്ടൻ"} <= set(model.vectorizer_.vocabulary_)


@pytest.mark.parametrize("name", ["char-svm", "char-nb", "word-nb"])
def test_two_comments_of_each_class_are_enough(quick_model, name):
    model = quick_model(name).fit(["semma padam", "semma paattu", "poda loosu", "poda muttal"], [0, 0, 1, 1])
    assert model.predict(["semma padam", "poda loosu"]).tolist() == [0, 1]


def test_comments_with_no_words_are_refused(quick_model):
    with pytest.raises(ModelError, match="no words"):
        quick_model("char-lr").fit(["!", "?", "..", ""], [0, 0, 1, 1])


def test_a_rare_class_is_on_both_sides_of_the_split():
    labels = np.array([1, 1] + [0] * 50)
    kept, held = hold_out(labels, seed=3)
    assert sorted([*kept, *held]) == list(range(52))
    assert (np.bincount(labels[kept]).tolist(), np.bincount(labels[held]).tolist()) == ([40, 1], [10, 1])
