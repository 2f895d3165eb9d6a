"""SQL text to one query, with the tokens that it was parsed from."""

from dataclasses import dataclass

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from sitegen.lineage.dialects import Rules
from sitegen.lineage.repairs import CLOSING, OPENING, repaired
from sitegen.lineage.values import Untraceable

MAX_DEPTH = 1000
TOO_DEEP = "Its SQL is nested too deeply."
_ENDS_A_JOIN = (TokenType.ON, TokenType.USING, TokenType.UNION, TokenType.WHERE)


@dataclass(frozen=True)
class Statement:
    sql: str
    dialect: Dialect
    tokens: list[Token]
    tree: exp.Expr


def parse(sql: str, rules: Rules) -> Statement:
    dialect = Dialect.get_or_raise(rules.dialect)
    try:
        tokens = dialect.tokenize(sql)
        _check_depth(tokens)
        try:
            trees = dialect.parser().parse(tokens, sql)
        except ParseError:
            if not rules.is_duckdb:
                raise
            tokens = repaired(tokens)
            trees = dialect.parser().parse(tokens, sql)
    except TokenError:
        raise Untraceable("Its SQL could not be parsed.") from None
    except ParseError as error:
        line = error.errors[0].get("line") if error.errors else None
        raise Untraceable(f"Its SQL could not be parsed{f' at line {line}' if line else ''}.") from None
    statements = [tree for tree in trees if tree and not isinstance(tree, exp.Semicolon)]
    if len(statements) != 1:
        raise Untraceable("Its SQL is not a single query.")
    return Statement(sql, dialect, tokens, statements[0])


def _check_depth(tokens: list[Token]) -> None:
    """The parser is compiled, so running out of stack would end the process."""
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
    """Only names and literals know their place. 0 when the node holds none."""
    return next((line for part in node.dfs() if (line := part.meta_get("line"))), 0)
