"""Parsing SQL text into one query, keeping its tokens."""

import logging
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from sitegen.lineage.dialects import DialectRules
from sitegen.lineage.syntax.identifiers import references_in, restore_receivers
from sitegen.lineage.syntax.lost_arguments import lost_arguments
from sitegen.lineage.syntax.repairs import call_closed_at, keep_arguments, repaired
from sitegen.lineage.syntax.rewrites import for_the_parser, with_names_spelled_out
from sitegen.lineage.syntax.tokens import CLOSING, OPENING
from sitegen.phrases import phrase

# Silence sqlglot's warnings: they quote the SQL, and the lineage status already reports the problem.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())

MAX_DEPTH = 1000
TOO_DEEP = phrase("too_deep")
_ARGUMENT_ERRORS = ("Required keyword", "The number of provided arguments")
_ENDS_A_JOIN = (TokenType.ON, TokenType.USING, TokenType.UNION, TokenType.WHERE)


class Untraceable(Exception):
    """The SQL cannot be traced. The message is published, so it must not quote the SQL."""


@dataclass(frozen=True)
class ParsedQuery:
    sql: str
    dialect: Dialect
    tokens: list[Token]
    tree: exp.Expr
    references: list[exp.Expr]  # every node that may stand for a column or a table
    lost: list[Token]  # arguments that spell a column, but are not in the tree


def parse(sql: str, rules: DialectRules, columns: Container[str] = ()) -> ParsedQuery:
    """Parse one query. `columns` holds the names, in lower case, that its tables are known to have."""
    dialect = Dialect.get_or_raise(rules.dialect)
    text = sql.lower()
    try:
        tokens = dialect.tokenize(sql)
        if rules.names_in_strings and ("identifier" in text or "table" in text):
            tokens = with_names_spelled_out(tokens, dialect)
    except TokenError:
        raise Untraceable(phrase("unparsed")) from None
    _check_depth(tokens)
    if any(name in text for name in rules.misread_calls):
        keep_arguments(tokens, rules.misread_calls)
    query, misread = _parse_query(tokens, sql, rules, dialect, columns)
    if misread:
        keep_arguments(tokens, misread)
        with suppress(Untraceable):
            query, _ = _parse_query(tokens, sql, rules, dialect, columns)
    return query


def _parse_query(
    tokens: list[Token], sql: str, rules: DialectRules, dialect: Dialect, columns: Container[str]
) -> tuple[ParsedQuery, set[str]]:
    """Return the query, and the functions that lost an argument."""
    rewritten = for_the_parser(tokens, sql, rules, dialect)
    if rewritten is not tokens:
        _check_depth(rewritten)
    parsed, trees = _parse_tokens(rewritten, sql, dialect, may_repair=rules.is_duckdb)
    statements = [tree for tree in trees if tree and not isinstance(tree, exp.Semicolon)]
    if len(statements) != 1:
        raise Untraceable(phrase("several_queries"))
    (tree,) = statements
    references, chains = references_in(tree)
    restore_receivers(chains)
    lost = list(lost_arguments(tokens, references, columns, dialect))
    written = parsed if rewritten is tokens else tokens  # formulas are copied in the author's order
    query = ParsedQuery(sql, dialect, written, tree, references, [argument for argument, _ in lost])
    return query, {call.text.lower() for _, call in lost}


def _parse_tokens(
    tokens: list[Token], sql: str, dialect: Dialect, may_repair: bool
) -> tuple[list[Token], list[exp.Expr | None]]:
    """Parse, and retry with repaired tokens. Each repair applies only once, so the loop ends."""
    while True:
        try:
            return tokens, dialect.parser().parse(tokens, sql)
        except ParseError as error:
            place = error.errors[0] if error.errors else {}
        is_about_arguments = str(place.get("description")).startswith(_ARGUMENT_ERRORS)
        if is_about_arguments and (name := call_closed_at(tokens, place["line"], place["col"])):
            keep_arguments(tokens, {name})
        elif may_repair:
            tokens, may_repair = repaired(tokens), False
        else:
            line = place.get("line")
            raise Untraceable(phrase("unparsed_at", line=line) if line else phrase("unparsed"))


def _check_depth(tokens: list[Token]) -> None:
    """Refuse very deep nesting. sqlglot's parser is native code, so a stack overflow would crash Python."""
    if len(tokens) <= MAX_DEPTH:
        return
    brackets = open_joins = 0
    for token in tokens:
        kind = token.token_type
        brackets += (kind in OPENING) - (kind in CLOSING)
        open_joins = open_joins + 1 if kind is TokenType.JOIN else 0 if kind in _ENDS_A_JOIN else open_joins
        if brackets + open_joins > MAX_DEPTH:
            raise Untraceable(TOO_DEEP)


def line_of(node: exp.Expr) -> int:
    """Return the node's first line, or 0. sqlglot records positions only for names and literals."""
    return next((line for part in node.dfs() if (line := part.meta_get("line"))), 0)
