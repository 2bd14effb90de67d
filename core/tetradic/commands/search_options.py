"""The options of every command that searches for a graph. Nothing here loads numpy."""

from __future__ import annotations

from typing import Any, ClassVar

import attrs

from tetradic.interfaces import IndependenceTest, Plugin, Score, Search, TetradTest
from tetradic.options import Count, Probability, Whole, option


@attrs.frozen(kw_only=True)
class SearchOptions:
    """Which search to run, and with what."""

    recorded: ClassVar[bool] = True

    search: str | Search | None = option(None, "The search plugin.")
    test: str | IndependenceTest | None = option(
        None, "The independence test, for searches that use one. By default, chosen from the data."
    )
    score: str | Score | None = option(
        None, "The score, for searches that use one. By default, chosen from the data."
    )
    alpha: Probability | None = option(
        None, "The significance level. By default, the smaller of 0.05 and 1 / variables."
    )
    depth: Whole | None = option(None, "The largest conditioning set. By default, no limit.")
    seed: Whole = option(0, "The seed for any random choices, the plugins' included.")

    @property
    def choices(self) -> dict[type[Plugin], Any]:
        """The plugin that was asked for, or None, for each interface that a search may use."""
        return {IndependenceTest: self.test, Score: self.score}


@attrs.frozen(kw_only=True)
class BuildOptions(SearchOptions):
    """A search among measured variables."""

    latents: bool = option(
        False,
        "Allow latent common causes. The result is then a POIPG (PAG), not a pattern (CPDAG).",
    )
    heuristic: bool = option(
        False, "Allow latents, using a faster search that errs on some unusual structures."
    )
    cycles: bool = option(False, "Allow feedback. The result is then a cyclic PAG.")
    lags: Count | None = option(
        None, "Search a time series, with causes up to this many rows back."
    )


@attrs.frozen(kw_only=True)
class EvidenceOptions:
    """What to show beside a graph that was found."""

    recorded: ClassVar[bool] = True

    test_latents: bool = option(
        False, "List the vanishing tetrads that the pattern cannot explain."
    )
    tetrad_test: str | TetradTest | None = option(
        None, "The test of those tetrads. By default, chosen from the data."
    )
    explain: tuple[str, str] | None = option(
        None, "Say why these two variables are or are not adjacent."
    )
    removed: bool | None = option(
        None, "List each removed edge with its test. By default, for up to 30 variables."
    )


SEARCH_PLUGINS = (Search, IndependenceTest, Score)
