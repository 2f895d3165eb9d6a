"""Dropping a DuckDB table and bringing it back, with its rows in their order and all that defines it."""

import sys
from itertools import pairwise

from sitegen.plurals import counted
from sitegen.warehouse.connection import DatabaseError, Reply
from sitegen.warehouse.duckdb.table_definitions import ForeignKey, TableDefinition
from sitegen.warehouse.relation import Relation, quote
from sitegen.warehouse.session import Session

_POSITION = "sitegen_row_position"


class TableCopy:
    """One dependent table, held in a temporary table while `replaced` is rebuilt."""

    def __init__(self, session: Session, replaced: Relation, definition: TableDefinition) -> None:
        self.session, self.replaced, self.definition = session, replaced, definition
        self.table = definition.relation
        self.rows = session.warehouse.temporary(self.table, "__set_aside")

    def refusal(self, reason: str) -> DatabaseError:
        return DatabaseError(
            f"{self.replaced} cannot be rebuilt without harming {self.table}, which depends on it "
            f"through a foreign key: {reason}",
            hint="Nothing was changed. Keep what that table refers to, or create it without the foreign key.",
        )

    def check_can_be_dropped(self) -> None:
        if sequences := self.definition.owned_sequences:
            raise self.refusal(f"the sequence {', '.join(sequences)} that it owns would be lost.")

    def drop_triggers(self) -> None:
        self._execute(*(f"drop trigger {quote(name)} on {self.table}" for name in self.definition.triggers))

    def restore_triggers(self) -> None:
        self._execute(*self.definition.triggers.values())

    def save_and_drop(self) -> None:
        numbered = f"select row_number() over () as {_POSITION}, * from {self.table}"
        self._execute(
            f"create or replace temporary table {self.rows} as {numbered}", f"drop table {self.table}"
        )

    def restore(self, may_lose_keys: bool) -> None:
        """A table of the project keeps rows that lost their parent, without the key, until it is rebuilt."""
        keys = []
        for key in self.definition.foreign_keys:
            if not (orphans := self._orphans(key)):
                keys.append(key)
            elif not may_lose_keys:
                raise self.refusal(f"{counted(orphans, 'row')} of it would have no match in {key.parent}.")
        self._execute(self.definition.create_sql(keys), *self.definition.comments)
        columns = ", ".join(map(quote, self.definition.stored_columns))
        for start, end in pairwise(self._batch_bounds()):
            self._execute(
                f"insert into {self.table} ({columns}) select {columns} from {self.rows}\n"
                f"where {_POSITION} >= {start} and {_POSITION} < {end} order by {_POSITION}"
            )
        self._execute(*self.definition.indexes, f"drop table {self.rows}")

    def _orphans(self, key: ForeignKey) -> int:
        """The number of rows that the key would refuse."""
        if self._is_to_itself(key):
            return 0
        parent = self.table.replace_path(identifier=key.parent)
        is_set = " and ".join(f"child.{quote(column)} is not null" for column in key.columns)
        unmatched = f"{self.rows} as child anti join {parent} as parent on {_matches(key)}"
        return int(self._execute(f"select count(*) from {unmatched} where {is_set}").rows[0][0])

    def _batch_bounds(self) -> list[int]:
        """The positions at which a new INSERT must start: a row cannot refer to one of the same INSERT."""
        links = [
            link
            for key in filter(self._is_to_itself, self.definition.foreign_keys)
            for link in self._execute(
                f"select child.{_POSITION}, parent.{_POSITION}\n"
                f"from {self.rows} as child join {self.rows} as parent on {_matches(key)}"
            ).rows
        ]
        bounds = [1]
        for child, parent in sorted(links):
            if bounds[-1] <= parent < child:
                bounds.append(child)
        return [*bounds, sys.maxsize]

    def _is_to_itself(self, key: ForeignKey) -> bool:
        return key.parent.lower() == str(self.table.identifier).lower()

    def _execute(self, *statements: str) -> Reply:
        reply = Reply()
        try:
            for statement in statements:
                reply = self.session.execute(statement)
        except DatabaseError as error:
            raise self.refusal(error.cause) from None
        return reply


def _matches(key: ForeignKey) -> str:
    pairs = zip(key.columns, key.parent_columns, strict=True)
    return " and ".join(f"child.{quote(column)} = parent.{quote(other)}" for column, other in pairs)
