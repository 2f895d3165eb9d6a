"""A column of a relation, as templates see it through `api.Column`."""

import re
from dataclasses import dataclass
from typing import ClassVar, Self

from sitegen.warehouse.relation import quote

COPY_SUFFIX = "__dbt_alter"  # of the column that takes another's values, to change their type
_SIZED = re.compile(r"([^(]+)\((\d+)(?:,\s*(\d+))?\)")
_SIZE = re.compile(r"\(\d[\d, ]*\)")


@dataclass
class Column:
    """A column's name and type. Each warehouse subclasses this with its own type names."""

    column: str
    dtype: str
    char_size: int | None = None
    numeric_precision: int | None = None
    numeric_scale: int | None = None

    TYPE_LABELS: ClassVar[dict[str, str]] = {"STRING": "TEXT"}
    QUOTE_CHARACTER: ClassVar[str] = '"'
    STRINGS: ClassVar[tuple[str, ...]] = ("text", "character varying", "character", "varchar")
    FLOATS: ClassVar[tuple[str, ...]] = ("real", "float", "float4", "float8", "double", "double precision")
    INTEGERS: ClassVar[tuple[str, ...]] = ("smallint", "integer", "bigint", "int", "int2", "int4", "int8")
    NUMERICS: ClassVar[tuple[str, ...]] = ("numeric", "decimal")
    WIDE_DECIMAL: ClassVar[str] = "decimal(38,9)"

    @classmethod
    def quote_name(cls, name: str) -> str:
        return quote(name, cls.QUOTE_CHARACTER)

    @classmethod
    def translate_type(cls, dtype: str) -> str:
        return cls.TYPE_LABELS.get(dtype.upper(), dtype)

    @classmethod
    def create(cls, name: str, label_or_dtype: str) -> Self:
        return cls(name, cls.translate_type(label_or_dtype))

    @classmethod
    def from_description(cls, name: str, raw_data_type: str) -> Self:
        sized = _SIZED.fullmatch(raw_data_type)
        if not sized:
            return cls(name, raw_data_type)
        if sized[3] is None:
            return cls(name, sized[1], char_size=int(sized[2]))
        return cls(name, sized[1], numeric_precision=int(sized[2]), numeric_scale=int(sized[3]))

    @classmethod
    def string_type(cls, size: int) -> str:
        return f"character varying({size})"

    @classmethod
    def numeric_type(cls, dtype: str, precision: int | None, scale: int | None) -> str:
        return dtype if precision is None or scale is None else f"{dtype}({precision},{scale})"

    @property
    def name(self) -> str:
        return self.column

    @property
    def quoted(self) -> str:
        return self.quote_name(self.column)

    @property
    def data_type(self) -> str:
        """The type as dbt spells it, where text without a size becomes 256 characters."""
        return self.string_type(self.string_size()) if self.is_string() else self.exact_type

    @property
    def exact_type(self) -> str:
        """The type as the database has it, so that a cast to it loses nothing."""
        if self.is_string() and self.char_size:
            return f"{self.dtype}({self.char_size})"
        if self.is_numeric():
            return self.numeric_type(self.dtype, self.numeric_precision, self.numeric_scale)
        return self.dtype

    expanded_data_type = data_type

    @property
    def contract_type(self) -> str:
        """The type without its size, which is how a contract and its query are compared."""
        return _SIZE.sub("", self.exact_type)

    def is_string(self) -> bool:
        return self.dtype.lower() in self.STRINGS

    def is_float(self) -> bool:
        return self.dtype.lower() in self.FLOATS

    def is_integer(self) -> bool:
        return self.dtype.lower() in self.INTEGERS

    def is_numeric(self) -> bool:
        return self.dtype.lower() in self.NUMERICS

    def is_number(self) -> bool:
        return self.is_integer() or self.is_numeric() or self.is_float()

    def string_size(self) -> int:
        return self.char_size or 256

    def can_expand_to(self, other_column: "Column") -> bool:
        if not (self.is_string() and other_column.is_string() and self.char_size):
            return False
        return other_column.char_size is None or other_column.char_size > self.char_size

    def literal(self, value: object) -> str:
        return f"{value}::{self.data_type}"

    def flatten(self) -> list[Self]:
        return [self]
