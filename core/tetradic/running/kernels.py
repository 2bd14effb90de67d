"""Kernels are plain functions: interpreted while the work is small, compiled once it is large.

A kernel may use what another file defines only if its own file imports a kernel from that one:
the cache notices no other change.
"""

import threading
from collections.abc import Callable
from functools import cache, singledispatch
from typing import TYPE_CHECKING, Any, TypeVar

from tetradic.running import current

if TYPE_CHECKING:
    from functools import _SingleDispatchCallable

F = TypeVar("F", bound=Callable[..., Any])
R = TypeVar("R")

# About a fifth of a second of interpreted work, beyond which loading numba pays.
_BUDGET = 1_000_000

_FLAGS: dict[Callable[..., Any], dict[str, Any]] = {}
_GENERICS: list[Any] = []
_compiled: dict[Callable[..., Any], Any] = {}
_lock = threading.Lock()
_spent = 0.0


def kernel(function: F) -> F:
    """Mark a function as a kernel, leaving it as it is."""
    _FLAGS[function] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": True}
    return function


def reassociating(function: F) -> F:
    """Mark a kernel whose sums may be reordered, to vectorise. Its last bits may then vary."""
    _FLAGS[kernel(function)]["fastmath"] = {"reassoc", "contract", "nsz"}
    return function


def in_place(function: F) -> F:
    """Mark a kernel that makes no arrays. Its calls then skip counting references to them."""
    _FLAGS[kernel(function)]["_nrt"] = False
    return function


def generic(function: Callable[..., R]) -> "_SingleDispatchCallable[R]":
    """`singledispatch` that kernels can call. Register a kernel in the file of its named tuple."""
    _GENERICS.append(dispatching := singledispatch(function))
    return dispatching


def is_kernel(value: object) -> bool:
    return callable(value) and any(value is known for known in (*_FLAGS, *_GENERICS))


def worth_compiling(steps: float) -> bool:
    """Count work, in steps of about one line of Python. True once the total is large."""
    global _spent
    _spent += steps
    return _spent > _BUDGET


def foresee(steps: float) -> None:
    """If work that may come in small pieces is large in all, compile from its first piece."""
    if steps > _BUDGET:
        worth_compiling(steps)


def sized(function: F, steps: float) -> F:
    """The form of a kernel that suits a call of about this many steps."""
    return compiled(function) if worth_compiling(steps) else function


def compiled(function: F) -> F:
    """The compiled form of a kernel. It releases the GIL."""
    if function not in _compiled:
        with _lock:
            if function not in _compiled:
                _compiled[function] = _jit(function)
    dispatcher: F = _compiled[function]
    return dispatcher


def _jit(function: Callable[..., Any]) -> Any:
    import numba

    from tetradic.running.kernel_cache import attach

    _watch_compiling()
    dispatcher = numba.njit(nogil=True, **_FLAGS[function])(function)
    attach(dispatcher)
    return dispatcher


@cache
def _link(function: Callable[..., Any]) -> None:
    """Let compiled kernels call this one."""
    from numba.extending import overload, register_jitable

    register_jitable(**_FLAGS[function])(function)
    for dispatching in _GENERICS:
        for kind in (k for k, chosen in dispatching.registry.items() if chosen is function):

            def choose(*types: Any, kind: type = kind) -> Any:
                return function if types[0].instance_class is kind else None

            overload(dispatching, jit_options=_FLAGS[function], strict=False)(choose)


@cache
def _watch_compiling() -> None:
    from numba.core import event

    resumes: list[Callable[[], None]] = []  # numba compiles on one thread at a time

    class Watcher(event.Listener):  # type: ignore[misc]
        def on_start(self, occasion: Any) -> None:
            if occasion.data["dispatcher"].py_func in _FLAGS:
                current().report("Compiling for this machine; later runs will skip this.")
                resumes.append(current().pause())
                for function in list(_FLAGS):
                    _link(function)

        def on_end(self, occasion: Any) -> None:
            if occasion.data["dispatcher"].py_func in _FLAGS:
                resumes.pop()()

    event.register("numba:compile", Watcher())
