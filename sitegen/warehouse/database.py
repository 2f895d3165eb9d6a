"""A warehouse in use by one command: its sessions, and what it is known to hold."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Self

from sitegen.warehouse.base import Warehouse
from sitegen.warehouse.column import Column
from sitegen.warehouse.connection import Access
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.session import Commenter, CommitLog, Session, SqlLog


class Database:
    """Each schema is listed once, when first asked about, and then kept in step with what is built."""

    def __init__(self, warehouse: Warehouse, access: Access, log: SqlLog) -> None:
        if access is not Access.NONE:
            warehouse.check_can_connect()
        self.warehouse = warehouse
        self.access = access
        self.commit_log: CommitLog = lambda label, may_have_committed: None
        self.commenter: Commenter | None = None
        self.has_side_effects = False  # a hook or a template has sent SQL that may change rows
        self._log = log
        self._sessions: list[Session] = []
        self._idle: list[Session] = []
        self._schemas: dict[tuple[str, ...], dict[str, Relation]] = {}
        self._columns: dict[str, list[Column]] | None = None
        self._modified: dict[str, Mapping[tuple[str, ...], datetime]] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for session in self._sessions:
            session.close()
        self.warehouse.close()

    @contextmanager
    def session(self, label: str = "sitegen") -> Iterator[Session]:
        """A session for this thread alone. What it leaves uncommitted is rolled back."""
        with self._lock:
            if not self._idle:
                self._sessions.append(Session(self.warehouse, self.access, self._log, self.commenter))
                self._idle.append(self._sessions[-1])
            session = self._idle.pop()
        session.reset(label, self.commit_log)
        try:
            yield session
        finally:
            session.release()
            self._idle.append(session)

    def cancel(self) -> None:
        for session in self._sessions:
            if session not in self._idle:
                session.cancel()

    def find(self, session: Session, relation: Relation) -> Relation | None:
        """The relation with its type filled in, if it exists."""
        found = self._listing(session, relation).get(self.warehouse.stored_name(relation)[2])
        return found and replace(relation, type=found.type, subquery=None)

    def relations_in(self, session: Session, schema: Relation) -> list[Relation]:
        return list(self._listing(session, schema).values())

    def columns(self, session: Session, relation: Relation) -> list[Column]:
        """Within `unchanging`, each relation is described once."""
        if self._columns is None:
            return self.warehouse.columns(session, relation)
        if (name := relation.render()) not in self._columns:
            self._columns[name] = self.warehouse.columns(session, relation)
        return list(self._columns[name])

    @contextmanager
    def unchanging(self) -> Iterator[None]:
        """Around work in which every session only queries."""
        self._columns = {}
        try:
            yield
        finally:
            self._columns = None

    def record(self, relation: Relation) -> None:
        *schema, name = self.warehouse.stored_name(relation)
        self._schemas.get(tuple(schema), {})[name] = relation

    def forget(self, relation: Relation) -> None:
        *schema, name = self.warehouse.stored_name(relation)
        self._schemas.get(tuple(schema), {}).pop(name, None)

    def forget_all(self) -> None:
        self._schemas.clear()

    def missing_schemas(self, session: Session, relations: Iterable[Relation]) -> list[Relation]:
        """The schemas of these relations that do not exist yet."""
        wanted = {self.warehouse.stored_name(relation)[:2]: relation for relation in relations}
        by_database = {database: relation for (database, _), relation in wanted.items()}
        existing = {
            (database, self.warehouse.fold(schema, quoted=True))
            for database, relation in by_database.items()
            for schema in self.warehouse.list_schemas(session, relation)
        }
        return [relation.without_identifier() for key, relation in wanted.items() if key not in existing]

    def last_modified(
        self, session: Session, relation: Relation, others: Iterable[Relation]
    ) -> datetime | None:
        """Where it can, the warehouse is asked at the same time about the `others` in that database."""
        warehouse, name = self.warehouse, self.warehouse.stored_name(relation)
        with self._lock:
            if name[0] not in self._modified:
                beside = [each for each in others if warehouse.stored_name(each)[0] == name[0]]
                self._modified[name[0]] = warehouse.last_modified_together(session, [relation, *beside])
        return self._modified[name[0]].get(name) or warehouse.last_modified(session, relation)

    def _listing(self, session: Session, relation: Relation) -> dict[str, Relation]:
        key = self.warehouse.stored_name(relation)[:2]
        if key not in self._schemas and self.access is not Access.NONE:
            with self._lock:
                if key not in self._schemas:
                    found = self.warehouse.list_relations(session, relation.without_identifier())
                    self._schemas[key] = {self.warehouse.stored_name(each)[2]: each for each in found}
        return self._schemas.get(key, {})
