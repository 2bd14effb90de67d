"""The options that say how a table's rows belong together. Nothing here loads numpy."""

import attrs

from tetradic.options import option


@attrs.frozen(kw_only=True)
class Series:
    """How the rows of a table form time series."""

    unit: str | None = option(None, "The column that says whose series or cluster a row is in.")
    time: str | None = option(None, "The column that orders a series. By default, row order.")


@attrs.frozen(kw_only=True)
class Grouping:
    """How a table divides into samples."""

    group: str | None = option(
        None,
        "The column that tells samples apart, such as experiments, for searches that use them.",
    )
