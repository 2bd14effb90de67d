"""The result of Tetrads, and its text."""

from __future__ import annotations

from collections.abc import Sequence
from math import comb

import attrs
import numpy as np

from tetradic.arrays import Ints
from tetradic.constraints.entailed_tetrads import Entailment
from tetradic.constraints.tetrads import ChiSquare, Tetrad, TetradTester, all_tetrads
from tetradic.errors import InputError
from tetradic.results import Result
from tetradic.results.text import columns, paragraphs
from tetradic.running import current

MOST_LISTED = 1_000_000
MOST_VARIABLES = 200
MOST_TESTED_JOINTLY = 50_000


@attrs.frozen(kw_only=True, eq=False, repr=False)
class TetradsResult(Result):
    tetrads: tuple[Tetrad, ...]
    counts: dict[str, int]
    """Of all tetrads, listed or not."""
    joint: ChiSquare | None
    """The test of all entailed tetrads at once, if the tetrad test offers one."""
    finished: bool

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        entailment: Entailment | None,
        tester: TetradTester | None,
        alpha: float,
        show: str,
    ) -> TetradsResult:
        size, run = len(names), current()
        if not 4 <= size <= MOST_VARIABLES:
            raise InputError(
                f"tetrads are listed for 4 to {MOST_VARIABLES} measured variables, not {size}."
            )
        _check_length(3 * comb(size, 4) if show == "all" else 0)
        counts: dict[str, int] = {}
        listed, entailed, length = [], [], 0
        for block in all_tetrads(size):
            if run.expired():
                run.warn("The work was stopped early, so the list is unfinished.")
                break
            run.report("Tetrads", block[0, 0], size)
            marks = {"all": np.ones(len(block), bool)}
            p = np.full(len(block), np.nan) if tester is None else tester(block)
            if entailment is not None:
                marks["entailed"] = entailment(block)
            if tester is not None:
                marks["holding"] = p > alpha
            if entailment is not None and tester is not None:
                marks["violated"] = marks["entailed"] & ~marks["holding"]
                if counts.get("entailed", 0) <= MOST_TESTED_JOINTLY:
                    entailed.append(block[marks["entailed"]])
            counts = {key: counts.get(key, 0) + int(mark.sum()) for key, mark in marks.items()}
            listed.append((block[marks[show]], p[marks[show]]))
            _check_length(length := length + len(listed[-1][0]))
        tetrads = [
            tetrad
            for rows, p in listed
            for tetrad in Tetrad.each(
                names, rows, entailment(rows) if entailment else None, tester, p, alpha
            )
        ]
        joint = None
        if entailment and tester and counts.get("entailed") and run.finished:
            joint = _joint(tester, entailment, np.vstack(entailed))
        return cls(tetrads=tuple(tetrads), counts=counts, joint=joint, finished=run.finished)

    def __str__(self) -> str:
        words = {
            "all": "Tetrads",
            "entailed": "Entailed by the graph",
            "holding": f"Holding at alpha {self.settings['alpha']:g} ({self.settings['test']})",
            "violated": "Entailed but not holding",
        }
        summary = [f"{words[key]}: {count}" for key, count in self.counts.items()]
        if self.joint:
            summary.append(f"All entailed tetrads at once: {self.joint}")
        answers = {True: "yes", False: "no", None: None}
        rows = [
            (str(t), t.residual, t.p, answers[t.holds], answers[t.entailed]) for t in self.tetrads
        ]
        header = ["Tetrad difference", "Residual", "p", "Holds", "Entailed"]
        used = [i for i in range(len(header)) if rows and rows[0][i] is not None]
        table = columns([header[i] for i in used], ([row[i] for i in used] for row in rows))
        return paragraphs(table if rows else "", "\n".join(summary))


def _check_length(count: int) -> None:
    if count > MOST_LISTED:
        raise InputError(
            f"more than {MOST_LISTED:,} tetrads would be listed. Narrow them with --show or --keep."
        )


def _joint(tester: TetradTester, entailment: Entailment, entailed: Ints) -> ChiSquare | None:
    if tester.sampling(entailed[:1, :2]) is None:
        return None
    if len(entailed) > MOST_TESTED_JOINTLY:
        current().warn(f"There is no joint test of more than {MOST_TESTED_JOINTLY:,} tetrads.")
        return None
    independent = entailment.independent(entailed)
    return tester.joint(independent) if len(independent) else None
