"""Lists the start of what may be too long to list."""

from collections.abc import Iterable
from typing import TypeVar

from tetradic.running import Stopped, current

T = TypeVar("T")


def first_of(items: Iterable[T], most: int, what: str) -> tuple[T, ...]:
    """As many as the option `--most-WHAT` and the time limit allow, with a warning if not all."""
    run, listed = current(), list[T]()
    try:
        for item in items:
            if len(listed) == most:
                option = f"--most-{what.lower()}"
                run.warn(f"Only the first {most:,} {what} are listed. Raise {option} for more.")
                break
            run.check_time()
            listed.append(item)
    except Stopped:
        run.warn("The listing was stopped early, so it is unfinished.")
    return tuple(listed)
