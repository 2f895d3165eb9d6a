"""Publishable summaries of errors, whose own text can quote rows, credentials and machine paths."""

import re

from sitegen.manifest.faults import unset_name
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Result
from sitegen.phrases import phrase

NO_SUCH_TABLE = phrase("no_such_table")
_NO_SUCH_COLUMN = phrase("no_such_column")
# Only these fixed phrases are published. The first pattern that matches wins.
_KINDS = [
    (re.compile(pattern, re.IGNORECASE), kind)
    for pattern, kind in [
        (r"environment variable '[^']+' is not set", phrase("environment_unset")),
        (r"variable '[^']+' is not set", phrase("variable_unset")),
        (r"needs the database", phrase("needs_rows")),
        (r"conversion error|invalid input syntax|could not (convert|cast|parse)|is not recognized",
         phrase("conversion_failed")),
        (r"constraint error|violates .{0,20}constraint", phrase("constraint_broken")),
        (r"enforced contract", phrase("contract_broken")),
        (r"division by zero", phrase("division_by_zero")),
        (r"out of range|overflow", phrase("out_of_range")),
        (r"permission denied|access denied|insufficient privileges", phrase("no_permission")),
        (r"read.only|only reads?\b", phrase("read_only")),
        (r"parser error|syntax error", phrase("syntax_error")),
        (r"referenced column|column.{0,200} does not exist|not have a column|invalid identifier"
         r"|unrecognized name", _NO_SUCH_COLUMN),
        (r"catalog error|does not exist|not found: ", NO_SUCH_TABLE),
        (r"binder error", phrase("does_not_bind")),
        (r"out of memory|resources exceeded", phrase("out_of_memory")),
        (r"time(d )?out|cancell?ed|interrupt", phrase("cancelled")),
        (r"\bio error", phrase("file_error")),
        (r"\bconnection\b", phrase("connection_failed")),
        (r"compilation error|is undefined|no macro or variable is called", phrase("jinja_error")),
    ]
]  # fmt: skip
_MISSING_COLUMN = re.compile(
    r"(?:referenced column|column named|invalid identifier|unrecognized name:|column)"
    r" [\"']?(?:\w+\.)?(\w+)[\"']?(?: not found| does not exist| at \[|;|$)",
    re.IGNORECASE | re.MULTILINE,
)
_LOOKED_AT = 2000  # characters: the cause comes first, and the whole query may follow


def public_error(result: Result, node: Node) -> str:
    """A hook's source is not published, so none of its words are."""
    if node.fault and node.fault.cause in (result.message or ""):
        return phrase("unreadable")
    source_code = "" if node.resource_type == "operation" else node.raw_code
    return result.note or safe_error(result.message or "", source_code)


def safe_unset_name(message: str, source_code: str) -> str:
    """The variable that the message says is not set, if the published source has that name in quotes."""
    name = unset_name(message)
    return name if name and re.search(rf"""['"]{re.escape(name)}['"]""", source_code) else ""


def safe_error(message: str, source_code: str) -> str:
    """Describe the kind of error. A missing column is named only if the published source has that name."""
    message = message[:_LOOKED_AT]
    kind = next((kind for pattern, kind in _KINDS if pattern.search(message)), None)
    if kind is None:
        return phrase("other_error")
    named = _MISSING_COLUMN.search(message) if kind == _NO_SUCH_COLUMN else None
    spelled = named and re.search(rf"\b{re.escape(named[1])}\b", source_code, re.IGNORECASE)
    return phrase("no_such_column_named", name=spelled[0]) if spelled else kind
