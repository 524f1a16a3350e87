"""Every model that can be trained, by name. Importing this loads no estimator and no ML library."""

from __future__ import annotations

import importlib
import inspect
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

from classifiers.ml.errors import ModelError

if TYPE_CHECKING:
    from classifiers.ml.base import TextClassifier

DEFAULT_MODEL = "adapted"
PAPER_CHECKPOINT = "google-bert/bert-base-multilingual-uncased"
MEANING_CHECKPOINT = "sentence-transformers/LaBSE"
REVISIONS = {
    PAPER_CHECKPOINT: "7cbf9a625e29989f6b9c6c2fa68234c304f7e38f",
    MEANING_CHECKPOINT: "836121a0533e5664b21c7aacc5d22951f2b8b25b",
}

SettingValue = int | float | str | bool | list[str]
SWITCH_WORDS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


def gettext_noop(message: str) -> str:
    """Marks a text for the catalogues. The pages translate it."""
    return message


@dataclass(frozen=True)
class Setting:
    """A constructor argument that an admin may change. Its type is that of its default."""

    name: str
    label: str
    default: SettingValue
    choices: tuple[str, ...] | None = None
    minimum: float | None = None
    maximum: float | None = None

    def clean(self, given: Any) -> SettingValue:
        """A blank means the default, as an empty form field does."""
        if given is None or (isinstance(given, str) and not given.strip()):
            given = self.default
        if isinstance(self.default, list):
            return self._clean_list(given)
        word = str(given).strip()
        if isinstance(self.default, bool):
            if word.lower() not in SWITCH_WORDS:
                self._reject(word, "yes or no")
            return SWITCH_WORDS[word.lower()]
        if isinstance(self.default, str):
            return self._clean_choice(word)
        return self._clean_number(word)

    def _clean_list(self, given: Any) -> list[str]:
        parts = given if isinstance(given, list | tuple) else str(given).split(",")
        words = dict.fromkeys(word for part in parts if (word := str(part).strip()))
        if not words:
            self._reject(given, "a list of at least one name")
        return [self._clean_choice(word) for word in words]

    def _clean_choice(self, word: str) -> str:
        if self.choices and word not in self.choices:
            self._reject(word, f"one of {', '.join(self.choices)}")
        return word

    def _clean_number(self, word: str) -> int | float:
        whole = isinstance(self.default, int)
        try:
            number = float(word)
        except ValueError:
            number = math.nan
        if not math.isfinite(number) or (whole and not number.is_integer()):
            self._reject(word, "a whole number" if whole else "a number")
        if self.minimum is not None and number < self.minimum:
            self._reject(word, f"at least {self.minimum:g}")
        if self.maximum is not None and number > self.maximum:
            self._reject(word, f"at most {self.maximum:g}")
        return int(number) if whole else number

    def _reject(self, given: Any, wanted: str) -> NoReturn:
        raise ModelError(f"The setting {self.name} must be {wanted}, not {given!r}.")


@dataclass(frozen=True)
class ModelEntry:
    """`estimator` is `module:Class` under classifiers.ml. `duration` is for 4,000 comments on a CPU."""

    name: str
    estimator: str
    summary: str
    duration: str
    settings: tuple[Setting, ...] = ()
    neural: bool = False
    needs_labels: bool = True

    def load_class(self) -> type[TextClassifier]:
        module, class_name = self.estimator.split(":")
        return getattr(importlib.import_module(f"classifiers.ml.{module}"), class_name)


def _training(epochs: int, batch_size: int, learning_rate: float) -> tuple[Setting, ...]:
    return (
        Setting("epochs", gettext_noop("Epochs"), epochs, minimum=1, maximum=1000),
        Setting("batch_size", gettext_noop("Batch size"), batch_size, minimum=1, maximum=4096),
        Setting("learning_rate", gettext_noop("Learning rate"), learning_rate, minimum=1e-8, maximum=1),
    )


TFIDF = (
    Setting(
        "analyzer", gettext_noop("N-grams (char_wb: characters within words)"), "char_wb", ("char_wb", "char", "word")
    ),
    Setting("longest_ngram", gettext_noop("Longest n-gram"), 6, minimum=1, maximum=10),
    Setting("max_features", gettext_noop("N-grams kept"), 10_000, minimum=10, maximum=200_000),
)
MEMBER_EPOCHS = Setting("epochs", gettext_noop("Epochs (0 for each member's own)"), 0, minimum=0, maximum=1000)

