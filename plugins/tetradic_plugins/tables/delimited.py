"""Tables in delimited text.

The standard library splits small files, and any block of a large one that is at all irregular.
Polars takes the regular blocks, where it is faster and can give only the same cells.
"""

import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from tetradic.arrays import Ints
from tetradic.data.cells import MISSING, tidy
from tetradic.data.sheet import Coded, Column, Sheet
from tetradic.errors import InputError
from tetradic.inputs import Inputs
from tetradic.io import text
from tetradic.io.frames import coded_text, codes_of, index_role
from tetradic.io.rows import split_rows
from tetradic.running import current, started
from tetradic_plugins.tables.column_buffer import ColumnBuffer
from tetradic_plugins.tables.layout import Layout, column_names, layout_of

if TYPE_CHECKING:
    import polars as pl

SMALL_BYTES = 1 << 21
"""Splitting this much takes less time than loading Polars."""
BLOCK_BYTES = 1 << 23
MOST_COLUMNS = 1_000_000

_WIDE = 500
_GUARDED = re.compile(r"'+\s*[=+\-@]")
_LEADING_ZERO = re.compile(r"\0 *[-+]?0\d")
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|mean|average):?")


def read(path: Path) -> Inputs:
    status = path.stat()
    held = tuple(text.blocks(path, BLOCK_BYTES)) if status.st_size <= SMALL_BYTES else None
    file = _File(path, status.st_size, status.st_mtime_ns, held)
    return Inputs(attrs.evolve(file.sheet(), reread=file.reread))


@attrs.frozen
class _File:
    """A file that can be read again, for the spelling of numbers that turn out to be labels."""

    path: Path
    size: int
    modified: int
    held: tuple[bytes, ...] | None
    """The content, if it is small."""

    def sheet(self, as_text: Collection[str] = ()) -> Sheet:
        return _without_guards(_sheet_of(self._blocks(), self.size, self.path, as_text))

    def reread(self, names: Collection[str], whole: bool) -> Sheet | None:
        if whole and self.held is not None:
            return None  # in a small file, numbers with leading zeros are text already
        try:
            if self.held is None and self.path.stat().st_mtime_ns != self.modified:
                raise InputError("it has changed since it was read. Read it again.", str(self.path))
            if whole and not any(map(_has_leading_zeros, self._blocks())):
                return None
            with started():  # its warnings have been given
                return self.sheet(names)
        except OSError as error:
            raise InputError(f"cannot read it again: {error.strerror}.", str(self.path)) from None

    def _blocks(self) -> Iterator[bytes]:
        return text.blocks(self.path, BLOCK_BYTES) if self.held is None else iter(self.held)


def _has_leading_zeros(block: bytes) -> bool:
    """Whether a 0 stands before a digit, and after neither a digit nor a point."""
    characters = np.frombuffer(b" " + block, np.uint8)
    digit = characters - np.uint8(ord("0")) < 10
    opens = ~digit[:-2] & (characters[:-2] != ord("."))
    return bool((opens & (characters[1:-1] == ord("0")) & digit[2:]).any())


def _without_guards(sheet: Sheet) -> Sheet:
    coded = {i: Coded(_unguarded(labels), codes) for i, (labels, codes) in sheet.coded.items()}
    names, order = tuple(_unguarded(sheet.names)), _unguarded(sheet.order)
    return attrs.evolve(sheet, names=names, order=order, coded=coded)


def _unguarded(labels: Sequence[Any]) -> list[Any]:
    """Without the apostrophe that keeps a spreadsheet from running a cell as a formula."""
    return [x[1:] if isinstance(x, str) and _GUARDED.match(x) else x for x in labels]


def _sheet_of(blocks: Iterator[bytes], size: int, path: Path, as_text: Collection[str]) -> Sheet:
    """The table in some blocks of whole lines, of about `size` bytes in all."""
    source, blocks = str(path), _closing_quotes(blocks)
    first = next(blocks, b"")
    cut = max(_after_lines(first, 8), first.find(b"\n", 1 << 16) + 1 or len(first))
    layout = layout_of(text.decoded(first[:cut], path), source)
    if as_text:
        names = _unguarded(column_names(layout))
        texts = {i for i, name in enumerate(names) if name in as_text}
        layout = layout._replace(worded=layout.worded | texts, digits=layout.digits - texts)
    if len(layout.names) > MOST_COLUMNS:
        raise InputError(f"it has more than {MOST_COLUMNS:,} columns. Save fewer.", source)
    numeric = (i for i in range(len(layout.names)) if i not in layout.worded)
    # With likely codes last, the continuous columns lie together and typing need not copy them.
    buffer, line = ColumnBuffer(sorted(numeric, key=layout.few.__contains__)), layout.skip + 1
    done = _after_lines(first, layout.skip)
    body: Iterator[bytes] = chain([first[done:]], blocks)
    if len(layout.names) > _WIDE:  # each column of each block has a cost
        body = _in_fours(body)
    parsed = _parsed_ahead(body, layout) if size > SMALL_BYTES else ((b, None) for b in body)
    empty: list[int] = []
    for block, columns in parsed:
        if columns is None:
            chunk = text.decoded(block, path)
            columns, lines = _split(chunk, layout, line, source)
            empty += _empty_rows(chunk, layout, line, lines)
            line += chunk.count("\n")
        else:
            rows = len(columns[0].codes if isinstance(columns[0], Coded) else columns[0])
            lines, line = np.arange(line, line + rows, dtype=np.int32), line + rows
        done += len(block)
        # Line ends and encodings shrink as they are read, so the share is a guess.
        buffer.add(columns, lines, 1 if size <= SMALL_BYTES else min(done / size, 0.99))
        if size > BLOCK_BYTES:
            current().report("Reading", done, size)
            if current().expired():
                raise InputError("the run was stopped before this file was read.", source)
    return attrs.evolve(assembled(buffer, layout, source), empty_lines=tuple(empty))


