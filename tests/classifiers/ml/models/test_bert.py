import shutil

import numpy as np
import pytest

from classifiers.ml.errors import ModelError
from classifiers.ml.papers.checkpoint import Tokenizer, load_backbone
from classifiers.ml.storage import load_model, save_model

NATIVE = ["இந்த படம் அருமை", "கொஞ்சம் பொறு", "ഈ പാട്ട് കൊള്ളാം", "അവൻ Super ആണ്"]


def test_ids_equal_those_of_berts_original_tokenizer(checkpoint):
    tensorflow_text = pytest.importorskip("tensorflow_text")
    original = tensorflow_text.BertTokenizer(str(checkpoint / "vocab.txt"), lower_case=True)
    expected = [[2, *ids, 3] for ids in original.tokenize(NATIVE).merge_dims(1, 2).to_list()]
    assert [Tokenizer(checkpoint).encode(text, 96) for text in NATIVE] == expected
    assert not any(1 in ids for ids in expected)  # [UNK]


def test_long_text_is_cut_but_keeps_its_end_mark(checkpoint):
    assert Tokenizer(checkpoint).encode("poda " * 50, 5) == [2, 4, 4, 4, 3]


def test_xlm_roberta_tunes_the_seen_tokens_and_outlives_its_checkpoint(make_checkpoint, quick_model, rows, tmp_path):
    folder = make_checkpoint("xlm-roberta")
    pretrained = load_backbone(folder).token_embedding.embeddings.numpy()
    model = quick_model("bert", checkpoint=str(folder), romanise=True).fit(*rows)
    save_model(model, tmp_path / "model.zip")
    shutil.rmtree(folder)
    loaded = load_model(tmp_path / "model.zip")

    assert loaded.score(*rows) > 0.9
    np.testing.assert_allclose(loaded.predict_proba(rows.texts), model.predict_proba(rows.texts), atol=1e-6)
    backbone = next(layer for layer in loaded.network_.layers if hasattr(layer, "token_embedding"))
    changed = np.flatnonzero((backbone.token_embedding.embeddings.numpy() != pretrained).any(axis=1))
    assert set(changed) <= {token for text in rows.texts for token in loaded.token_ids(text)}
    assert loaded.token_ids("poda")[1] in changed
    assert loaded.token_ids("unseen")[1] not in changed


def test_a_name_is_fetched_from_the_hub(checkpoint, quick_model, rows, monkeypatch):
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda name, **_: {"maker/tiny": checkpoint}[name])
    model = quick_model("bert", checkpoint="maker/tiny", epochs=1, batch_size=64).fit(*rows)
    assert model.token_ids("Poda!") == [2, 4, 3]


def test_a_failed_download_says_what_to_do(quick_model, rows, monkeypatch):
    def unreachable(name, **_):
        raise ConnectionError

    model = quick_model("bert", checkpoint="maker/tiny")
    monkeypatch.setattr("huggingface_hub.snapshot_download", unreachable)
    with pytest.raises(ModelError, match=r"maker/tiny .* could not be downloaded .* give its path"):
        model.fit(*rows)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", None, "lacks model.safetensors"),
        ("model.safetensors", "half a download", "Download it again"),
        ("tokenizer.json", "{", "Download it again"),
        ("config.json", '{"model_type": "gpt2"}', "neither a BERT nor"),
    ],
)
def test_an_unusable_checkpoint_says_what_is_wrong(make_checkpoint, quick_model, rows, file, content, message):
    folder = make_checkpoint()
    (folder / file).unlink()
    if content:
        (folder / file).write_text(content)
    with pytest.raises(ModelError, match=message):
        quick_model("bert", checkpoint=str(folder)).fit(*rows)
