"""A seed's rows and column types, for every warehouse.

DuckDB infers the types. It never sees the user's file, only a copy of the rows with every value quoted.
"""

import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from sitegen.errors import SitegenError
from sitegen.warehouse.duckdb.profile import literal
from sitegen.warehouse.seed_csv import SeedCsv

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_CELL_END, _ROW_END = "\0,", "\0;"  # a seed holds no zero byte
_LONGEST_ROW = 2_000_000  # bytes; DuckDB's default, which is raised for a longer one
_NULLS = ["", *map("".join, product(*zip("null", "NULL", strict=True)))]
_DIGITS = r"(0|[1-9]\d*)"
_DATE = r"\d{4}-\d\d?-\d\d?"
_TIME = r"\d\d?:\d\d?:\d\d?"
_ISO_TIME = r"T\d\d:\d\d(:\d\d(\.\d+)?)?"
_CURRENCY_SIGNS = "$€£¥₩"
_CURRENCY = f"[{_CURRENCY_SIGNS}]"
_DECORATION = f"[{_CURRENCY_SIGNS}%, ]"
_NOT_A_UNIT = f"[^{_CURRENCY_SIGNS}%]"

# The shapes that a value can have, tried in order. Each is a pattern, and a type that it must also cast to.
_SHAPES: dict[str, tuple[str, str | None]] = {
    "phone": (r"\+\d{9,15}", None),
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
    csv: SeedCsv
    rows_sql: str  # a DuckDB table of the cells as text, in the columns c0, c1 and so on
    row_count: int
    columns: list[SeedColumn]
    warnings: list[str] = field(default_factory=list)

    @classmethod
    @contextmanager
    def read(cls, csv: SeedCsv, declared: Mapping[str, str]) -> Iterator["SeedFile"]:
        columns = [SeedColumn(name, "text", f"c{index}") for index, name in enumerate(csv.names)]
        with tempfile.TemporaryDirectory(prefix="sitegen-seed-") as folder:
            seed = cls(csv, *_copy_rows(csv.batches(), len(columns), Path(folder, "rows.csv")), columns)
            if csv.untidy_places:
                seed.warnings.append(
                    f"{csv.shown_as}, line {csv.header_line}: the name of column "
                    f"{', '.join(map(str, csv.untidy_places))} is empty or has spaces around it. "
                    "Check that this row is the whole header."
                )
            seed._infer({name.lower(): data_type for name, data_type in declared.items()})
            yield seed

    def without_rows(self) -> "SeedFile":
        return replace(self, rows_sql=f"(from {self.rows_sql} limit 0)", row_count=0)

    def select_sql(self) -> str:
        """A DuckDB query that gives every value as text that can be cast to its column's kind."""
        return f"select {', '.join(column.value_sql for column in self.columns)} from {self.rows_sql}"

    def batches(self, size: int) -> Iterator[list[tuple[str | None, ...]]]:
        with self._query(self.select_sql()) as result:
            while rows := result.fetchmany(size):
                yield rows

    def _infer(self, declared: Mapping[str, str]) -> None:
        undeclared = [column for column in self.columns if column.name.lower() not in declared]
        shapes = self._shapes([column.value_sql for column in undeclared])
        for column, seen in zip(undeclared, shapes, strict=True):
            self._choose_kind(column, seen)
        for column in self.columns:
            if column.name.lower() in declared:
                column.kind, column.declared = declared[column.name.lower()], True

    def _shapes(self, values: list[str]) -> list[set[str]]:
        """The shapes found in each column.

        The columns are stacked into one, so that DuckDB compiles each pattern only once.
        Equal cells are matched once.
        """
        stacked = (
            f"unnest(range({len(values)})) as place, trim(unnest([{', '.join(values)}]::text[])) as cell"
        )
        shapes: list[set[str]] = [set() for _ in values]
        if not (values and self.row_count):
            return shapes
        sql = f"select distinct place, {_SHAPE_OF_CELL} from (select distinct {stacked} from {self.rows_sql})"
        with self._query(sql) as result:
            for place, shape in result.fetchall():
                if shape:
                    shapes[place].add(shape)
        return shapes

    def _units(self, value: str) -> set[str]:
        """The currency and percent signs that the column's numbers have; "" for a number with none."""
        unit = f"regexp_replace({value}, {literal(_NOT_A_UNIT)}, '', 'g')"
        with self._query(f"select distinct {unit} from {self.rows_sql} where {value} is not null") as result:
            return {unit for (unit,) in result.fetchall()}

    def _choose_kind(self, column: SeedColumn, shapes: set[str]) -> None:
        raw = column.value_sql
        trimmed = f"case when lower(trim({raw})) not in ('', 'null') then trim({raw}) end"
        # With any other delimiter, the comma in 1,200 may well be a decimal point.
        if self.csv.delimiter == "," and "decorated" in shapes and shapes <= _NUMBERS | {"decorated"}:
            units = self._units(trimmed)
            signs = "".join(units)
            # 5 beside $7 is taken as dollars, but 0.5 beside 7% could be either.
            if len(signs) > 1 or units == {"", "%"}:
                self._warn(column, "numbers in different units", "1234.5")
                return
            if signs:
                self.warnings.append(
                    f"{self.csv.shown_as}: column '{column.name}' is loaded as numbers, without its {signs}. "
                    "To keep the sign, declare it as text in `column_types`."
                )
            trimmed = f"regexp_replace({trimmed}, {literal(_DECORATION)}, '', 'g')"
            shapes = self._shapes([trimmed])[0]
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
            f"{self.csv.shown_as}: column '{column.name}' holds {what}, so it stays text. "
            f"Write them like {example}, or declare it as text in `column_types`."
        )

    @contextmanager
    def _query(self, sql: str) -> Iterator["DuckDBPyConnection"]:
        import duckdb

        try:
            with duckdb.cursor() as connection:
                yield connection.execute(sql)
        except duckdb.Error as error:
            raise SitegenError(str(error).partition("\n\n")[0], self.csv.shown_as) from None


def _copy_rows(batches: Iterable[list[list[str]]], width: int, path: Path) -> tuple[str, int]:
    """Write the rows for DuckDB. Returns the table function that reads them, and their number."""
    row_count, line_count, longest = 0, 0, _LONGEST_ROW
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("header\n")  # DuckDB takes the file's line ending from the first one, even inside quotes
        for rows in batches:
            batch = list(map(_CELL_END.join, rows))  # several times as fast as `csv.writer`
            text = _ROW_END.join(batch).replace('"', '""').replace(_CELL_END, '","').replace(_ROW_END, '"\n"')
            file.write(f'"{text}"\n')
            row_count, line_count = (
                row_count + len(batch),
                line_count + text.count("\n") + text.count("\r") + 1,
            )
            longest = max(longest, 4 * max(map(len, batch)) + 4)
    options = {
        "columns": "{" + ", ".join(f"c{index}: 'varchar'" for index in range(width)) + "}",
        "nullstr": literal(_NULLS),
        "max_line_size": longest,
        "parallel": line_count == row_count,  # a thread that starts mid-file has to guess where a row begins
    }
    fixed = """delim=',', quote='"', escape='"', header=true, auto_detect=false, hive_partitioning=false"""
    name = literal(re.sub(r"[*?\[]", r"[\g<0>]", str(path)))
    return f"read_csv({name}, {fixed}, {', '.join(f'{k}={v}' for k, v in options.items())})", row_count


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
