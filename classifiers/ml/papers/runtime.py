"""Keras's surroundings: the optional libraries, the device, number precision and memory."""

import contextlib
import functools
import importlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from classifiers.ml.errors import ModelError

OUT_OF_MEMORY = (
    "The model ran out of memory. Lower the batch size, choose a smaller model, or give the worker more memory."
)


def require(module: str) -> Any:
    """Import a library of the `neural` extra."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ModelError(
            f"Neural models need the neural extra ({error}). "
            "Install Muram again with its extra (in a checkout, pip install '.[neural]') and restart it, "
            "or choose a model that is not neural."
        ) from error


def import_keras() -> Any:
    device_name()  # Memory growth can only be set before the GPU's first use.
    return require("keras")


@functools.cache
def device_name() -> str:
    """`CPU`, or `GPU (its name)`. The first call stops TensorFlow from reserving the GPU's whole memory."""
    config = require("tensorflow").config
    gpus = config.list_physical_devices("GPU")
    for gpu in gpus:
        with contextlib.suppress(RuntimeError):  # The host program has already started the GPU.
            config.experimental.set_memory_growth(gpu, True)
    if not gpus:
        return "CPU"
    return f"GPU ({config.experimental.get_device_details(gpus[0]).get('device_name', 'unnamed')})"


def training_precision(*, large: bool) -> str:
    """On a CPU, half precision repays its conversions only in a large network, and only in hardware."""
    if device_name() != "CPU":
        return "mixed_float16"
    return "mixed_bfloat16" if large and _cpu_has_bfloat16() else "float32"


def _cpu_has_bfloat16() -> bool:
    description = Path("/proc/cpuinfo")
    return description.exists() and "avx512_bf16" in description.read_text()


@contextlib.contextmanager
def precision(policy: str) -> Iterator[None]:
    """Layers made inside compute in this precision."""
    config = import_keras().config
    previous = config.dtype_policy()
    config.set_dtype_policy(policy)
    try:
        yield
    finally:
        config.set_dtype_policy(previous)


@contextlib.contextmanager
def explaining_memory_errors() -> Iterator[None]:
    exhausted = require("tensorflow").errors.ResourceExhaustedError
    try:
        yield
    except (MemoryError, exhausted) as error:
        raise ModelError(OUT_OF_MEMORY) from error
