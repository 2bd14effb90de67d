"""/knowledge: commands in any letter case, each followed by its lines."""

import re
from collections.abc import Iterator

from tetradic.errors import InputError, unknown
from tetradic.graph.knowledge import Knowledge, Statement
from tetradic.inputs import Inputs
from tetradic_plugins.tetrad_formats.words import Quoted, Section, number, quote

_TIERS = ("addtemporal", "removetemporal")
_PAIRS = ("forbiddirect", "allowdirect", "requiredirect", "forbidcommon", "allowcommon")
_GROUPS = {"forbiddengroup": "forbiddirect", "requiredgroup": "requiredirect"}
_COMMANDS = (*_TIERS, *_PAIRS, *_GROUPS, "settime")
_TIER = re.compile(r"(\d{1,9})([*-]*)")


def read(section: Section) -> Inputs:
    statements, time_limit, command = [], None, ""
    causes: tuple[list[str], str] | None = None
    for words, where in section.lines:
        if words[0].lower() in _COMMANDS and not isinstance(words[0], Quoted):
            if causes:
                break
            command = words.pop(0).lower()
            if not words:
                continue
        names = tuple(map(str, words))
        tier = _TIER.fullmatch(words[0])
        if command == "settime" and len(words) == 1:
            time_limit, command = 60 * number(words[0], where), ""
            if time_limit < 0:
                raise InputError("settime takes a number of minutes, 0 or more.", where)
        elif command in _TIERS and tier:
            statements.append(Statement(command, names[1:], where, int(tier[1]), tier[2]))
        elif command == "removetemporal" or (command in _PAIRS and len(words) == 2):
            statements.append(Statement(command, names, where))
        elif command in _GROUPS and causes:
            statements += [
                Statement(_GROUPS[command], (a, b), where) for a in causes[0] for b in names
            ]
            causes = None
        elif command in _GROUPS:
            causes = list(names), where
        elif not command or len(words) == 1:
            raise unknown("command", words[0], _COMMANDS, where)
        else:
            form = "a tier number, then names" if command in _TIERS else "two names"
            form = "a number of minutes" if command == "settime" else form
            raise InputError(f"a line of {command} holds {form}.", where)
    if causes:
        raise InputError("this line of causes needs a line of effects after it.", causes[1])
    return Inputs(knowledge=Knowledge(statements=statements, time_limit=time_limit))


def lines(knowledge: Knowledge) -> Iterator[str]:
    yield "/knowledge"
    previous = ""
    for command, names, _, tier, flags in knowledge.statements:
        if command != previous:
            yield (previous := command)
        words = [quote(name, always=name.lower() in _COMMANDS) for name in names]
        yield " ".join([f"{tier}{flags}", *words] if command in _TIERS else words)
    if knowledge.time_limit is not None:
        yield f"settime {knowledge.time_limit / 60!r}"
