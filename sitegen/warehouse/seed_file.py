"""Reading a seed's CSV file and inferring its column types. DuckDB reads it, for every warehouse."""

import csv
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from sitegen.errors import SitegenError
from sitegen.files import not_utf8
from sitegen.warehouse.duckdb.profile import literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_NULLS = ["", *map("".join, product(*zip("null", "NULL", strict=True)))]
_OTHER_DELIMITERS = {";": '";"', "\t": '"\\t"', "|": '"|"'}
_DIGITS = r"(0|[1-9]\d*)"
_DATE = r"\d{4}-\d\d?-\d\d?"
_TIME = r"\d\d?:\d\d?:\d\d?"
_ISO_TIME = r"T\d\d:\d\d(:\d\d(\.\d+)?)?"
_CURRENCY = "[$€£¥₩]"
_DECORATION = "[$€£¥₩%, ]"

# The shapes that a value can have, tried in order. Each is a pattern, and a type that it must also cast to.
_SHAPES: dict[str, tuple[str, str | None]] = {
    "integer": (rf"[-+]?{_DIGITS}(\.0*)?", "integer"),
    "words": (r"[A-EG-SU-Za-eg-su-z].*", None),  # early, so that most text skips the other patterns
    "bigint": (rf"[-+]?{_DIGITS}(\.0*)?", "bigint"),
    "huge": (rf"[-+]?{_DIGITS}", "decimal(38,0)"),
    "code": (r"[-+]?\d+", None),
    "double": (rf"[-+]?({_DIGITS}(\.\d*)?|\.\d+)([eE][-+]?\d{{1,2}})?", None),
    "date": (_DATE, "date"),
    "timestamp": (rf"{_DATE}( {_TIME}|{_ISO_TIME}(Z|[-+]00:?00)?)", "timestamp"),
    "instant": (rf"{_DATE}{_ISO_TIME}[-+]\d\d(:?\d\d)?", None),
    "boolean": ("(?i)true|false", None),
    "decorated": (rf"-?{_CURRENCY}?-?({_DIGITS}|[1-9]\d{{0,2}}(,\d{{3}})+)(\.\d+)?%?", None),
    "local number": (r"-?(\d+|\d{1,3}([. ']\d{3})+)(,\d+)?", None),
    "local date": (r"\d{1,4}[./-] ?\w{1,3}[./-] ?\d{1,4}\.?|\d{4}[年년] ?\d+[月월] ?\d+[日일]", None),
}
_NUMBERS = {"integer", "bigint", "double"}

# Each column type, and the shapes that it can hold. A column gets the first that holds all its values.
_KINDS: dict[str, set[str]] = {
    "integer": {"integer"},
    "bigint": {"integer", "bigint"},
    "decimal(38,0)": {"integer", "bigint", "huge"},
    "float8": _NUMBERS,
    "date": {"date"},
    "timestamp": {"date", "timestamp"},
    "timestamptz": {"date", "timestamp", "instant"},
    "boolean": {"boolean"},
}


@dataclass
class SeedColumn:
    name: str
    kind: str  # a key of _KINDS, "text", or the declared type
    value_sql: str  # an expression for the cell's text, cleaned so that it casts to `kind`
    declared: bool = False


