"""A Numba pipeline that takes every computed array index as unsigned.

Numba otherwise checks each one for being negative, which costs time and keeps loops from taking many elements at once.
So in a kernel only a constant index may count from the end.
"""

from typing import Any, cast

from numba.core import ir, types
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NopythonRewrites


class Pipeline(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_UnsignedIndices, NopythonRewrites)
        passes.finalize()
        return [passes]


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(FunctionPass):
    _name = "unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        """Lowering casts an index to the type that its signature names."""
        for step, signature in list(state.calltypes.items()):
            indexes = isinstance(step, ir.SetItem) or getattr(step, "op", None) == "getitem"
            if indexes and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[step]
                state.calltypes[step] = signature.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.Tuple([_unsigned(part) for part in cast(Any, index)])
    return types.uintp if isinstance(index, types.Integer) else index
