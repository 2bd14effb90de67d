"""A digest of all that a run's result depends on: data, settings, and other people's code."""

import hashlib
import sys
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import attrs
import numpy as np

from tetradic import __version__

_VERSIONED = {"tetradic", "tetradic_plugins", "numpy", "scipy", *sys.stdlib_module_names}
"""Packages whose code is known by its name alone."""
_METHODS = (FunctionType, classmethod, staticmethod, property, cached_property)
_CONSTANTS = (str, bytes, int, float, tuple, frozenset)


def fingerprint(value: object) -> str:
    """A digest that is the same in every process for the same data, plugins and settings."""
    digest = hashlib.sha256(__version__.encode())
    for piece in _pieces(value, {}):
        digest.update(piece if isinstance(piece, bytes) else f"{piece}\0".encode(errors="replace"))
    return digest.hexdigest()


def _pieces(value: Any, seen: dict[object, object]) -> Iterator[object]:
    """All that a value consists of. One with a method `essence` says for itself what that is."""
    yield type(value).__qualname__
    if isinstance(value, np.ndarray) and value.dtype != object:
        yield from (value.shape, value.dtype, value.tobytes())
    elif isinstance(value, str | bytes | int | float | complex | np.generic | Path):
        yield value
    elif id(value) not in seen:
        seen[id(value)] = value
        parts = list(_parts(value, seen))
        yield len(parts)
        for part in parts:
            yield from _pieces(part, seen)
        if not isinstance(value, type | FunctionType):  # code counts once; this only ends cycles
            del seen[id(value)]


def _parts(value: Any, seen: dict[object, object]) -> Iterator[object]:
    if isinstance(value, type | FunctionType):
        yield value.__qualname__
        if (package := _package(value)) not in _VERSIONED:
            yield from _of_class(value) if isinstance(value, type) else _of_function(value)
            if package not in seen:
                seen[package] = None
                yield from _sources(package)
    elif isinstance(value, CodeType):
        yield from (value.co_code, value.co_consts, value.co_names)
    elif isinstance(value, ModuleType):
        yield value.__name__
    elif isinstance(value, MethodType):
        yield from (value.__func__, value.__self__)
    elif isinstance(value, partial):
        yield from (value.func, value.args, value.keywords)
    elif isinstance(value, property | cached_property):
        yield value.fget if isinstance(value, property) else value.func
    elif hasattr(value, "__qualname__"):  # compiled, or behind a decorator
        yield getattr(value, "__wrapped__", value.__qualname__)
    elif hasattr(type(value), "essence"):
        yield from value.essence()
    elif attrs.has(type(value)):
        yield from (type(value), *attrs.astuple(value, recurse=False))
    elif isinstance(value, Mapping):
        yield from value.items()
    elif isinstance(value, list | tuple | Set):
        yield from sorted(value, key=str) if isinstance(value, Set) else value
    elif isinstance(value, np.ndarray):
        yield value.tolist()
    elif _package(type(value)) not in sys.stdlib_module_names:  # not a lock or a logger
        yield from (type(value), *getattr(value, "__dict__", {}).items())


def _package(code: Any) -> str:
    return str(getattr(code, "__module__", "")).partition(".")[0]


def _of_class(kind: type) -> Iterator[object]:
    yield kind.__bases__
    for name, member in vars(kind).items():
        if isinstance(member, _METHODS + _CONSTANTS) and (name == "__call__" or name[:2] != "__"):
            yield name, member


def _of_function(function: FunctionType) -> Iterator[object]:
    """Its code, its closure, and the globals that it uses, apart from other packages' code."""
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it is empty
            yield cell.cell_contents
    for name in _names(function.__code__):
        used = function.__globals__.get(name)
        plain = isinstance(used, (*_CONSTANTS, list, dict, set, np.ndarray))
        if plain or _package(used) == _package(function):
            yield used


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _sources(package: str) -> Iterator[bytes]:
    """A plugin's algorithm often lies in a module that it imports only when it runs."""
    for folder in getattr(sys.modules.get(package), "__path__", ()):
        for path in sorted(Path(folder).rglob("*.py")):
            with suppress(OSError):
                yield hashlib.sha256(path.read_bytes()).digest()
