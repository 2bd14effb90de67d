"""Lists the plugins, with what they accept and their options."""

import inspect
from typing import Any

import attrs

from tetradic.commands.declaration import command
from tetradic.interfaces import INTERFACES, Plugin
from tetradic.options import options_of
from tetradic.results import Result
from tetradic.results.text import paragraphs
from tetradic.running import current


@attrs.frozen(kw_only=True, eq=False, repr=False)
class PluginList(Result):
    plugins: tuple[dict[str, Any], ...]
    broken: dict[str, str]

    def __str__(self) -> str:
        blocks: dict[str, list[str]] = {}
        for plugin in self.plugins:
            lines = blocks.setdefault(plugin["kind"], [f"{plugin['kind'].title()} plugins:"])
            lines.append(f"  {plugin['name']:<16} {plugin['summary']}")
            lines.append(f"  {'':<16} Accepts: {', '.join(plugin['accepts'])}.")
            for o in plugin["options"]:
                flag = " ".join([o["flag"], "|".join(map(str, o["choices"]))]).strip()
                default = "" if o["default"] is None else f" Default: {o['default']}."
                lines.append(f"  {'':<16} {flag}: {o['help']}{default}")
        broken = [f"Broken: {name} ({why})" for name, why in self.broken.items()]
        return paragraphs(*map("\n".join, blocks.values()), "\n".join(broken))


@command()
def plugins() -> PluginList:
    """List the installed plugins and their options.

    Example:
        >>> "pc" in [plugin["name"] for plugin in tetradic.plugins().plugins]
        True
    """
    registry = current().registry
    found = [_describe(p) for interface in INTERFACES for p in registry.all(interface)]
    return PluginList(plugins=tuple(found), broken=dict(registry.broken))


def _describe(plugin: type[Plugin]) -> dict[str, Any]:
    return {
        "name": plugin.name,
        "kind": plugin.kind,
        "summary": inspect.cleandoc(plugin.__doc__ or "").partition("\n")[0],
        "accepts": sorted(plugin.accepts),
        "returns": plugin.returns,
        "options": [
            {key: getattr(o, key) for key in ("name", "flag", "default", "choices", "help")}
            for o in options_of(plugin).values()
        ],
    }
