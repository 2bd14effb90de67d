"""The kinds of plugin. Nothing here loads numpy, so listing plugins stays cheap."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, BinaryIO, ClassVar, TypeAlias

if TYPE_CHECKING:
    from pathlib import Path

    from tetradic.arrays import Floats, Ints
    from tetradic.data import Data
    from tetradic.data.covariance import Covariance
    from tetradic.data.table import Table
    from tetradic.graph.identification.adjustment import AdjustmentSets
    from tetradic.graph.identification.question import EffectQuestion, EffectSize
    from tetradic.inputs import Inputs, Source
    from tetradic.problem import Problem
    from tetradic.results import Result

PValues: TypeAlias = Callable[["Ints"], "Floats"]
"""Answers a batch of queries, one to a row, with a p-value each."""

LocalScore: TypeAlias = Callable[[int, list[int]], float]
"""Scores a variable given its parents. Higher is better."""

TABLES = frozenset({"continuous", "discrete", "mixed"})
LINEAR = frozenset({"continuous", "covariance"})

NEEDS = ("complete", "groups", "units", "time", "non-normal", "nonlinear")
"""What a plugin can need of its data: rows without gaps, labels on the rows, or a kind of shape."""


class Plugin(ABC):
    """A frozen attrs class whose fields are its options."""

    kind: ClassVar[str]
    """The keyword that selects plugins of this interface."""

    name: ClassVar[str]
    """By default the class's name, in lower case with hyphens."""

    accepts: ClassVar[Collection[str]] = TABLES
    """The kinds of input that it works on."""

    needs: ClassVar[Collection[str]] = ()
    """Which of `NEEDS` it cannot do without."""
    handles: ClassVar[Collection[str]] = ()
    """What it takes into account without needing it: "groups", "units", "time" or "formulas".

    An exporter lists any of "priors", "unfinished", "selection" and "feedback" that its format can
    hold. An effect estimator also lists "missing", and the `EffectQuestion.demands` that it meets.
    """
    returns: ClassVar[str] = ""
    """What it yields, where plugins of one interface differ in that."""

    priority: ClassVar[int] = 0
    """Of the plugins that fit the input, the one with the highest priority is the default."""

    essential: ClassVar[bool] = False
    """Whether a private registry has the built-in plugins of this interface too."""

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            cls.name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", cls.__name__).lower()


class IndependenceTest(Plugin):
    """Decides whether two variables are independent given others."""

    kind = "test"

    misled_by: ClassVar[Collection[str]] = ()
    """Which of the data check's advice, "skew" and "sparse", applies when it is used."""

    @abstractmethod
    def bind(self, data: Data) -> PValues:
        """Prepare to answer queries. Each row is `x, y, *given`, as column numbers."""


class TetradTest(Plugin):
    """Decides whether a tetrad difference vanishes."""

    kind = "tetrad-test"
    accepts: ClassVar[Collection[str]] = LINEAR

    @abstractmethod
    def bind(self, data: Data) -> PValues:
        """Prepare to answer queries. A row `a, b, c, d` asks whether σac·σbd − σad·σbc is 0."""


class Score(Plugin):
    """Rates a DAG as a sum over its variables."""

    kind = "score"

    @abstractmethod
    def bind(self, data: Data) -> LocalScore:
        """Prepare to score a column given its parents' column numbers."""


class Search(Plugin):
    """Finds the structures that fit the data."""

    kind = "search"
    accepts: ClassVar[Collection[str]] = TABLES | {"covariance", "facts", "graph"}
    returns: ClassVar[str] = "pattern"
    """A class of graph, as `tetradic.graph.classes` lists them, or else clusters or models."""

    uses: ClassVar[Collection[type[Plugin]]] = (IndependenceTest,)
    """The interfaces that it consumes. The problem brings one plugin of each."""

    heuristic: ClassVar[bool] = False
    """Whether it gives up exactness for speed. `--heuristic` picks among these."""

    prefers: ClassVar[Collection[str]] = ()
    """The names of the score and test that it takes by default, where they accept the data."""

    @abstractmethod
    def run(self, problem: Problem) -> Any:
        """Search. A search for a graph returns a Graph, or a Finding that adds the evidence."""


class Estimator(Plugin):
    """Fits a model's parameters."""

    kind = "estimator"

    @abstractmethod
    def fit(self, inputs: Inputs, seed: int) -> Result:
        """Fit `inputs.model`, or else `inputs.graph`, to `inputs.data`."""


class EffectEstimator(Plugin):
    """Estimates the size of an effect that the graph identifies."""

    kind = "effect-estimator"
    essential = True

    @abstractmethod
    def estimate(self, data: Table | Covariance, question: EffectQuestion) -> EffectSize:
        """The effect and its interval. The columns are the cause, the outcome, then the others."""

    def adjustment_set(
        self, data: Table | Covariance, question: EffectQuestion, sets: AdjustmentSets
    ) -> tuple[str, ...]:
        """Which valid set to adjust for, unless the user names one."""
        return sets.optimal


class Reader(Plugin):
    """Reads data, a graph, knowledge or a model from a file."""

    kind = "reader"
    essential = True
    accepts: ClassVar[Collection[str]] = ("file",)
    endings: ClassVar[Collection[str]] = ()
    """The file endings, such as ".json", that select it."""

    @classmethod
    def recognises(cls, head: str) -> bool:
        """Whether it takes a file that starts with this text and whose ending names no reader."""
        return False

    @abstractmethod
    def read(self, path: Path) -> Source:
        """The file's content: a frame, a Table, a Graph, or anything else that `read` takes."""


class Exporter(Plugin):
    """Writes a graph, a model or data in some format."""

    kind = "exporter"
    accepts: ClassVar[Collection[str]] = ("graph",)

    endings: ClassVar[Collection[str]] = ()
    """The file endings, such as ".json", that select it."""

    @abstractmethod
    def write(self, content: Inputs, file: BinaryIO) -> None:
        """Write the content, or raise InputError if the format cannot hold it."""


INTERFACES = (
    IndependenceTest,
    Score,
    TetradTest,
    Search,
    Estimator,
    EffectEstimator,
    Reader,
    Exporter,
)


def one_at_a_time(pvalue: Callable[[int, int, list[int]], float]) -> PValues:
    """Answer a batch of queries with a function that answers one.

    Example:
        >>> import numpy as np
        >>> pvalues = tetradic.one_at_a_time(lambda x, y, given: 0.5 if 2 in given else 0.0)
        >>> pvalues(np.array([[0, 1, 2], [0, 1, 3]])).tolist()
        [0.5, 0.0]
    """
    import numpy as np

    return lambda queries: np.array([pvalue(x, y, given) for x, y, *given in queries.tolist()])
