"""Arrays and data frames, with the types that their columns declare."""

import datetime
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tetradic.data.sheet import EXACT_WHOLE, Coded, Column, Role, Sheet, numbered, whole
from tetradic.data.table import Level
from tetradic.errors import InputError

if TYPE_CHECKING:
    import polars as pl

_INDEX_NAMES = ("", "Unnamed: 0", "__index_level_0__")

Declared = tuple[Column, Role | None]


def of_array(array: NDArray[Any]) -> Sheet:
    if array.dtype.names and array.ndim == 1:
        return _assembled(array.dtype.names, [_of_vector(array[x]) for x in array.dtype.names], "")
    if array.ndim != 2 or array.dtype.kind not in "biufUSO":
        raise InputError("an array of data has rows and columns of real numbers or text.")
    if hasattr(array, "mask"):
        filled = array.astype(np.float64 if array.dtype.kind in "biuf" else object)
        array = np.ma.filled(filled, np.nan)
    names, array = numbered(array.shape[1]), np.asarray(array)
    if array.dtype.kind in "iuf" and not (array.dtype.kind != "f" and _beyond_floats(array)):
        return Sheet(names, array)
    return _assembled(names, [_of_vector(column) for column in array.T], "")


def of_frame(frame: Any, source: str = "") -> Sheet:
    library = {kind.__module__.partition(".")[0] for kind in type(frame).__mro__}
    if "pandas" in library:
        return _of_pandas(frame, source)
    if "polars" not in library or hasattr(frame, "collect"):
        import narwhals as nw

        try:
            frame = nw.from_native(frame).lazy().collect().to_polars()
        except TypeError:
            raise InputError(f"cannot read a {type(frame).__name__}. Give a data frame.") from None
    plain = all(kind.is_integer() or kind.is_float() for kind in set(frame.dtypes))
    if plain and frame.width and (block := frame.to_numpy()).dtype.kind in "iuf":
        whole_numbers = any(kind.is_integer() for kind in set(frame.dtypes))
        if not (whole_numbers and _beyond_floats(block)):
            return Sheet(tuple(frame.columns), block, {}, index_role(frame.columns), source)
    return _assembled(frame.columns, [_of_polars(c.alias("")) for c in frame], source)


