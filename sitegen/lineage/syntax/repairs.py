"""Token edits that make sqlglot accept valid SQL that it rejects or misreads."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import pairwise

from sqlglot.tokenizer_core import Token, TokenType

from sitegen.lineage.dialects import words
from sitegen.lineage.syntax.tokens import NAMES, OPENING, level, word_of

_AFTER_A_QUERY = frozenset(
    TokenType[name] for name in ("ORDER_BY", "LIMIT", "OFFSET", "UNION", "EXCEPT", "INTERSECT", "SEMICOLON")
)
_UNRESERVED = words("alter drop force grant insert install lock map regexp revoke rlike rollback xor")


def keep_arguments(tokens: list[Token], names: Collection[str]) -> None:
    """Stop sqlglot from rewriting these functions' arguments, by adding a space to make the name unknown."""
    for token, following in pairwise(tokens):
        if following.token_type is TokenType.L_PAREN and token.text.lower() in names:
            token.token_type, token.text = TokenType.VAR, f"{token.text} "


def call_closed_at(tokens: list[Token], line: int, column: int) -> str | None:
    """Return the function whose `)` is at this position, unless `keep_arguments` has marked it."""
    openings: list[int] = []
    for index, token in enumerate(tokens):
        if token.token_type is TokenType.L_PAREN:
            openings.append(index)
        elif token.token_type is TokenType.R_PAREN and openings:
            name = tokens[openings.pop() - 1]
            if (token.line, token.col) == (line, column) and name.text.isidentifier():
                return name.text.lower()
    return None


def repaired(tokens: list[Token]) -> list[Token]:
    """Repair DuckDB's unreserved words, its PIVOT and UNPIVOT statements, and VALUES used as a query."""
    for index, token in enumerate(tokens):
        word = word_of(token)
        is_call = index + 1 < len(tokens) and tokens[index + 1].token_type in OPENING
        if word in _UNRESERVED and not is_call:
            token.token_type = TokenType.IDENTIFIER
        elif word == "pivot_longer":
            token.token_type = TokenType.UNPIVOT
        elif word == "values" and tokens[index - 2].text.lower() == "name":
            token.token_type, token.text = TokenType.VAR, "value"
    edit = _TokenEditor(tokens)
    for index, kind in enumerate(edit.kinds):
        if kind in (TokenType.PIVOT, TokenType.UNPIVOT) and not edit.is_standard_pivot(index):
            edit.pivot_statement(index)
        elif kind is TokenType.VALUES and edit.kinds[index - 1] in (TokenType.L_PAREN, TokenType.R_PAREN):
            edit.wrap(index, edit.query_end(index), as_table=True)
    return edit.result()


class _TokenEditor:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self.kinds = [token.token_type for token in tokens]
        self._before: dict[int, list[TokenType]] = defaultdict(list)

    def wrap(self, start: int, end: int, as_table: bool = False) -> None:
        self._before[start] += [TokenType.FROM] * as_table + [TokenType.L_PAREN]
        self._before[end].insert(0, TokenType.R_PAREN)

    def result(self) -> list[Token]:
        """Return the tokens with the insertions, which have zero width in the text."""
        tokens = []
        for index, token in enumerate(self._tokens):
            tokens += [
                Token(kind, "", token.line, token.col, token.start, token.start - 1)
                for kind in self._before[index]
            ]
            tokens.append(token)
        last = tokens[-1]
        end = len(self._tokens)
        return tokens + [
            Token(kind, "", last.line, last.col, last.end + 1, last.end) for kind in self._before[end]
        ]

    def query_end(self, start: int) -> int:
        *inside, end = level(self._tokens, start)
        return next((index for index in inside if self.kinds[index] in _AFTER_A_QUERY), end)

    def is_standard_pivot(self, index: int) -> bool:
        """Whether this is `pivot (... for ...)` or `unpivot include nulls (... for ...)`."""
        return any(
            self.kinds[opening : opening + 1] == [TokenType.L_PAREN]
            and any(
                self.kinds[inner] is TokenType.FOR for inner in list(level(self._tokens, opening + 1))[:-1]
            )
            for opening in (index + 1, index + 3)
        )

    def pivot_statement(self, start: int) -> None:
        """Wrap a PIVOT statement as a table, so that ORDER BY, LIMIT or UNION can follow it."""
        kinds, end = self.kinds, self.query_end(start)
        self.wrap(start, end, as_table=True)
        places = [index for index in level(self._tokens, start) if index < end]
        on = max((index for index in places if kinds[index] is TokenType.ON), default=start)
        if any(kinds[index] is TokenType.JOIN for index in places if index < on):
            self.wrap(start + 1, on)
        group = next((index for index in places if kinds[index] is TokenType.GROUP_BY), end)
        for index in (index for index in places if on < index < group):
            if kinds[index] is TokenType.USING:
                self._aggregates([place for place in places if index < place < group] + [group])
            elif kinds[index] is TokenType.IN and kinds[index + 1 : index + 2] == [TokenType.L_PAREN]:
                for item in self._items(list(level(self._tokens, index + 2))):
                    if any(kinds[place] is TokenType.ALIAS for place in item[:-1]):
                        self.wrap(item[0], item[-1])

    def _aggregates(self, places: list[int]) -> None:
        """Parenthesise each aggregate after USING. sqlglot accepts `sum(x)` there, but not `sum(x) + 1`."""
        kinds = self.kinds
        for *item, end in self._items(places):
            if len(item) > 2 and kinds[item[-1]] in NAMES and kinds[item[-1] - 1] is TokenType.R_PAREN:
                end = item[-1]
            if item:
                self.wrap(item[0], next((place for place in item if kinds[place] is TokenType.ALIAS), end))

    def _items(self, places: list[int]) -> Iterator[list[int]]:
        """Split token indexes at commas. Each item ends with the index that follows it."""
        item: list[int] = []
        for place in places:
            item.append(place)
            if place == places[-1] or self.kinds[place] is TokenType.COMMA:
                yield item
                item = []
