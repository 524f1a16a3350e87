"""Numba's side of `kernels`. It is imported when the first kernel is compiled."""

import functools
import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import binding
from numba import njit, typeof
from numba.extending import register_jitable
from numba.typed import List

from classifiers.ml import instructions, kernels
from classifiers.ml.unsigned_indices import Pipeline

OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
    "no_cfunc_wrapper": True,
    "forceinline": True,
    "pipeline_class": Pipeline,
}
# Counting references to their arrays would dominate the helpers' time.
HELPER_OPTIONS: Any = {"_nrt": False, "forceinline": True, "pipeline_class": Pipeline}
KERNEL_FOLDERS = (".", "text", "ngram")
LARGEST_REMEMBERED_BLOCK = 31 << 20

_lock = threading.Lock()
instructions.register()
# Most loops run over one word, and unrolling them only adds branches.
binding.set_option("", "-unroll-runtime=false")
# glibc keeps free memory up to twice the largest block that it has seen freed. With less, every large batch would
# fault its working memory in anew, which takes up to a seventh of its time. The block itself is never touched.
np.empty(LARGEST_REMEMBERED_BLOCK, np.uint8)


def compiled(function: Callable[..., Any]) -> Any:
    with _lock:
        while kernels.new_helpers:
            register_jitable(**HELPER_OPTIONS)(kernels.new_helpers.pop())
        while kernels.new_chains:
            register_jitable(inline="always")(kernels.new_chains.pop())
    # Numba names its cache after the function, and notices changes in that one file, but not in what it calls.
    function.__qualname__ = f"{function.__name__}_{_digest()}"
    try:
        return njit(cache=True, **OPTIONS)(function)
    except RuntimeError:  # Neither the package's folder nor the user's cache folder is writable.
        return njit(**OPTIONS)(function)


@functools.cache
def _digest() -> int:
    paths = sorted(path for folder in KERNEL_FOLDERS for path in (Path(__file__).parent / folder).glob("*.py"))
    return zlib.crc32(b"".join(path.read_bytes() for path in paths))


def with_box(loop: Any, value: Any, others: tuple[Any, ...]) -> Callable[..., Any]:
    box = _boxed.compiled(value)
    run: Any = functools.partial(loop.compile(tuple(map(typeof, (box, *others)))), box)
    run.owner = value  # The box only borrows its arrays.
    return run


@kernels.kernel
def _boxed(value: Any) -> Any:
    box = List()
    box.append(kernels.borrowed(value))
    return box
