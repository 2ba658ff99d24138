"""Compiling a loop with all its kernels, and the cache of its machine code."""

import contextlib
import gc
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, SimpleNamespace
from typing import Any

import numba

from playfield._engine.cache_file import CacheFile
from playfield._engine.numba_internals import WORD, private_api

with private_api():
    from llvmlite import binding, ir
    from numba.core.caching import FunctionCache
    from numba.core.codegen import JITCodeLibrary
    from numba.core.compiler import Compiler
    from numba.core.cpu import CPUTargetOptions
    from numba.core.event import Listener, install_listener
    from numba.core.serialize import dumps
    from numba.core.targetconfig import ConfigStack
    from numba.core.typed_passes import NopythonRewrites
    from numba.core.types.functions import BaseFunction
    from numba.core.untyped_passes import InlineClosureLikes

    # Without Numba's runtime a kernel cannot allocate, and in return arrays carry no reference counts: passing a
    # state around costs nothing, and threads do not contend.
    OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
    for _option in OPTIONS:
        getattr(CPUTargetOptions, _option)
    for _step in ("_optimize_functions", "_optimize_final_module", "_get_module_for_linking"):
        getattr(JITCodeLibrary, _step)


def machine_code(
    function: Callable[..., Any], signature: tuple[Any, ...], nogil: bool, on_compile: Callable[[], None]
) -> Callable[..., Any]:
    """The bare entry point, which looks at none of its arguments. The function's name must stand for all its inputs."""
    dispatcher = numba.njit(function, nogil=nogil, pipeline_class=_EntryCompiler, **OPTIONS)
    with private_api(), contextlib.suppress(RuntimeError):  # With no writable folder, each process compiles.
        dispatcher._cache = _Cache(function)
    with install_listener("numba:compile", _CompileListener(on_compile)), _without_collection():
        dispatcher.compile(signature)
    with private_api():
        (result,) = dispatcher.overloads.values()  # A class of the main script comes back from the cache as a copy.
        return result.entry_point


@contextlib.contextmanager
def _without_collection() -> Iterator[None]:
    """The compiler makes millions of objects that live on, and the cycle collector would walk them again and again."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


class _Library(JITCodeLibrary):
    def add_ir_module(self, module: Any) -> None:
        """A `Packed` can be read at any time, so reads of it can move out of loops."""
        for argument in (argument for function in module.functions for argument in function.args):
            words = getattr(argument.type, "pointee", None)
            if isinstance(words, ir.ArrayType) and words.element == WORD:
                argument.attributes.dereferenceable = 8 * words.count
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """The whole loop is optimised once, with all its kernels."""
        module.data_layout = self._codegen._data_layout


class _EntryLibrary(_Library):
    def _optimize_final_module(self) -> None:
        """Numba would optimise it twice, to remove reference counts that we do not have.

        A game's loops are short, so a vector loop that is interleaved would leave most of the work to its remainder.
        """
        tuning = binding.create_pipeline_tuning_options(numba.config.OPT)
        tuning.loop_vectorization, tuning.slp_vectorization = True, False
        tuning.loop_interleaving = False
        builder = binding.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _KernelLibrary(_Library):
    """Code that only its callers run. Numba would link, optimise and translate it, and again in each caller."""

    _shared_module: Any

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """With all that it calls."""
        if self._shared_module is None:
            module, reached = self._final_module.clone(), list(dict.fromkeys(self._linking_libraries))
            for library in reached:
                if isinstance(library, _KernelLibrary):
                    module.link_in(library._final_module, preserve=True)
                    reached += [each for each in dict.fromkeys(library._linking_libraries) if each not in reached]
            for library in reached:
                if not isinstance(library, _KernelLibrary):
                    module.link_in(library._get_module_for_linking(), preserve=True)
            for function in module.functions:
                if not function.is_declaration and function.linkage == binding.Linkage.external:
                    function.linkage = "linkonce_odr"
            self._shared_module = module
        return self._shared_module

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda name, environment: None) if self._finalized else self._codegen


class _Compiler(Compiler):
    def define_pipelines(self) -> list[Any]:
        """Without two slow passes: one fuses array arithmetic, which no kernel has, and one inlines inner functions."""
        (pipeline,) = super().define_pipelines()
        has_inner = any(isinstance(constant, CodeType) for constant in self.state.func_id.code.co_consts)
        idle = [NopythonRewrites] if has_inner else [NopythonRewrites, InlineClosureLikes]
        pipeline.passes = [step for step in pipeline.passes if step[0] not in idle]
        return [pipeline]


class KernelCompiler(_Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _EntryCompiler(_Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _EntryLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with _remembering_calls():
            return super().compile_extra(function)


@contextlib.contextmanager
def _remembering_calls() -> Iterator[None]:
    """Numba tries all its templates at each use of an operator, and compiles a kernel anew for each kind of caller.

    We hold the compiler's lock. A user's own `njit` function with other options than ours is left to Numba.
    """
    functions: Any = BaseFunction
    resolve, known = functions.get_call_type, {}

    def remembered(function: Any, context: Any, arguments: Any, named: Any) -> Any:
        flags = ConfigStack().top()
        if named or flags.nrt or flags.fastmath:
            return resolve(function, context, arguments, named)
        key = function, *arguments
        if key not in known:
            known[key] = resolve(function, context, arguments, named)
        return known[key]

    functions.get_call_type = remembered
    try:
        yield
    finally:
        functions.get_call_type = resolve


class _Cache(FunctionCache):
    """Numba would run a damaged file's machine code, and fail on a full disk."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = CacheFile(Path(self.cache_path, self._impl.filename_base), dumps)

    def _index_key(self, signature: Any, codegen: Any) -> str:
        return repr((numba.__version__, codegen.magic_tuple()))

    def save_overload(self, signature: Any, data: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, data)


class _CompileListener(Listener):
    def __init__(self, callback: Callable[[], None]) -> None:
        self._callback = callback

    def on_start(self, event: Any) -> None:
        self._callback()

    def on_end(self, event: Any) -> None:
        pass
