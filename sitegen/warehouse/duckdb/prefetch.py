"""Opening a DuckDB file and reading its catalog on a thread, before it is known which tables are wanted."""

import threading
from contextlib import closing, suppress
from importlib import import_module

from sitegen.errors import SitegenError
from sitegen.warehouse.base import Warehouse
from sitegen.warehouse.connection import Access
from sitegen.warehouse.duckdb import catalog
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.session import Session


class CatalogPrefetch:
    def __init__(self, warehouse: Warehouse) -> None:
        import_module("duckdb")  # on the other thread it would compete with parsing for the GIL
        self._sent: list[str] = []
        self._stored: catalog.Stored | None = None
        self._thread = threading.Thread(target=self._read, args=(warehouse,))
        self._thread.start()

    def wait(self) -> None:
        self._thread.join()

    def tables(self, session: Session) -> catalog.Stored | None:
        """None after an error, which the caller will then meet itself. The SQL goes to the session's log."""
        self.wait()
        for sql in self._sent:
            session.log(sql)
        return self._stored

    def _read(self, warehouse: Warehouse) -> None:
        session = Session(warehouse, Access.READ, lambda _, sql: self._sent.append(sql))
        session.access = Access.WRITE  # the file still opens read-only, but our own SQL is not parsed twice
        with suppress(SitegenError), closing(session):
            stored = catalog.stored_tables(session)
            names = sorted(catalog.small_tables(session) & stored.keys())
            small = {name: Relation(name[0], name[1], name[2]) for name in names}
            for name, count in catalog.count_rows(session, small).items():
                stored[name].row_count = count
            self._stored = stored