SINGLE_MODELS = (
    ModelEntry(
        "adapted",
        "ngram.adapted:Adapted",
        gettext_noop("The starter adapted to your labels. Fast, and the one to begin with."),
        gettext_noop("under a minute"),
    ),
    ModelEntry(
        "ngram",
        "ngram.estimator:Ngram",
        gettext_noop("Character and word n-grams across scripts and spellings, from your labels alone."),
        gettext_noop("under a minute"),
    ),
    ModelEntry(
        "starter",
        "ngram.starter:Starter",
        gettext_noop("The model that ships with Muram, trained on public data. Needs no labels."),
        gettext_noop("a moment"),
        needs_labels=False,
    ),
    ModelEntry(
        "meaning",
        "meaning.estimator:Meaning",
        gettext_noop(
            "A second reader that weighs what a comment means. Needs no labels. Downloads 1.9 GB once, takes about "
            "1.3 GB of memory, and reads 40 to 120 comments a second on one core."
        ),
        gettext_noop("about a minute, after the download"),
        (
            Setting(
                "checkpoint", gettext_noop("Encoder (Hugging Face name, or a folder with a copy)"), MEANING_CHECKPOINT
            ),
        ),
        neural=True,
        needs_labels=False,
    ),
    ModelEntry(
        "char-svm",
        "papers.kumar:CharSvm",
        gettext_noop("Support vector machine on character n-gram TF-IDF (Kumar et al. 2020)."),
        gettext_noop("a few seconds"),
        TFIDF,
    ),
    ModelEntry(
        "char-lr",
        "papers.kumar:CharLogisticRegression",
        gettext_noop("Logistic regression on character n-gram TF-IDF (Kumar et al. 2020)."),
        gettext_noop("a few seconds"),
        TFIDF,
    ),
    ModelEntry(
        "char-nb",
        "papers.kumar:CharNaiveBayes",
        gettext_noop("Naive Bayes on character n-gram TF-IDF (Kumar et al. 2020)."),
        gettext_noop("a few seconds"),
        (
            *TFIDF,
            Setting("distribution", gettext_noop("Distribution"), "gaussian", choices=("gaussian", "multinomial")),
        ),
    ),
    ModelEntry(
        "char-rf",
        "papers.kumar:CharRandomForest",
        gettext_noop("Random forest on character n-gram TF-IDF (Kumar et al. 2020)."),
        gettext_noop("under a minute"),
        (*TFIDF, Setting("trees", gettext_noop("Trees"), 500, minimum=1, maximum=5000)),
    ),
    ModelEntry(
        "char-dnn",
        "papers.kumar:CharDnn",
        gettext_noop("Four dense layers on character n-gram TF-IDF (Kumar et al. 2020)."),
        gettext_noop("about 2 minutes"),
        (*TFIDF, *_training(100, 32, 0.001)),
        neural=True,
    ),
    ModelEntry(
        "attention-bilstm-cnn",
        "papers.attention:AttentionBilstmCnn",
        gettext_noop("A character CNN beside a BiLSTM with attention over fastText words (Kumar et al. 2020)."),
        gettext_noop("about 5 minutes"),
        _training(100, 32, 0.001),
        neural=True,
    ),
    ModelEntry(
        "bert",
        "papers.bert:Bert",
        gettext_noop("A pretrained multilingual transformer, fine-tuned (Kumar et al. 2020). Downloads 700 MB."),
        gettext_noop("about 30 minutes"),
        (
            Setting("checkpoint", gettext_noop("Checkpoint (Hugging Face name or folder)"), PAPER_CHECKPOINT),
            Setting("romanise", gettext_noop("Romanise native script first"), False),
            Setting("max_words", gettext_noop("Words read"), 30, minimum=1, maximum=200),
            *_training(10, 32, 2e-5),
        ),
        neural=True,
    ),
    ModelEntry(
        "lstm-conv",
        "papers.zhu:LstmConv",
        gettext_noop("A word convolution, pooled into an LSTM (Zhu and Zhou 2020)."),
        gettext_noop("under a minute"),
        _training(5, 128, 0.01),
        neural=True,
    ),
    ModelEntry(
        "cnn",
        "papers.zhu:Cnn",
        gettext_noop("Word convolutions of widths 3, 4 and 5 (Zhu and Zhou 2020)."),
        gettext_noop("under a minute"),
        _training(4, 128, 0.01),
        neural=True,
    ),
    ModelEntry(
        "bilstm-conv",
        "papers.zhu:BilstmConv",
        gettext_noop("A BiLSTM over words, then a convolution (Zhu and Zhou 2020)."),
        gettext_noop("under a minute"),
        _training(7, 128, 0.01),
        neural=True,
    ),
    ModelEntry(
        "max-ensemble",
        "papers.ensembles:MaxEnsemble",
        gettext_noop("The most confident of lstm-conv, cnn and bilstm-conv (Zhu and Zhou 2020)."),
        gettext_noop("under a minute"),
        (MEMBER_EPOCHS,),
        neural=True,
    ),
    ModelEntry(
        "word-nb",
        "papers.jayaraman:WordNaiveBayes",
        gettext_noop("Naive Bayes on the most informative words (Jayaraman et al. 2021)."),
        gettext_noop("a few seconds"),
        (Setting("words_kept", gettext_noop("Words kept (0 for the best of 100, 500 and 1,000)"), 0, minimum=0),),
    ),
    ModelEntry(
        "bilstm",
        "papers.jayaraman:Bilstm",
        gettext_noop("A BiLSTM over words (Jayaraman et al. 2021)."),
        gettext_noop("about a minute"),
        _training(100, 32, 0.01),
        neural=True,
    ),
)
COMBINED_MODELS = (
    ModelEntry(
        "vote",
        "papers.ensembles:Vote",
        gettext_noop("The mean probability of the models that you list."),
        gettext_noop("as long as its members together"),
        (
            Setting(
                "members", gettext_noop("Members"), ["bilstm", "bert"], tuple(entry.name for entry in SINGLE_MODELS)
            ),
            MEMBER_EPOCHS,
        ),
    ),
)
MODELS: dict[str, ModelEntry] = {entry.name: entry for entry in (*SINGLE_MODELS, *COMBINED_MODELS)}


