"""Changes to a table's rows that take several statements in standard SQL.

An engine with no transactions writes each of them as one statement.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sitegen.warehouse.column import Column
from sitegen.warehouse.relation import Relation


def insert_sql(target: Relation, rows: object, columns: Sequence[Column]) -> str:
    names = ", ".join(column.quoted for column in columns)
    return f"insert into {target} ({names})\nselect {names} from {rows}"


@dataclass(frozen=True, kw_only=True)
class Replacement:
    """Delete some rows of `target`, and insert all of `rows`."""

    target: Relation
    alias: str  # by which `predicates` name the target, if they do
    rows: object  # what follows FROM
    columns: Sequence[Column]
    predicates: Sequence[str]  # only rows that meet them all are deleted

    @property
    def aliased_target(self) -> str:
        return f"{self.target} as {self.alias}" if self.alias else str(self.target)

    def delete_insert_sql(self, *conditions: str) -> str:
        where = " and ".join(f"({condition})" for condition in (*conditions, *self.predicates))
        insert = insert_sql(self.target, self.rows, self.columns)
        return f"delete from {self.aliased_target}\nwhere {where};\n{insert}"


@dataclass(frozen=True, kw_only=True)
class NewVersions:
    """End some current versions in a snapshot's table, and insert others. Conditions call it `history`."""

    target: Relation
    id_column: str
    end_column: str
    is_current: str
    endings: Sequence[str]  # queries for `ended_id` and `ended_at`; no id is in two of them
    names: Sequence[str]
    inserts: Sequence[str]  # queries for `names`
    overtaken: Sequence[str]  # queries that give rows if another run has changed the same keys meanwhile

    def update_insert_sql(self) -> str:
        updates = [
            f"update {self.target} as history set {self.end_column} = ended.ended_at\n"
            f"from ({query}) as ended\nwhere history.{self.id_column} = ended.ended_id and {self.is_current}"
            for query in self.endings
        ]
        inserts = [f"insert into {self.target} ({', '.join(self.names)})\n{query}" for query in self.inserts]
        return ";\n".join(updates + inserts)
