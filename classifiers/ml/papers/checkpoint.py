"""A pretrained BERT or XLM-RoBERTa in Hugging Face's layout, from the hub or a folder."""

import json
import unicodedata
from pathlib import Path
from typing import Any

from classifiers.ml.errors import ModelError
from classifiers.ml.papers import runtime
from classifiers.ml.registry import REVISIONS

TOKENIZER_FILE = "tokenizer.json"
FILES = ("config.json", TOKENIZER_FILE, "model.safetensors")
FAMILIES = ("bert", "xlm-roberta")


def fetch(checkpoint: str) -> Path:
    """The checkpoint's folder, downloaded into Hugging Face's cache if it is a name."""
    folder = Path(checkpoint).expanduser()
    if not folder.is_dir():
        folder = _download(checkpoint)
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise ModelError(f"The checkpoint {checkpoint} lacks {', '.join(missing)}. Choose one that has them.")
    return folder.absolute()


def _download(name: str) -> Path:
    hub = runtime.require("huggingface_hub")
    try:
        return Path(hub.snapshot_download(name, revision=REVISIONS.get(name), allow_patterns=list(FILES)))
    except Exception as error:  # The hub's and its HTTP client's errors share no base class.
        raise ModelError(
            f"The checkpoint {name} is not a folder and could not be downloaded ({type(error).__name__}). "
            f"Check the name and the connection to huggingface.co, or put {', '.join(FILES)} in a folder "
            "and give its path."
        ) from error


def load_backbone(folder: Path) -> Any:
    runtime.import_keras()
    backbones = runtime.require("keras_hub").models.Backbone
    unreadable = runtime.require("safetensors").SafetensorError
    try:
        if json.loads((folder / "config.json").read_text()).get("model_type") not in FAMILIES:
            raise ModelError("That checkpoint is neither a BERT nor an XLM-RoBERTa. Choose one of those.")
        return backbones.from_preset(str(folder))
    except (unreadable, KeyError, ValueError) as error:
        raise ModelError(f"The checkpoint in {folder} cannot be read ({error}). Download it again.") from error


class Tokenizer:
    """The checkpoint's own `tokenizer.json`. keras-hub's rebuilt one loses most Tamil and Malayalam words."""

    def __init__(self, folder: Path) -> None:
        self.library = runtime.require("tokenizers")
        self.definition = (folder / TOKENIZER_FILE).read_bytes()
        try:
            self.compiled = self.library.Tokenizer.from_str(self.definition.decode()).compile()
        except Exception as error:  # The library raises nothing narrower.
            raise ModelError(f"{TOKENIZER_FILE} cannot be read ({error}). Download it again.") from error

    def write(self, folder: Path) -> None:
        (folder / TOKENIZER_FILE).write_bytes(self.definition)

    def encode(self, text: str, max_tokens: int) -> list[int]:
        # SentencePiece joins two-part vowel signs, but XLM-RoBERTa's tokenizer.json leaves them apart.
        text = unicodedata.normalize("NFC", text)
        return self.compiled.encode(text, padding=None, truncation=self.library.Truncation(max_tokens)).ids