def _beyond_floats(numbers: NDArray[Any]) -> bool:
    """Whether whole numbers of this size would lose digits as floats, and so must stay text."""
    if not numbers.size or numbers.itemsize < 8:
        return False
    if numbers.dtype.kind != "f" and numbers.ndim == 2:  # it stays exact, so a sample will do
        numbers = numbers[:: len(numbers) // 256 + 1]
    low, high = np.fmin.reduce(numbers, None), np.fmax.reduce(numbers, None)
    return bool(high >= EXACT_WHOLE or low <= -EXACT_WHOLE)


def coded_text(column: "pl.Series") -> Coded:
    import polars as pl

    labels = column.unique().drop_nulls().sort()
    return Coded(labels.to_list(), codes_of(column.cast(pl.Enum(labels))))


def codes_of(column: "pl.Series") -> NDArray[Any]:
    import polars as pl

    codes = column.to_physical()
    return (
        codes.cast(pl.Int16 if codes.dtype == pl.UInt8 else pl.Int32).fill_null(-1)
        if codes.has_nulls()
        else codes
    ).to_numpy()


def _of_categorical(column: "pl.Series") -> Coded:
    """Polars shares one list of categories among columns, so only those in use are levels."""
    physical = codes_of(column)
    physical = physical.astype(np.min_scalar_type(-int(physical.max(initial=0)) - 1))
    used = column.gather_every(len(column) // 1024 + 1).unique().drop_nulls()
    if len(used) <= 8:  # a few comparisons are far quicker than Polars's own recoding
        pairs = sorted(zip(used.to_list(), used.to_physical().to_list(), strict=True))
        codes = np.full(len(column), -1, np.int8)
        for place, (_, code) in enumerate(pairs, 1):
            codes += (physical == code).view(np.int8) * np.int8(place)
        if np.count_nonzero(codes < 0) == column.null_count():
            return Coded([label for label, _ in pairs], codes)
    coded = coded_text(column.cast(str))
    return coded.relabelled(coded.labels, sorted(coded.labels))


def index_role(names: Any) -> dict[str, Role]:
    return {name: "index" for name in _INDEX_NAMES if name in names}


def _assembled(names: Any, columns: list[Declared], source: str) -> Sheet:
    roles = {name: role for name, (_, role) in zip(names, columns, strict=True) if role}
    cells = [column for column, _ in columns]
    return Sheet.of_columns(names, cells, roles=roles | index_role(names), source=source)


def _of_pandas(frame: Any, source: str) -> Sheet:
    labels = frame.columns.tolist()
    names = tuple("_".join(map(str, x)) if isinstance(x, tuple) else str(x) for x in labels)
    kinds = {kind.kind if isinstance(kind, np.dtype) else "O" for kind in set(frame.dtypes.values)}
    if kinds <= set("iuf"):
        block = frame.to_numpy()
        if kinds == {"f"} or not _beyond_floats(block):
            return Sheet(names, block, {}, index_role(names), source)
    return _assembled(names, [_of_series(column) for _, column in frame.items()], source)


def _of_series(column: Any) -> Declared:
    kind = column.dtype
    if kind.name == "category":
        levels = [_level(label) for label in kind.categories.tolist()]
        coded = Coded(levels, column.array.codes)
        return coded, "ordinal" if kind.ordered else "discrete"
    if kind.kind in "iuf":
        numbers = column.to_numpy(np.float64, na_value=np.nan)
        if kind.kind == "f" or not _beyond_floats(numbers):
            return numbers, None
    if kind.kind == "m":
        return column.dt.total_seconds().to_numpy(np.float64, na_value=np.nan), "continuous"
    try:
        codes, labels = column.factorize()
    except (TypeError, NotImplementedError):  # lists and the like
        return np.full(len(column), np.nan), "nested"
    return _of_objects(labels.tolist(), codes)


def _of_vector(cells: NDArray[Any]) -> Declared:
    if cells.dtype.kind in "iuf" and cells.ndim == 1:
        long = cells.dtype.kind != "f" and _beyond_floats(cells)
        return _of_objects(*Coded.of_numbers(cells)) if long else (cells, None)
    try:
        return _of_objects(*Coded.of_cells(cells.tolist()))
    except TypeError:
        return np.full(len(cells), np.nan), "nested"


def _of_objects(labels: Any, codes: Any) -> Declared:
    kinds = set(map(type, labels))
    coded = Coded([_level(label) for label in labels], codes)
    if kinds and kinds <= {bool, np.bool_}:
        return coded.relabelled(coded.labels, sorted(coded.labels)), "discrete"
    if kinds and all(issubclass(kind, datetime.date | datetime.time) for kind in kinds):
        return coded, "date"
    return coded, "text" if kinds == {str} else None


def _level(label: Any) -> Level:
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, bytes):
        return label.decode(errors="replace")
    if isinstance(label, str | int):
        return str(label) if isinstance(label, int) and abs(label) >= EXACT_WHOLE else label
    return whole(float(label)) if isinstance(label, Real) else str(label)


def _of_polars(column: "pl.Series") -> Declared:
    import polars as pl

    kind = column.dtype
    if kind.is_numeric() or kind == pl.Null:
        numbers = column.cast(pl.Float64).to_numpy()
        if kind.is_float() or not _beyond_floats(numbers):
            return numbers, None
        return coded_text(column.cast(pl.String)), None
    if kind == pl.Duration:
        return column.dt.total_microseconds().to_numpy() / 1e6, "continuous"
    if isinstance(kind, pl.Enum):
        return Coded(kind.categories.to_list(), codes_of(column)), "discrete"
    if kind == pl.Categorical:
        return _of_categorical(column), "discrete"
    if kind not in (pl.String, pl.Boolean) and not kind.is_temporal():
        return np.full(len(column), np.nan), "nested"
    coded = coded_text(column.cast(pl.String))
    if kind == pl.String or kind.is_temporal():
        return coded, "text" if kind == pl.String else "date"
    labels = [label == "true" for label in coded.labels]
    return coded.relabelled(labels, sorted(labels)), "discrete"
