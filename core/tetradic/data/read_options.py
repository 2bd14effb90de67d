"""The options with which every command reads its data."""

from typing import Literal

import attrs

from tetradic.options import Count, Names, option


@attrs.frozen(kw_only=True)
class ReadOptions:
    """Which columns to use, and as what. A name may hold the wildcard `*`."""

    keep: Names = option((), "Use only these variables, even if they look like IDs.")
    drop: Names = option((), "Leave these variables out.")
    discrete: Names = option((), "Take these variables as categories.")
    continuous: Names = option((), "Take these variables as numbers; '*' names all.")
    ordinal: Names = option((), "Take these as ordered categories, as in 'size=low<mid<high'.")
    n: Count | None = option(None, "The sample size of a covariance or correlation matrix.")
    weights: str | None = option(None, "The column that says how many cases each row stands for.")
    missing: Names = option((), "Further marks of a missing value: -99, or in one column, age=-99.")
    not_missing: Names = option((), "Real values that look like such marks: 99, or age=99.")
    decimal: Literal["point", "comma"] | None = option(
        None, "The decimal mark, where a number such as 1,234 can be read either way."
    )
