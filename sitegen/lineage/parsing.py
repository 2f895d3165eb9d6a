"""SQL text to one query, with the tokens that it was parsed from."""

from dataclasses import dataclass

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from sitegen.lineage.dialects import Rules
from sitegen.lineage.values import Untraceable

OPENING = frozenset({TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE})
CLOSING = frozenset({TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE})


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


def line_of(node: exp.Expr) -> int:
    """Only names and literals know their place. 0 when the node holds none."""
    return next((line for part in node.dfs() if (line := part.meta_get("line"))), 0)
