"""Loops written once, then run by the interpreter or compiled by Numba.

Importing Numba takes most of a second, and compiling with a cold cache many more. A process that reads
a handful of comments and exits is better off without either, so the first small batch is interpreted.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, update_wrapper
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

P = ParamSpec("P")
R = TypeVar("R")

INTERPRETED_CHARACTERS = 4000
# How many bytes a row may have in `sum_rows`.
ROW_WIDTHS = (2, 4, 6, 8)

# What Numba has yet to be told of.
new_helpers: list[Callable[..., Any]] = []
new_chains: list[Callable[..., Any]] = []
_batches = 0
_compiling = _warming_up = False
_this_thread = threading.local()


def announce_batch(characters: int) -> None:
    global _batches, _compiling
    _batches += 1
    _compiling = _compiling or _batches > 1
    if characters > INTERPRETED_CHARACTERS:
        compile_from_now()


def compile_from_now() -> None:
    global _compiling
    _compiling = _this_thread.waits_for_compiler = True


@contextmanager
def warming_up() -> Iterator[None]:
    """Meanwhile other threads interpret their small batches, and do not wait for the compiler."""
    global _warming_up
    compile_from_now()
    _warming_up = True
    try:
        yield
    finally:
        _warming_up = False


def _runs_compiled() -> bool:
    return hasattr(_this_thread, "waits_for_compiler") if _warming_up else _compiling


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """A part of kernels. It allocates nothing."""
    new_helpers.append(function)
    return function


def chain(function: Callable[P, R]) -> Callable[P, R]:
    """Only calls kernels in turn. It is compiled as part of a kernel that calls it, and otherwise interpreted."""
    new_chains.append(function)
    return function


class kernel(Generic[P, R]):
    """Python and other kernels may call it."""

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        update_wrapper(self, function)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.compiled(*args, **kwargs) if _runs_compiled() else self.function(*args, **kwargs)

    @cached_property
    def compiled(self) -> Any:
        from classifiers.ml.compiling import compiled

        return compiled(self.function)

    @property
    def _numba_type_(self) -> Any:
        return self.compiled._numba_type_


class Preloaded(Generic[R]):
    """`run` is a kernel with `[value]` as its first argument, which costs the same however many arrays it holds.

    Numba is spared checking the other arguments, so every call must pass the types of the first.
    """

    def __init__(self, loop: kernel[..., R], value: Any) -> None:
        self.loop, self.value = loop, value
        self.run: Callable[..., R] = self._until_compiled

    def _until_compiled(self, *args: Any) -> R:
        if not _runs_compiled():
            return self.loop.function([self.value], *args)
        from classifiers.ml.compiling import with_box

        self.run = with_box(self.loop.compiled, self.value, args)
        return self.run(*args)


def borrowed(argument: R) -> R:
    """A kernel's argument, whose arrays Numba then passes around without counting references. Return none of them."""
    return argument


def lowest_bit(bits: int) -> int:
    """Its place. Compiled, that is one instruction."""
    return int(bits & -bits).bit_length() - 1


def sum_rows(
    table: NDArray[np.int8], rows: NDArray[np.uint32], coming: NDArray[np.uint32], shift: int, sums: NDArray[np.int32]
) -> None:
    """Compiled, it adds a whole row in one instruction, and asks memory early for as many of the `coming` rows."""
    sums[: table.shape[1]] = table[rows >> shift].sum(axis=0)
