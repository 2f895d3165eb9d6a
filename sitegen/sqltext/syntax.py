"""How each dialect writes strings, quoted names and comments, as regular expressions."""

from typing import NamedTuple


class Syntax(NamedTuple):
    """Each string and name is a pair of patterns: what opens it, and the rest up to its end."""

    strings: tuple[tuple[str, str], ...]
    quoted_names: tuple[tuple[str, str], ...]
    line_comment: str = "--"
    nests_comments: bool = True
    # The characters beyond ASCII that separate words. All others are letters, as in `select 1 as €`.
    unicode_spaces: str = r"\xa0\u2000-\u200f\u202f\u205f\u2060\u3000\ufeff"


def _doubled(mark: str) -> str:
    """The rest of `'it''s'`."""
    return f"(?:[^{mark}]++|{mark}{mark})*+{mark}"


def _escaped(mark: str) -> str:
    r"""The rest of `'it\'s'` or `'it''s'`."""
    return rf"(?:[^{mark}\\]++|\\.|{mark}{mark})*+{mark}"


def _escaped_only(marks: str) -> str:
    r"""The rest of `'it\'s'` or `'''it's'''`, where doubling a quote does not escape it."""
    return rf"(?:\\.|(?!{marks})[^\\])*+{marks}"


_PLAIN = ("[bBnNxX]?'", _doubled("'"))
_BACKSLASHED = ("[bBnNxX]?'", _escaped("'"))
_BACKSLASHED_DOUBLE = ('"', _escaped('"'))
# E'...' goes on in a string that starts on a later line, and backslashes still escape there.
_NEXT_LINE = r"[ \t\f]*+(?:--[^\n\r]*+)?[\n\r](?:[ \t\n\r\f\v]|--[^\n\r]*+)*+'"
_E_STRING = ("[eE]'", "{rest}(?:{more}{rest})*+(?!{more})".format(rest=_escaped("'"), more=_NEXT_LINE))
_TAGGED_DOLLARS = (r"(?P<tag>\$(?!\d)(?:\w|[^\x00-\x7f])*+\$)", ".*?(?P=tag)")

_DOUBLE_QUOTES = ('"', _doubled('"'))
_BACKTICKS = ("`", _doubled("`"))
_BRACKETS = (r"\[", _doubled(r"\]"))

_STANDARD = Syntax((_PLAIN, _E_STRING, _TAGGED_DOLLARS), (_DOUBLE_QUOTES, _BACKTICKS))
_DUCKDB = _STANDARD._replace(quoted_names=(_DOUBLE_QUOTES,))
_POSTGRES = _DUCKDB._replace(unicode_spaces="")
_SNOWFLAKE = Syntax((_BACKSLASHED, (r"\$\$", r".*?\$\$")), (_DOUBLE_QUOTES,), "--|//", nests_comments=False)
_BIGQUERY = Syntax(
    # A raw string keeps its backslashes, but `\'` does not end it either.
    (
        *((f"(?i:rb|br|r|b)?{mark * 3}", _escaped_only(mark * 3)) for mark in "'\""),
        *((f"(?i:rb|br|r|b)?{mark}(?!{mark * 2})", _escaped_only(mark)) for mark in "'\""),
    ),
    (("`", _escaped_only("`")),),
    "--|#",
    nests_comments=False,
)
_HIVE = Syntax((_BACKSLASHED, _BACKSLASHED_DOUBLE), (_BACKTICKS,))
_SPARK = _HIVE._replace(strings=(("[rR]'", "[^']*+'"), ('[rR]"', '[^"]*+"'), *_HIVE.strings))
_STARROCKS = _HIVE._replace(line_comment="--|#", nests_comments=False)
_MYSQL = _STARROCKS._replace(line_comment=r"--(?!\S)|#")
_TRINO = Syntax((_PLAIN,), (_DOUBLE_QUOTES, _BACKTICKS), nests_comments=False)
_TSQL = Syntax((_PLAIN,), (_DOUBLE_QUOTES, _BRACKETS))
_ORACLE_Q_STRING = ("[nN]?[qQ]'", r"(?>\[.*?\]'|\{.*?\}'|\(.*?\)'|<.*?>'|(?P<mark>[^\[{(<]).*?(?P=mark)')")

_BY_DIALECT = {
    "duckdb": _DUCKDB,
    "snowflake": _SNOWFLAKE,
    "bigquery": _BIGQUERY,
    "redshift": _POSTGRES._replace(strings=(_BACKSLASHED, _E_STRING, _TAGGED_DOLLARS)),
    "clickhouse": Syntax(
        (_BACKSLASHED, _TAGGED_DOLLARS), (_BACKSLASHED_DOUBLE, ("`", _escaped("`"))), "--|//|#"
    ),
    "hive": _HIVE,
    "oracle": Syntax((_PLAIN, _ORACLE_Q_STRING), (_DOUBLE_QUOTES,), nests_comments=False),
    "sqlite": Syntax((_PLAIN,), (_DOUBLE_QUOTES, _BACKTICKS, _BRACKETS), nests_comments=False),
    **dict.fromkeys(
        ("postgres", "alloydb", "greenplum", "timescaledb", "materialize", "risingwave"), _POSTGRES
    ),
    **dict.fromkeys(("spark", "databricks", "glue"), _SPARK),
    **dict.fromkeys(("mysql", "singlestore"), _MYSQL),
    **dict.fromkeys(("starrocks", "doris"), _STARROCKS),
    **dict.fromkeys(("trino", "presto", "athena"), _TRINO),
    **dict.fromkeys(("tsql", "sqlserver", "synapse", "fabric"), _TSQL),
}


def syntax_of(dialect: str) -> Syntax:
    """An unknown dialect gets standard SQL, with the common extensions that do not conflict with it."""
    return _BY_DIALECT.get(dialect, _STANDARD)
