"""Reading all that defines a DuckDB table, as the statements that would create it again."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sitegen.sqltext import Token, code_tokens
from sitegen.warehouse.duckdb.profile import literal
from sitegen.warehouse.relation import Relation, quote
from sitegen.warehouse.session import Session

IS_FOREIGN_KEY = "constraint_type = 'FOREIGN KEY'"
_OWNED_SEQUENCES = """duckdb_tables() join duckdb_dependencies() on refobjid = table_oid and deptype = 'a'
    join (select sequence_oid, sequence_name from duckdb_sequences()) on sequence_oid = objid"""


class ForeignKey(NamedTuple):
    columns: list[str]
    parent: str  # always in the same schema
    parent_columns: list[str]
    printed: str  # as it stands in the table's `sql`


@dataclass
class TableDefinition:
    """Its statements name no database, so they must run with the table's schema in `use`."""

    relation: Relation
    sql: str
    columns: list[str] = field(default_factory=list)
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)  # statements, for the table and its columns
    indexes: list[str] = field(default_factory=list)  # statements, each index followed by its comment
    triggers: dict[str, str] = field(default_factory=dict)  # statements, by name
    owned_sequences: list[str] = field(default_factory=list)  # names; these are dropped with the table

    def create_sql(self, foreign_keys: Collection[ForeignKey]) -> str:
        """CREATE TABLE with only these foreign keys.

        The keys are written anew, since DuckDB 1.5 prints no quotes around the parent's name, and
        prints nothing for a key to the table itself.
        """
        items = [text for text, _ in self._items()] + [self._key_sql(key) for key in foreign_keys]
        return f"create table {self.relation} ({', '.join(items)})"

    @property
    def stored_columns(self) -> list[str]:
        """The columns that are not generated."""
        return [
            name
            for name, (_, words) in zip(self.columns, self._items(), strict=False)
            if "generated always" not in words
        ]

    @property
    def normal_form(self) -> tuple[object, ...]:
        """What must be equal for two tables to be the same. Foreign keys are moved to the end."""
        return self.create_sql(self.foreign_keys), self.comments, self.indexes, self.triggers

    def _items(self) -> Iterator[tuple[str, str]]:
        """The text and the keywords of each column and constraint, except the foreign keys."""
        sql = self.sql
        for key in reversed(self.foreign_keys):
            if key.printed:
                sql = "".join(sql.rsplit(key.printed, 1))
        for tokens in filter(None, _list_items(sql)):
            yield sql[tokens[0].start : tokens[-1].end], " ".join(token.keyword for token in tokens)

    def _key_sql(self, key: ForeignKey) -> str:
        parent = self.relation.replace_path(identifier=key.parent).include(database=False)
        columns, parent_columns = (", ".join(map(quote, each)) for each in (key.columns, key.parent_columns))
        return f"foreign key ({columns}) references {parent} ({parent_columns})"


def _list_items(sql: str) -> list[list[Token]]:
    """The tokens of each comma-separated item within the first parentheses."""
    items: list[list[Token]] = [[]]
    depth = 0
    for token in code_tokens(sql, "duckdb"):
        depth -= token.text == ")"
        if depth == 1 and token.text == ",":
            items.append([])
        elif depth:
            items[-1].append(token)
        depth += token.text == "("
    return items


def in_schema(session: Session, relation: Relation) -> str:
    """A condition on any of DuckDB's catalog functions."""
    database, schema, _ = map(literal, session.warehouse.stored_name(relation))
    return f"lower(database_name) = {database} and lower(schema_name) = {schema}"


def read_definitions(session: Session, schema: Relation, names: Sequence[str]) -> list[TableDefinition]:
    """The definitions of these tables, in the same order. The number of queries does not grow with them."""
    wanted = f"{in_schema(session, schema)} and table_name in (select unnest({literal(names)}))"

    def rows(columns: str, source: str, condition: str = "true", order: str = "2") -> Sequence[Any]:
        return session.rows(
            f"select table_name, {columns} from {source} where {wanted} and {condition} order by {order}"
        )

    tables: dict[str, TableDefinition] = {}
    for name, *path, sql, comment in rows("database_name, schema_name, sql, comment", "duckdb_tables()"):
        table = tables[name] = TableDefinition(Relation(path[0], path[1], name, "table"), sql)
        table.comments += _comment(f"table {table.relation}", comment)
    for name, _, column, comment in rows("column_index, column_name, comment", "duckdb_columns()"):
        tables[name].columns.append(column)
        tables[name].comments += _comment(f"column {tables[name].relation}.{quote(column)}", comment)
    parts = "constraint_column_names, referenced_table, referenced_column_names, constraint_text"
    for name, *key in rows(parts, "duckdb_constraints()", IS_FOREIGN_KEY, "constraint_index"):
        tables[name].foreign_keys.append(ForeignKey(*key))
    for name, index, sql, comment in rows("index_name, sql, comment", "duckdb_indexes()"):
        subject = f"index {tables[name].relation.replace_path(identifier=index)}"
        tables[name].indexes += [sql, *_comment(subject, comment)]
    for name, sequence in rows("sequence_name", _OWNED_SEQUENCES):
        tables[name].owned_sequences.append(sequence)
    if not session.rows("select version()")[0][0].startswith("v1."):
        for name, trigger, sql in rows("trigger_name, sql", "duckdb_triggers()"):
            tables[name].triggers[trigger] = sql
    return [tables[name] for name in names]


def _comment(subject: str, text: str | None) -> list[str]:
    return [] if text is None else [f"comment on {subject} is {literal(text)}"]
