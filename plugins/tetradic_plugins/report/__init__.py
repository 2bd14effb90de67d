"""The command report, and its web page."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tetradic import hookimpl
from tetradic_plugins.report.command import report


@hookimpl
def tetradic_commands() -> list[Callable[..., Any]]:
    return [report]
