from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.metrics import f1_score

from classifiers.ml.errors import ModelError
from classifiers.ml.papers import runtime

pytestmark = pytest.mark.usefixtures("neural_extra")


def epochs_of(model, rows, **arguments):
    steps = []
    model.fit(*rows, progress=steps.append, **arguments)
    return [step.figures for step in steps if step.figures]


def test_a_papers_own_epochs_all_run_and_the_given_validation_rows_are_scored(quick_model, rows):
    model = quick_model("cnn", batch_size=8)
    epochs = epochs_of(model, rows, validation=(rows.texts, 1 - rows.labels))
    assert [figures["epoch"] for figures in epochs] == [1, 2, 3, 4]
    assert epochs[-1]["loss"] < epochs[0]["loss"]
    assert epochs[-1]["f1"] == 0


def test_stops_early_and_keeps_the_best_epoch(quick_model, rows):
    # Validation labels that contradict the training ones make every later epoch worse.
    model = quick_model("cnn", epochs=100, patience=2, learning_rate=0.002)
    scores = [figures["f1"] for figures in epochs_of(model, rows, validation=(rows.texts, 1 - rows.labels))]
    assert len(scores) == 3
    assert f1_score(1 - rows.labels, model.predict(rows.texts), average="weighted") == scores[0] > scores[-1]


def test_char_dnn_ends_by_learning_from_the_rows_that_it_held_out(quick_model, rows):
    texts = [f"{text} q{chr(0x0D15 + row % 30)}{chr(0x0D15 + row // 30)}" for row, text in enumerate(rows.texts)]
    model = quick_model("char-dnn", analyzer="word", longest_ngram=1, epochs=1)
    assert len(epochs_of(model, (texts, rows.labels))) == 1
    assert {text.split()[-1] for text in texts} <= set(model.vectorizer_.vocabulary_)


def test_another_seed_gives_another_network(quick_model, rows):
    first, second = (quick_model("cnn", seed=seed, epochs=1).fit(*rows) for seed in (0, 1))
    assert not np.allclose(first.predict_proba(rows.texts), second.predict_proba(rows.texts))


def test_cancelling_takes_effect_within_the_epoch(quick_model, rows):
    messages = []

    def cancel_on_a_batch(step):
        messages.append(step.message)
        if "batch" in step.message:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        quick_model("cnn", batch_size=4).fit(*rows, progress=cancel_on_a_batch)
    assert messages[-1] == "Epoch 1, batch 1 of 12"


def test_running_out_of_memory_says_what_to_do(quick_model, rows, monkeypatch):
    def exhausted(*arguments):
        raise runtime.require("tensorflow").errors.ResourceExhaustedError(None, None, "OOM")

    monkeypatch.setattr("keras.Model.train_on_batch", exhausted)
    with pytest.raises(ModelError, match="Lower the batch size"):
        quick_model("cnn").fit(*rows)


def test_divergence_says_what_to_do(quick_model, rows):
    with pytest.raises(ModelError, match="Lower the learning rate"):
        quick_model("char-dnn", learning_rate=float("inf")).fit(*rows)


def test_a_reported_gpu_gets_memory_growth_and_mixed_precision(quick_model, rows, monkeypatch):
    """The GPU is pretended: the half-precision arithmetic runs on the CPU."""
    grown, policies = [], set()
    keras, config = runtime.import_keras(), runtime.require("tensorflow").config
    gpu, train_on_batch = SimpleNamespace(name="gpu"), keras.Model.train_on_batch

    def note_precision(network, *batch):
        policies.add(network.layers[1].dtype_policy.name)
        return train_on_batch(network, *batch)

    with monkeypatch.context() as pretence:
        pretence.setattr(config, "list_physical_devices", lambda kind: [gpu])
        pretence.setattr(config.experimental, "set_memory_growth", lambda *setting: grown.append(setting))
        pretence.setattr(config.experimental, "get_device_details", lambda _: {"device_name": "T4"})
        device = runtime.device_name.__wrapped__()
    monkeypatch.setattr(runtime, "device_name", lambda: device)
    monkeypatch.setattr(keras.Model, "train_on_batch", note_precision)
    model = quick_model("cnn", batch_size=16).fit(*rows)

    assert (model.device_, grown, policies) == ("GPU (T4)", [(gpu, True)], {"mixed_float16"})
    assert {layer.dtype_policy.name for layer in model.network_.layers} == {"float32"}
    assert model.score(*rows) > 0.9


def test_the_hybrid_has_the_papers_shapes(quick_model, rows):
    model = quick_model("attention-bilstm-cnn", lstm_width=512)
    model._learn_encoding(rows.texts, lambda step: None)
    network = model._new_network(runtime.import_keras())
    inputs = model._feed(rows.texts).inputs([0])
    assert (inputs["characters"].shape, inputs["words"].shape) == ((1, 200, 70), (1, 30, 100))
    assert network.layers[-1].input.shape == (None, 640)