def find_entry(name: str) -> ModelEntry:
    if name not in MODELS:
        raise ModelError(f"There is no model called {name!r}. Choose one of {', '.join(MODELS)}.")
    return MODELS[name]


def name_of(model: TextClassifier) -> str:
    for entry in MODELS.values():
        if f"classifiers.ml.{entry.estimator}" == f"{type(model).__module__}:{type(model).__name__}":
            return entry.name
    raise ModelError(f"{type(model).__name__} has no entry in the model registry.")


def clean_settings(name: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """The model's main settings, typed and with defaults, from a form's or the command line's strings."""
    settings = {setting.name: setting for setting in find_entry(name).settings}
    _refuse_unknown(name, given, settings)
    return {key: setting.clean(given.get(key)) for key, setting in settings.items()}


def build(name: str, *, language: str, seed: int = 0, **settings: Any) -> TextClassifier:
    """An unfitted model. `settings` may hold any argument of its constructor, not only the main ones."""
    estimator = find_entry(name).load_class()
    accepted = inspect.signature(estimator).parameters
    _refuse_unknown(name, settings, accepted)
    common = {key: value for key, value in {"language": language, "seed": seed}.items() if key in accepted}
    return estimator(**common, **settings)


def is_neural(name: str, settings: Mapping[str, Any]) -> bool:
    """Whether training or scoring needs TensorFlow."""
    listed = {"members": settings["members"]} if "members" in settings else {}
    members = clean_settings(name, listed).get("members", [])
    return MODELS[name].neural or any(MODELS[member].neural for member in members)


def _refuse_unknown(name: str, given: Mapping[str, Any], known: Mapping[str, Any]) -> None:
    for key in given:
        if key not in known:
            raise ModelError(f"{name} has no setting called {key!r}. Its settings: {', '.join(known) or 'none'}.")
