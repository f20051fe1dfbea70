"""From LLVM's IR to a function that can be called on rows."""

import ctypes
import os
from collections.abc import Sequence
from threading import Lock
from typing import Any, NamedTuple

import llvmlite.binding as llvm

from fologic.batch.native.code import Code
from fologic.batch.rows import Array, Rows

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()

# A child must not inherit LLVM in the middle of another thread's work.
compiling = Lock()
os.register_at_fork(
    before=compiling.acquire, after_in_parent=compiling.release, after_in_child=compiling.release
)


class Target(NamedTuple):
    triple: str
    cpu: str
    features: str = ""

    def machine(self) -> llvm.TargetMachine:
        return llvm.Target.from_triple(self.triple).create_target_machine(self.cpu, self.features)


HOST = Target(
    llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
)


def object_code(code: Code, target: Target) -> bytes:
    with (
        target.machine() as machine,
        llvm.create_context() as context,
        llvm.parse_assembly(str(code.module), context) as module,
    ):
        module.triple, module.data_layout = target.triple, str(machine.target_data)
        module.verify()
        # The code is in vectors already, so it needs only tidying.
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.add_loop_rotate_pass()
        passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
        return machine.emit_object(module)


class Kernel:
    """Made while holding `compiling`. A call releases the GIL, and ends once `stop` is set."""

    def __init__(self, code: Code) -> None:
        self._constants: Sequence[Array] = code.constants
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), HOST.machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(object_code(code, HOST)))
        self._engine.finalize_object()
        types = [ctypes.py_object if is_array else ctypes.c_int64 for is_array in code.takes_array]
        entry = self._engine.get_function_address(code.function.name)
        self._function = ctypes.CFUNCTYPE(ctypes.c_int64, *types)(entry)

    def __call__(self, rows: Rows, out: Array, stop: Array, *more: Any) -> bool:
        """Whether every token that it read was valid. `out` must be contiguous."""
        tokens, strides = rows.tokens, rows.tokens.strides
        sizes = strides[0], strides[-1], len(tokens), rows.height, rows.width
        return not self._function(tokens, rows.starts, rows.lengths, out, stop, *sizes, *more)
