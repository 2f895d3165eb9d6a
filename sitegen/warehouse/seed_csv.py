"""Splitting a seed's file into a header and rows, in one fixed dialect.

The dialect is RFC 4180 with the seed's delimiter. Any line may end in LF, CRLF or CR, and spaces around
a quoted value are ignored. Nothing is guessed from the content.
"""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, count, islice
from pathlib import Path
from typing import TYPE_CHECKING

from sitegen.errors import SitegenError
from sitegen.files import not_utf8
from sitegen.manifest.nodes import Node
from sitegen.warehouse.dialect import Dialect

if TYPE_CHECKING:
    from _csv import Reader

_BATCH_ROWS = 2_000
_OTHER_DELIMITERS = {";": '";"', "\t": '"\\t"', "|": '"|"'}
_QUOTE_HINT = 'Put a value that holds a double quote in double quotes, and write that quote as "".'

csv.field_size_limit(2**31 - 1)


class SeedCsv:
    def __init__(self, path: Path, shown_as: str, delimiter: str, quotes_names: bool) -> None:
        """Reads the header. Without `quotes_names`, the database drops the spaces around a name."""
        self.shown_as, self.delimiter = shown_as, delimiter
        if len(delimiter) != 1 or delimiter in '"\r\n':
            hint = 'For a tab, write `delimiter: "\\t"`, in double quotes.'
            raise SitegenError(
                f"{delimiter!r} cannot be a delimiter: it must be one character.", shown_as, hint=hint
            )
        self._content = _without_padding(_utf8_content(path, shown_as), delimiter)
        named = ((line, row) for line, row in self._records() if "".join(row).strip())
        self.header_line, header = next(named, (1, []))
        self._check_header(header)
        header = [name if quotes_names else name.strip() for name in header]
        self.untidy_places = [
            place for place, name in enumerate(header, 1) if not name or name != name.strip()
        ]
        self.names = _with_blanks_named(header)

    def batches(self) -> Iterator[list[list[str]]]:
        """Each row has the header's length. An empty line is a row only if there is one column."""
        width, reader = len(self.names), self._reader()
        while not "".join(next(reader)).strip():  # up to and including the header
            pass
        try:
            while rows := list(islice(reader, _BATCH_ROWS)):
                if set(map(len, rows)) != {width}:
                    rows = [row or [""] for row in rows if row or width == 1]
                    if any(len(row) != width for row in rows):
                        raise self._first_bad_row()
                if rows:
                    yield rows
        except csv.Error:
            raise self._first_bad_row() from None

    def _first_bad_row(self) -> SitegenError:
        """Reads the file again, since counting lines would slow the reading of every sound one."""
        return next(
            self._wrong_length(line, row)
            for line, row in self._records()
            if line > self.header_line and len(row) not in (0, len(self.names))
        )

    def line_holding(self, value: str) -> int | None:
        return next((line for line, row in self._records() if line > self.header_line and value in row), None)

    def _reader(self) -> "Reader":
        text = io.TextIOWrapper(io.BytesIO(self._content), encoding="utf-8", newline="")
        return csv.reader(text, delimiter=self.delimiter, strict=True)

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """Each record, with the line that it starts on."""
        reader, line = self._reader(), 1
        try:
            for row in reader:
                yield line, row
                line = reader.line_num + 1
        except csv.Error:
            cause = "A quoted value in this row is not closed, or has text after its closing quote."
            raise self._error(cause, line, _QUOTE_HINT) from None

    def _error(self, cause: str, line: int, hint: str) -> SitegenError:
        excerpt = b"".join(self._content.splitlines()[line - 1 : line]).decode().strip()[:200]
        return SitegenError(cause, self.shown_as, line, hint, excerpt)

    def _wrong_length(self, line: int, row: list[str]) -> SitegenError:
        if len(row) == 1 and not row[0].strip():
            return self._error("This row holds only spaces.", line, "Delete it, or leave it empty.")
        more = "more" if len(row) > len(self.names) else "fewer"
        return self._error(
            f"This row has {more} fields than the header's {len(self.names)}, on line {self.header_line}.",
            line,
            "Put double quotes around a value that holds the delimiter; delete any title rows.",
        )

    def _check_header(self, names: list[str]) -> None:
        def refuse(cause: str, hint: str) -> SitegenError:
            return self._error(cause, self.header_line, hint)

        if not names:
            raise refuse("The file is empty.", "A seed needs at least a row of column names.")
        if names[0].startswith("sep="):
            raise refuse("This is a spreadsheet's `sep=` line.", "Delete it, and set the seed's `delimiter`.")
        for other, spelling in _OTHER_DELIMITERS.items():
            if len(names) == 1 and other in names[0] and other != self.delimiter:
                hint = f"Set `delimiter: {spelling}` in the seed's config, or save it with commas."
                raise refuse(f"The columns are separated by {spelling}.", hint)
        if len(names) > 2 and not "".join(names[1:]).strip():
            raise refuse("This looks like a title, not column names.", "Delete the rows above the header.")
        folded = [name.lower() for name in names if name.strip()]
        if repeated := next((name for name in folded if folded.count(name) > 1), None):
            raise refuse(f"Two columns are called '{repeated}'.", "Rename one.")


def open_seed(seed: Node, dialect: Dialect | type[Dialect]) -> SeedCsv:
    path, quotes = Path(seed.details.root_path, seed.original_file_path), seed.config.quote_columns
    quotes_names = dialect.quotes_seed_columns if quotes is None else quotes
    return SeedCsv(path, seed.original_file_path, seed.config.delimiter, quotes_names)


def _utf8_content(path: Path, shown_as: str) -> bytes:
    content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    try:
        content.decode()
    except UnicodeDecodeError as error:
        raise not_utf8(error, shown_as) from None
    if (place := content.find(b"\0")) >= 0:
        line = content.count(b"\n", 0, place) + 1
        raise SitegenError("The file holds a zero byte, as UTF-16 does.", shown_as, line, "Save it as UTF-8.")
    return content


def _without_padding(content: bytes, delimiter: str) -> bytes:
    """`a, "b" ,c` as `a,"b",c`. A quote after a space opens a value only if that ends on the same line."""
    if delimiter == " " or not (b' "' in content or b'" ' in content):
        return content
    quoted = rb'(?:("(?:[^"]++|"")*+")| +("(?:[^"\r\n]++|"")*+"))'
    between = re.escape(delimiter.encode())
    return re.sub(
        rb"(?:(?<![^\r\n])|(?<=%b))%b *(?=%b|[\r\n]|\Z)" % (between, quoted, between), rb"\1\2", content
    )


def _with_blanks_named(header: list[str]) -> list[str]:
    """A blank name becomes its column's letter, as in dbt, with a number if that is taken."""
    names, taken = list(header), {name.lower() for name in header}
    for index, name in enumerate(header):
        if not name.strip():
            letter = chr(ord("a") + index % 26) * (index // 26 + 1)
            choices = chain([letter], (f"{letter}_{number}" for number in count(2)))
            names[index] = next(choice for choice in choices if choice not in taken)
    return names
