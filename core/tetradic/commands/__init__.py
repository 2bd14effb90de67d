"""The commands, one package each: `__init__` declares it, and the other modules do the work.

A declaration imports numpy, and all that needs it, inside its function, since `--help` loads it.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from tetradic.registry import hookimpl

_NAMES = (
    "build", "cequiv", "check", "compare", "describe", "dsep", "effect", "equivalent", "estimate",
    "export", "makemodel", "monte", "plugins", "regress", "reliability", "tetrads", "update",
)  # fmt: skip


@hookimpl
def tetradic_commands() -> list[Callable[..., Any]]:
    return [getattr(import_module(f"{__name__}.{name}"), name) for name in _NAMES]
