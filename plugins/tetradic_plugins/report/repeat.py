"""The command that makes a report again."""

import shlex
from pathlib import Path
from typing import Any

from tetradic.commands.declaration import PARTS
from tetradic.data.checks.remarks import flag
from tetradic.inputs import Inputs
from tetradic.options import Option
from tetradic.registry import built_in
from tetradic.running import current

_LOCAL = ("scheduler", "checkpoint")  # they do not change the result
_ALWAYS = ("seed", "bootstrap")


def repeat_command(sources: list[Inputs], settings: dict[str, Any], output: Path | None) -> str:
    """An input that came from no file gets a placeholder, such as DATA."""
    words = ["tetradic report"]
    for source in sources:
        held = "_".join(part.upper() for part in PARTS if getattr(source, part) is not None)
        words += map(_path, source.files or [held])
    command, registry = built_in().command("report").command, current().registry
    for name, option in (command.options(registry) | command.scoped_options(registry)).items():
        value = settings.get(name)
        unsaid: tuple[Any, ...] = (None,) if name in _ALWAYS else (None, option.default, [], ())
        if option.kind is not object and name not in _LOCAL and value not in unsaid:
            words.append(_flag(option, value))
    return " ".join([*words, "-o", _path(Path(output or "report.html").name)])


def _path(path: str) -> str:
    return shlex.quote(f"./{path}" if path.startswith("-") else path)


def _flag(option: Option, value: Any) -> str:
    if isinstance(value, bool):
        return option.flag if value else f"--no-{option.flag[2:]}"
    values = [str(item) for item in value] if isinstance(value, list | tuple) else [str(value)]
    if option.many and option.arity == 1:
        return flag(option.flag[2:], values)
    return shlex.join([option.flag, *values])
