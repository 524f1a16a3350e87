"""Compares the ids that `bert` feeds each checkpoint with a second implementation of its tokenizer."""

from collections.abc import Callable

import keras_hub
import sentencepiece
import tensorflow_text
from huggingface_hub import hf_hub_download

from benchmarks.support import data_folder_argument, load, print_table
from classifiers.ml.papers.checkpoint import Tokenizer, fetch
from classifiers.ml.papers.cleaning import kumar_words
from classifiers.ml.registry import PAPER_CHECKPOINT
from classifiers.ml.text import romanise, script_of

XLM_ROBERTA = "FacebookAI/xlm-roberta-base"
FILES = {"Tamil": "dravidiancodemix/ta_dev", "Malayalam": "dravidiancodemix/ml_dev"}
NO_LIMIT = 100_000

Encoder = Callable[[list[str]], list[list[int]]]


def original_bert() -> Encoder:
    tokenizer = tensorflow_text.BertTokenizer(hf_hub_download(PAPER_CHECKPOINT, "vocab.txt"), lower_case=True)
    return lambda texts: tokenizer.tokenize(texts).merge_dims(1, 2).to_list()


def original_xlm_roberta() -> Encoder:
    pieces = sentencepiece.SentencePieceProcessor(hf_hub_download(XLM_ROBERTA, "sentencepiece.bpe.model"))
    # The checkpoint numbers SentencePiece's pieces from one higher, and its unknown piece 3.
    return lambda texts: [[piece + 1 if piece else 3 for piece in row] for row in pieces.encode(texts)]


def muram_encoder(checkpoint: str) -> Encoder:
    tokenizer = Tokenizer(fetch(checkpoint))
    return lambda texts: [tokenizer.encode(text, NO_LIMIT)[1:-1] for text in texts]


def unknown_share(encode: Encoder, texts: list[str], unknown_id: int) -> str:
    words = encode([word for text in texts for word in text.split()])
    return f"{sum(unknown_id in ids for ids in words) / len(words):.1%}"


def main() -> None:
    data_folder, rows = data_folder_argument(__doc__), []
    checkpoints = {PAPER_CHECKPOINT: (original_bert(), 100), XLM_ROBERTA: (original_xlm_roberta(), 3)}
    for checkpoint, (original, unknown_id) in checkpoints.items():
        ours, rebuilt = (
            muram_encoder(checkpoint),
            keras_hub.tokenizers.Tokenizer.from_preset(f"hf://{checkpoint}"),
        )
        for language, file in FILES.items():
            native = [text for text in load(data_folder, file).texts if script_of(text) == "native"]
            texts = [" ".join(kumar_words(text)) for text in native]
            same = sum(left == right for left, right in zip(ours(texts), original(texts), strict=True))
            cases = [(ours, texts), (ours, [romanise(text) for text in texts]), (rebuilt, texts)]
            shares = [unknown_share(encode, words, unknown_id) for encode, words in cases]
            rows.append([f"`{checkpoint}`", language, f"{same} of {len(texts)}", *shares])
    headings = [
        "checkpoint",
        "script",
        "same ids",
        "unknown words",
        "romanised first",
        "keras-hub's tokenizer",
    ]
    print_table("Tokenizers on comments in native script", headings, rows)


if __name__ == "__main__":
    main()
