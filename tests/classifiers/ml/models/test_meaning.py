import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks.support import load
from classifiers.ml import registry
from classifiers.ml.categories import CATEGORIES
from classifiers.ml.errors import ModelError
from classifiers.ml.meaning.encoder import load_encoder
from classifiers.ml.papers.checkpoint import load_backbone
from classifiers.ml.scorer import Scorer


def test_the_encoder_computes_what_keras_hubs_bert_does(checkpoint):
    encoder, texts = load_encoder(str(checkpoint)), ["poda super padam", "unseen"]
    for text, vector in zip(texts, encoder.encode(texts).values, strict=True):
        tokens = np.array([encoder.tokenizer.encode(text, 64)])
        inputs = {"token_ids": tokens, "segment_ids": 0 * tokens, "padding_mask": np.ones_like(tokens)}
        expected = np.mean(load_backbone(checkpoint)(inputs)["sequence_output"][0], axis=0)
        np.testing.assert_allclose(vector, expected, atol=1e-3)


def test_another_encoder_is_refused(checkpoint):
    with pytest.raises(ModelError, match="is not a copy"):
        registry.build("meaning", language="ta", checkpoint=str(checkpoint)).fit([], np.zeros(0))


def test_with_no_labels_it_names_the_category_even_late_in_a_long_comment(neural_extra):
    scorer = Scorer({"en": registry.build("meaning", language="en").fit([], np.zeros(0))})
    padding = "The bus was on time today and the driver was kind to everyone. " * 20
    found = scorer.assess([padding, f"{padding} I will find you and break your legs."])
    assert found.flagged.tolist() == [False, True]
    assert CATEGORIES[found.categories[1].argmax()] == "threat"


def test_it_ranks_hate_better_than_the_fast_model(neural_extra, shared_data):
    texts, labels = load(shared_data, "harm/hatecheck_ta")
    meaning = Scorer({"ta": registry.build("meaning", language="ta")})
    assert roc_auc_score(labels, meaning.score(texts)) > max(0.76, roc_auc_score(labels, Scorer().score(texts)))
