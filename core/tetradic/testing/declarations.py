"""Checks of what every plugin declares."""

import pickle
import re

import attrs

from tetradic.data.table import ROW_LABELS
from tetradic.errors import listed
from tetradic.interfaces import NEEDS, Plugin
from tetradic.options import options_of
from tetradic.registry import built_in
from tetradic.testing import searches


def is_a_frozen_attrs_class(plugin: Plugin) -> None:
    assert attrs.has(type(plugin)), "decorate the class with @attrs.frozen"
    assert type(plugin).__setattr__ is not object.__setattr__, "use @attrs.frozen"


def describes_itself(plugin: Plugin) -> None:
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", plugin.name), "use a name like 'my-test'"
    assert type(plugin).__doc__, "give the class a docstring"
    assert plugin.accepts and not isinstance(plugin.accepts, str), "list its kinds in `accepts`"
    for option in options_of(type(plugin)).values():
        assert option.help, f"declare '{option.name}' with option(default, help)"


def can_be_sent_to_a_worker(plugin: Plugin) -> None:
    assert pickle.loads(pickle.dumps(plugin)) == plugin, "it changes when it is pickled"


def declares_known_traits(plugin: Plugin) -> None:
    if plugin.kind == "search":
        assert plugin.returns in searches.CHECKS, f"`returns` is one of {listed(searches.CHECKS)}"
    of_effects = "formulas", "missing", "ratios", "treated", "curves", "mediators", "instruments"
    of_formats = "priors", "unfinished", "selection", "feedback"
    handled = (*ROW_LABELS, *of_effects, *of_formats, "ordinal")
    for trait, known in (("needs", NEEDS), ("handles", handled)):
        assert set(getattr(plugin, trait)) <= set(known), f"`{trait}` lists any of {listed(known)}"


def has_options_of_its_own(plugin: Plugin) -> None:
    """The one name that it may share with a command is `seed`, which the command then fills."""
    own = options_of(type(plugin)).keys() - {"seed"}
    for name in built_in().commands:
        command = built_in().command(name).command
        if isinstance(plugin, command.groups):
            taken = own & command.declared.keys()
            assert not taken, f"rename {listed(sorted(taken))}, which `{name}` takes itself"


CHECKS = (
    is_a_frozen_attrs_class, describes_itself, declares_known_traits, has_options_of_its_own,
    can_be_sent_to_a_worker,
)  # fmt: skip