@dataclass
class SeedFile:
    path: Path
    shown_as: str  # the path to show in messages
    delimiter: str = ","
    columns: list[SeedColumn] = field(default_factory=list)
    row_count: int = 0
    warnings: list[str] = field(default_factory=list)
    header_line: int = 1
    quote: str = '"'

    @classmethod
    def read(cls, path: Path, shown_as: str, delimiter: str, declared: Mapping[str, str]) -> "SeedFile":
        seed = cls(path, shown_as, delimiter)
        names = seed.header()
        seed.columns = [SeedColumn(name, "text", f"c{index}") for index, name in enumerate(names)]
        seed._infer({name.lower(): data_type for name, data_type in declared.items()})
        return seed

    def select_sql(self) -> str:
        """A DuckDB query that gives every value as text that can be cast to its column's kind."""
        return f"select {', '.join(column.value_sql for column in self.columns)} from {self._reader()}"

    def with_sniffed_quote(self) -> "SeedFile":
        """Let DuckDB guess whether single quotes enclose values, as dbt-duckdb does.

        This applies only to a file without double quotes. 'a' is then read as a, and '' as null.
        """
        content = self.path.read_bytes()
        if b'"' in content or not any(f"{start}'".encode() in content for start in (self.delimiter, "\n")):
            return self
        with (
            suppress(SitegenError),
            self._query(
                f"select Quote from sniff_csv({self._file}, delim={literal(self.delimiter)})"
            ) as result,
        ):
            return replace(self, quote="'") if result.fetchone() == ("'",) else self
        return self

    def batches(self, size: int) -> Iterator[list[tuple[str | None, ...]]]:
        with self._query(self.select_sql()) as result:
            while rows := result.fetchmany(size):
                yield rows

    def line_holding(self, value: str) -> int | None:
        with self.path.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.reader(file, delimiter=self.delimiter)
            return next((rows.line_num for row in rows if value in row), None)

    @property
    def _file(self) -> str:
        return literal(re.sub(r"[*?\[]", r"[\g<0>]", str(self.path)))

    def _reader(self) -> str:
        columns = ", ".join(f"c{index}: 'varchar'" for index in range(len(self.columns)))
        return (
            f"read_csv({self._file}, columns={{{columns}}}, delim={literal(self.delimiter)}, header=true, "
            f"skip={self.header_line - 1}, quote={literal(self.quote)}, escape={literal(self.quote)}, "
            f"nullstr={literal(_NULLS)}, auto_detect=false, hive_partitioning=false)"
        )

    def header(self) -> list[str]:
        try:
            with self.path.open(encoding="utf-8-sig", newline="") as file:
                rows = csv.reader(file, delimiter=self.delimiter)
                names = next((row for row in rows if any(cell.strip() for cell in row)), [])
                self.header_line = rows.line_num - sum(name.count("\n") for name in names)
        except UnicodeDecodeError as error:
            raise not_utf8(error, self.shown_as) from None
        except (csv.Error, TypeError) as error:
            raise SitegenError(f"The header cannot be read: {error}.", self.shown_as, 1) from None
        self._check_header(names)
        if untidy := [str(place) for place, name in enumerate(names, 1) if not name or name != name.strip()]:
            self.warnings.append(
                f"{self.shown_as}, line {self.header_line}: the name of column {', '.join(untidy)} is empty "
                "or has spaces around it. Check that this row is the whole header."
            )
        return [name if name.strip() else chr(ord("a") + index % 26) for index, name in enumerate(names)]

    def _check_header(self, names: list[str]) -> None:
        def refuse(cause: str, hint: str) -> SitegenError:
            return SitegenError(
                cause, self.shown_as, self.header_line, hint, self.delimiter.join(names)[:200]
            )

        if not names:
            raise refuse("The file is empty.", "A seed needs at least a row of column names.")
        if names[0].startswith("sep="):
            raise refuse("This is a spreadsheet's `sep=` line.", "Delete it, and set the seed's `delimiter`.")
        for other, spelling in _OTHER_DELIMITERS.items():
            if len(names) == 1 and other in names[0] and other != self.delimiter:
                hint = f"Set `delimiter: {spelling}` in the seed's config, or save it with commas."
                raise refuse(f"The columns are separated by {spelling}.", hint)
        if len(names) > 1 and not any(name.strip() for name in names[1:]):
            raise refuse("This looks like a title, not column names.", "Delete the rows above the header.")
        folded = [name.lower() for name in names if name.strip()]
        if repeated := next((name for name in folded if folded.count(name) > 1), None):
            raise refuse(f"Two columns are called '{repeated}'.", "Rename one.")

    def _infer(self, declared: Mapping[str, str]) -> None:
        undeclared = [column for column in self.columns if column.name.lower() not in declared]
        self.row_count, shapes = self._shapes([column.value_sql for column in undeclared])
        for column, seen in zip(undeclared, shapes, strict=True):
            self._choose_kind(column, seen)
        for column in self.columns:
            if column.name.lower() in declared:
                column.kind, column.declared = declared[column.name.lower()], True

    def _shapes(self, values: list[str]) -> tuple[int, list[set[str]]]:
        """The number of rows, and the shapes found in each column.

        The columns are stacked into one, so that DuckDB compiles each pattern only once.
        """
        listed = ", ".join(["null", *values])
        stacked = (
            f"select unnest(range({len(values) + 1})) as place, trim(unnest([{listed}]::text[])) as cell"
        )
        sql = f"select place, {_SHAPE_OF_CELL}, count(*) from ({stacked} from {self._reader()}) group by all"
        with self._query(sql) as result:
            found = result.fetchall()
        shapes: list[set[str]] = [set() for _ in values]
        for place, shape, _ in found:
            if shape:
                shapes[place - 1].add(shape)
        return sum(count for place, _, count in found if place == 0), shapes

    def _choose_kind(self, column: SeedColumn, shapes: set[str]) -> None:
        raw = column.value_sql
        trimmed = f"case when lower(trim({raw})) not in ('', 'null') then trim({raw}) end"
        # With any other delimiter, the comma in 1,200 may well be a decimal point.
        if self.delimiter == "," and "decorated" in shapes and shapes <= _NUMBERS | {"decorated"}:
            trimmed = f"regexp_replace({trimmed}, {literal(_DECORATION)}, '', 'g')"
            shapes = self._shapes([trimmed])[1][0]
        column.kind = next((kind for kind, takes in _KINDS.items() if shapes <= takes), "text")
        if column.kind in ("integer", "bigint"):
            column.value_sql = f"split_part({trimmed}, '.', 1)"
        elif column.kind != "text":
            column.value_sql = trimmed
        elif shapes & {"decorated", "local number"} and shapes <= _NUMBERS | {"decorated", "local number"}:
            self._warn(column, "numbers whose commas and points could be read two ways", "1234.5")
        elif "local date" in shapes and shapes <= {"local date", "date"}:
            self._warn(column, "dates in a local format", "2024-01-31")

    def _warn(self, column: SeedColumn, what: str, example: str) -> None:
        self.warnings.append(
            f"{self.shown_as}: column '{column.name}' holds {what}, so it stays text. "
            f"Write them like {example}, or declare it as text in `column_types`."
        )

    @contextmanager
    def _query(self, sql: str) -> Iterator["DuckDBPyConnection"]:
        import duckdb

        try:
            with duckdb.cursor() as connection:
                yield connection.execute(sql)
        except duckdb.Error as error:
            raise self._explain(str(error)) from None

    def _explain(self, message: str) -> SitegenError:
        line = re.search(r"CSV Error on Line: (\d+)", message)
        text = re.search(r"Original Line: (.*)", message)
        cause, hint = message.partition("\n\n")[0], None
        if text and not text[1].strip() and "Expected Number" in message:
            cause, hint = "This row holds only spaces.", "Delete it, or leave it empty."
        elif counts := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", message):
            more = "more" if int(counts[2]) > int(counts[1]) else "fewer"
            cause = f"This row has {more} fields than the header's {counts[1]}, on line {self.header_line}."
            hint = "Put double quotes around a value that holds the delimiter; delete any title rows."
        elif "nvalid unicode" in message:
            cause, hint = "The file is not UTF-8 text.", "Save it as UTF-8."
        elif "invalid state" in message:
            cause, hint = (
                "The file mixes line endings, or has a stray quote.",
                "Save it again from an editor.",
            )
        elif "unterminated quote" in message.lower():
            cause, hint = "A quoted value is not closed.", 'Write a quote inside a quoted value as "".'
        return SitegenError(
            cause, self.shown_as, int(line[1]) if line else None, hint, text and text[1].strip()[:200]
        )


def _branch(shape: str, pattern: str, data_type: str | None) -> str:
    casts = f" and try_cast(cell as {data_type}) is not null" if data_type else ""
    return f"when regexp_full_match(cell, {literal(pattern)}){casts} then '{shape}'"


_SHAPE_OF_CELL = " ".join(
    [
        "case when cell is null or cell = '' or (strlen(cell) = 4 and lower(cell) = 'null') then null",
        *(_branch(shape, *rule) for shape, rule in _SHAPES.items()),
        "else 'text' end",
    ]
)