def _empty_rows(chunk: str, layout: Layout, first: int, filled: Ints) -> list[int]:
    """The lines that hold cells, all of them empty. In one column, a blank line is such a cell."""
    if chunk.count("\n") + (not chunk.endswith("\n")) == len(filled):
        return []
    mark = layout.separator.strip(" ") if len(layout.names) > 1 else ""
    if not mark and len(layout.names) > 1:
        return []
    lines = enumerate(chunk.rstrip("\n").split("\n"), first)
    return [number for number, line in lines if mark in line and not line.strip(f'{mark} "')]


def _closing_quotes(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Joins a block that ends within a quoted cell to the next."""
    held = b""
    for block in blocks:
        block, joined = held + block, bool(held)
        held = block if not joined and b'"' in block and block.count(b'"') % 2 else b""
        if not held:
            yield block
    if held:
        yield held


def _in_fours(blocks: Iterator[bytes]) -> Iterator[bytes]:
    while four := list(islice(blocks, 4)):
        yield b"".join(four)


def _after_lines(block: bytes, count: int) -> int:
    end, ends = 0, re.compile(rb"\r\n?|\n").finditer(block)
    for _ in range(count):
        end = found.end() if (found := next(ends, None)) else len(block)
    return end


def _split(lines: str, layout: Layout, first: int, source: str) -> tuple[list[Column], Ints]:
    width, header = len(layout.names), layout.header
    rows, numbers = [], []
    for line, cells in split_rows(lines, layout.separator, first, source):
        if header and cells[0].strip("\ufeff ") == header[0] and [*map(tidy, cells)] == header:
            continue
        if len(cells) < width and layout.triangular:
            cells += [""] * (width - len(cells))
        elif len(cells) == width - 1 and not layout.names[-1]:
            cells.append("")
        elif len(cells) > width and not "".join(cells[width:]).strip():
            del cells[width:]
        elif len(cells) != width:
            if cells[0].lstrip().startswith("#"):
                continue
            raise InputError(
                f"this row has {len(cells)} cells, but the table has {width} columns. Mend or "
                "remove it; a cell that holds the separator needs quotes.",
                f"{source}, line {line}",
            )
        rows.append(cells)
        numbers.append(line)
    by_column = zip(*rows, strict=True) if rows else [()] * width
    columns = [
        Coded.of_cells(cells) if i in layout.worded else _numbers(cells, layout.decimal)
        for i, cells in enumerate(by_column)
    ]
    return columns, np.array(numbers, np.int32)


def _numbers(cells: Sequence[str], decimal: str) -> Column:
    """Plain numbers as such. Anything else stays text until the column is typed."""
    joined = "\0".join([cell for cell in cells if cell != "."])
    if _LEADING_ZERO.search(f"\0{joined}"):
        return Coded.of_cells(cells)
    if not any(mark in joined for mark in "_,.".replace(decimal or " ", "")):
        try:
            return np.array(
                [np.nan if x in MISSING else float(x.replace(",", ".")) for x in cells], np.float64
            )
        except ValueError:
            pass
    return Coded.of_cells(cells)


def _parsed_ahead(
    blocks: Iterable[bytes], layout: Layout
) -> Iterator[tuple[bytes, list[Column] | None]]:
    """Each block and, if it is regular, its columns. Parsing overlaps reading and storing."""
    from concurrent.futures import Future, ThreadPoolExecutor

    waiting: deque[tuple[bytes, Future[list[Column] | None]]] = deque()
    with ThreadPoolExecutor(min(current().jobs, 2)) as pool:
        for block in blocks:
            waiting.append((block, pool.submit(_regular, block, layout)))
            if len(waiting) > 2:
                block, future = waiting.popleft()
                yield block, future.result()
        yield from ((block, future.result()) for block, future in waiting)


def _regular(block: bytes, layout: Layout) -> list[Column] | None:
    """A block in which each line is a whole row, with numbers where the first rows had them."""
    import polars as pl

    width, separator = len(layout.names), layout.separator
    if layout.triangular or width < 2:
        return None
    if separator == " " and b'"' not in block and (b"\t" in block or b"  " in block):
        block = b"\n".join(b" ".join(line.split()) for line in block.split(b"\n"))
    if (frame := _frame(block, layout)) is None:
        return None
    kinds = [type(kind) for kind in frame.dtypes]
    texts = {i: coded_text(frame[:, i]) for i, kind in enumerate(kinds) if kind is pl.String}

    def outside_texts(character: str) -> int:
        within = sum(
            int(column.counts @ [str(label).count(character) for label in column.labels])
            for column in texts.values()
            if character in "".join(map(str, column.labels))
        )
        cached = np.array_split(np.frombuffer(block, np.uint8), len(block) // 2**18 + 1)
        return sum(int(np.count_nonzero(part == ord(character))) for part in cached) - within

    nulls = frame.null_count().row(0)
    if nulls[-1] and outside_texts(separator) != frame.height * (width - 1):
        return None  # Polars fills a short row with nulls
    if layout.decimal != "." and b"." in block and outside_texts("."):
        return None
    if min(nulls) and frame.select(pl.all_horizontal(pl.all().is_null()).any()).item():
        return None
    if separator == " " and max(nulls) and re.search(rb"(?m)^ | (?:[ \r]|$)", block):
        return None
    if texts and _irregular_text(texts, layout):
        return None
    if width > _WIDE and set(kinds) == {pl.Float64}:
        return list(frame.to_numpy().T)
    return [
        texts[i] if i in texts else _digits(column) if kinds[i] is pl.UInt8 else column.to_numpy()
        for i, column in enumerate(frame)
    ]


def _digits(column: "pl.Series") -> Coded:
    """Codes take an eighth of the room of floats."""
    codes = codes_of(column)
    labels = [value for value in range(int(codes.max(initial=0)) + 1) if (codes == value).any()]
    return Coded([], codes).relabelled(range(labels[-1] + 1 if labels else 0), labels)


def _frame(block: bytes, layout: Layout) -> "pl.DataFrame | None":
    """With the top rows' types and marks, which is quickest, or else as Polars infers them."""
    import polars as pl

    names = list(map(str, range(len(layout.names))))
    texts = {names[i]: pl.String for i in layout.worded if i < len(names)}
    digits = {names[i]: pl.UInt8 for i in layout.digits if i < len(names)}
    floats = dict.fromkeys(names, pl.Float64)
    parse = partial(
        pl.read_csv,
        block,
        has_header=False,
        separator=layout.separator,
        quote_char='"' if b'"' in block else None,
        decimal_comma=layout.decimal == ",",
    )
    for schema, marks in ((floats | digits | texts, layout.marks), (floats | texts, MISSING)):
        with suppress(pl.exceptions.PolarsError):
            return parse(schema=schema, null_values=sorted(marks) or None)
    with suppress(pl.exceptions.PolarsError):
        frame = parse(
            new_columns=names,
            schema_overrides=texts,
            null_values=sorted(MISSING),
            infer_schema_length=None,
        )
        if frame.width == len(names) and pl.Boolean not in frame.dtypes:
            return frame.cast({pl.Int64: pl.Float64, pl.Int128: pl.Float64})
    return None


def _irregular_text(texts: dict[int, Coded], layout: Layout) -> bool:
    """Whether cells span lines, keep stray quotes, are comments or blank, or repeat the header."""
    odd = re.compile(r'[\r\n]|\0(?:\s*(?://|```|")|\s+\0)' + r"|\t" * (layout.separator == " "))
    if any(odd.search("\0".join(["", *map(str, c.labels), ""])) for c in texts.values()):
        return True
    i, header = min(texts), layout.header
    return i < len(header) and header[i] in texts[i].labels


def assembled(buffer: ColumnBuffer, layout: Layout, source: str) -> Sheet:
    """The columns that have a name or a value."""
    named = enumerate(column_names(layout))
    names = {i: name for i, name in named if layout.names[i] or not buffer.is_blank(i)}
    roles = index_role(names.values())
    sheet = attrs.evolve(buffer.sheet(names), roles=roles, source=source, decimal=layout.decimal)
    _refuse_totals(sheet)
    return sheet


def _refuse_totals(sheet: Sheet) -> None:
    """A last row that sums up the others is no case. A matrix may end with a row of means."""
    if sheet.rows < len(sheet.names) + 7:
        return
    for name, (labels, codes) in sheet.labelled.items():
        label = tidy(str(labels[codes[-1]])) if codes[-1] >= 0 else ""
        if _TOTAL.fullmatch(label) and np.count_nonzero(codes == codes[-1]) == 1:
            raise sheet.error(
                f"this row is a '{label}', not a case. Remove it.", name, len(codes) - 1
            )
