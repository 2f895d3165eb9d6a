"""Replacing or altering a relation without losing what depends on it.

PostgreSQL ties a view to the relation that it reads, not to its name. Where dbt drops with CASCADE,
the views here are pointed at the new relation, in the same transaction. Nothing uses CASCADE, so any
other kind of dependent makes the server refuse.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from sitegen.warehouse.base import OwnViews, kind_of
from sitegen.warehouse.connection import ConnectionLost, DatabaseError
from sitegen.warehouse.postgres.catalog import KINDS, RELATIONS, is_named
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.session import Session
from sitegen.warehouse.staging_names import BACKUP

# One thread at a time may change views. Two that each lock a table and then a view of both would deadlock.
_LOCK_VIEWS = "select pg_advisory_xact_lock(hashtext('sitegen: dependent views'))"

_READERS = """pg_depend d join pg_rewrite r on r.oid = d.objid and r.ev_class <> d.refobjid
    and d.classid = 'pg_rewrite'::regclass and d.refclassid = 'pg_class'::regclass
    and r.rulename = '_RETURN'"""
_DEFINITION = """format('%s%s as %s', c.oid::regclass,
    ' with (' || array_to_string(c.reloptions, ', ') || ')', rtrim(pg_get_viewdef(c.oid), ';'))"""
# Statements that restore a relation's grants.
# Default privileges are revoked first, so that it ends up with exactly the old ones.
_GRANT_STATEMENTS = """array(
    select distinct format('revoke all on %s from %s', c.oid::regclass,
        case grantee when 0 then 'public' else grantee::regrole::text end)
        from pg_default_acl, aclexplode(defaclacl) where defaclobjtype = 'r' and grantee <> c.relowner
) || array(
    select format('grant %s%s on %s to %s%s', privilege_type, ' (' || quote_ident(attname) || ')',
        c.oid::regclass, case grantee when 0 then 'public' else grantee::regrole::text end,
        case when is_grantable then ' with grant option' end)
    from (select null, c.relacl union all select attname, attacl from pg_attribute where attrelid = c.oid)
        as lists (attname, acl), aclexplode(acl)
)"""
# Statements that restore a view's indexes, triggers, rules, comments, defaults and grants.
_RESTORE_STATEMENTS = f"""array(
    select pg_get_indexdef(indexrelid) from pg_index where indrelid = c.oid
    union all select pg_get_triggerdef(oid) from pg_trigger where tgrelid = c.oid
    union all select pg_get_ruledef(oid) from pg_rewrite where ev_class = c.oid and rulename <> '_RETURN'
    union all select format('comment on %s is %L', case when objsubid > 0
        then format('column %s.%I', c.oid::regclass, attname)
        else format('%s %s', case c.relkind when 'm' then 'materialized view' else 'view' end,
        c.oid::regclass) end, description)
        from pg_description left join pg_attribute on attrelid = objoid and attnum = objsubid
        where objoid = c.oid and classoid = 'pg_class'::regclass
    union all select format('alter view %s alter %I set default %s', c.oid::regclass, attname,
        pg_get_expr(adbin, adrelid))
        from pg_attrdef join pg_attribute on attrelid = adrelid and attnum = adnum where adrelid = c.oid
) || {_GRANT_STATEMENTS}"""


class View(NamedTuple):
    relation: Relation
    owner: str
    may_alter: bool
    definition: str  # what follows `create view`
    restore_statements: list[str]

    @property
    def owner_sql(self) -> str:
        return f"alter {kind_of(self.relation)} {self.relation} owner to {self.owner}"

    @property
    def create_sql(self) -> str:
        create = f"create {kind_of(self.relation)} {self.definition}"
        return ";\n".join([create, self.owner_sql, *self.restore_statements])


class Dependents(NamedTuple):
    oid: int
    has_views: bool
    foreign_keys: list[list[str]]  # each is [schema, table, name, definition, quoted comment]

    @classmethod
    def of(cls, session: Session, relation: Relation) -> "Dependents":
        found = session.rows(
            f"select c.oid, exists (select from {_READERS} where d.refobjid = c.oid), array(\n"
            "select array[s.nspname::text, t.relname::text, quote_ident(k.conname),\n"
            "pg_get_constraintdef(k.oid), quote_nullable(obj_description(k.oid, 'pg_constraint'))]\n"
            "from pg_constraint k join pg_class t on t.oid = k.conrelid\n"
            "join pg_namespace s on s.oid = t.relnamespace\n"
            "where k.confrelid = c.oid and k.conrelid <> c.oid and k.conparentid = 0)\n"
            f"from {RELATIONS} where {is_named(session, relation)}"
        )
        return cls(*found[0]) if found else cls(0, False, [])


def swap(session: Session, staging: Relation, old: Relation, new: Relation, own: OwnViews) -> bool:
    """Replace `old` with `staging`. Returns False if `old` had to be kept, and was refilled instead."""
    warehouse = session.warehouse
    dependents = Dependents.of(session, old)
    replace = f"{warehouse.drop_sql(old)};\n{warehouse.rename_sql(staging, new)}"
    if not (dependents.has_views or dependents.foreign_keys):
        # A view may itself be among the dependents that another thread is working on.
        session.execute(replace if old.is_table else f"{_LOCK_VIEWS};\n{replace}")
        return True
    session.execute(_LOCK_VIEWS)
    readers = _views(session, dependents.oid, indirect=False)
    if not all(view.may_alter for view in readers) and _refill(session, old, staging, dependents, own):
        return False
    _check_may_alter(readers, old)
    with _foreign_keys_recreated(session, dependents, own):
        if not _repoint(session, readers, staging, old, new):
            with _views_recreated(session, old, dependents.oid, own):
                session.execute(replace)
    return True


@contextmanager
def altering(session: Session, relation: Relation, own: OwnViews) -> Iterator[None]:
    dependents = Dependents.of(session, relation)
    if not dependents.has_views:
        yield
        return
    with session.transaction():
        session.execute(_LOCK_VIEWS)
        with _views_recreated(session, relation, dependents.oid, own):
            yield


@contextmanager
def reinserting(session: Session, table: Relation, own: OwnViews) -> Iterator[None]:
    """Set aside the foreign keys that would pass a DELETE on to other tables."""
    found = Dependents.of(session, table)
    acting = [key for key in found.foreign_keys if re.search(" ON DELETE (CASCADE|SET )", key[3])]
    if acting:
        session.execute(_LOCK_VIEWS)
    with _foreign_keys_recreated(session, found._replace(foreign_keys=acting), own):
        yield


def refill(session: Session, table: Relation, rows: Relation, own: OwnViews) -> None:
    with session.transaction():
        dependents = Dependents.of(session, table)
        if dependents.foreign_keys:
            session.execute(_LOCK_VIEWS)
        with _foreign_keys_recreated(session, dependents, own):
            session.execute(_refill_sql(table, rows))


def _refill_sql(table: Relation, rows: Relation) -> str:
    # DELETE would leave the rows that a policy hides, and cascade into other tables.
    return f"truncate {table};\ninsert into {table} select * from {rows}"


@contextmanager
def keeping_access(session: Session, old: Relation) -> Iterator[None]:
    """Give the relation that replaces `old` in the block the same grants."""
    with session.transaction():
        found = f"select relrowsecurity, {_GRANT_STATEMENTS} from {RELATIONS} where {is_named(session, old)}"
        has_row_security, grants = next(iter(session.rows(found)), (False, []))
        if has_row_security:
            raise DatabaseError(
                f"{old} has to be made anew, and would lose its row-level security.",
                hint="Nothing was changed. Keep its columns and their types, or use --full-refresh.",
            )
        yield
        for statement in grants:
            if "(" in statement.partition(" on ")[0]:  # on a column, which may be gone
                _try_execute(session, statement)
            else:
                session.execute(statement)


def _views(session: Session, oid: int, indirect: bool) -> list[View]:
    """The views that read a relation, in dependency order.

    `indirect` adds the views that read those views, and fills in `restore_statements`.
    """
    further = f"union select r.ev_class, depth + 1 from {_READERS} join reading on d.refobjid = reading.oid"
    rows = session.rows(
        "with recursive reading (oid, depth) as (\n"
        f"select r.ev_class, 1 from {_READERS} where d.refobjid = {oid}\n{further if indirect else ''})\n"
        "select n.nspname, c.relname, c.relkind, c.relowner::regrole::text,\n"
        "pg_has_role(c.relowner, 'usage'),\n"
        f"{_DEFINITION} || case when not c.relispopulated then ' with no data' else '' end,\n"
        f"{_RESTORE_STATEMENTS if indirect else 'array[]::text[]'}\n"
        f"from {RELATIONS} join (select oid, max(depth) as depth from reading group by oid) as found\n"
        "on found.oid = c.oid order by depth, c.oid"
    )
    database = session.warehouse.database
    return [View(Relation(database, schema, name, KINDS[kind]), *rest) for schema, name, kind, *rest in rows]


def _repoint(
    session: Session, readers: Sequence[View], staging: Relation, old: Relation, new: Relation
) -> bool:
    """Point the views at the new relation without dropping them. False if their columns would change."""
    if any(view.relation.is_materialized_view for view in readers):
        return False
    warehouse = session.warehouse
    backup = warehouse.suffixed(old, BACKUP)
    steps = [
        # A no-op that locks each view before the table. Queries lock in that order, so none deadlocks.
        *(view.owner_sql for view in readers),
        warehouse.rename_sql(old, backup),
        warehouse.rename_sql(staging, new),
        *(f"create or replace view {view.definition}" for view in readers),
        warehouse.drop_sql(backup),
    ]
    return _try_execute(session, ";\n".join(steps)) is None


@contextmanager
def _views_recreated(session: Session, relation: Relation, oid: int, own: OwnViews) -> Iterator[None]:
    """Drop the views, and recreate them after the block. Fail if one outside the project cannot be."""
    views = _views(session, oid, indirect=True)
    _check_may_alter(views, relation)
    for view in reversed(views):
        session.execute(session.warehouse.drop_sql(view.relation))
    yield
    lost = {view.relation: error.cause for view in views if (error := _try_execute(session, view.create_sql))}
    if outsiders := [str(view) for view in lost if view not in own]:
        raise DatabaseError(
            f"This change to {relation} would break {', '.join(outsiders)}, which this project does not "
            f"build: {next(iter(lost.values()))}",
            hint="Nothing was changed. Keep what that view reads, or drop it and make it again afterwards.",
        )
    for lost_view, reason in lost.items():
        own.report_dropped(lost_view, reason)


def _check_may_alter(views: Sequence[View], relation: Relation) -> None:
    if view := next((view for view in views if not view.may_alter), None):
        raise DatabaseError(
            f"{relation} cannot be changed this way: {view.relation} reads it, and is {view.owner}'s.",
            hint=f"Nothing was changed. Have that view dropped, or grant {view.owner} to the target's role.",
        )


@contextmanager
def _foreign_keys_recreated(session: Session, dependents: Dependents, own: OwnViews) -> Iterator[None]:
    database = session.warehouse.database
    keys = [(Relation(database, schema, table), rest) for schema, table, *rest in dependents.foreign_keys]
    for table, (name, *_) in keys:
        session.execute(f"alter table {table} drop constraint {name}")
    yield
    for table, (name, definition, comment) in keys:
        add = f"alter table {table} add constraint {name} {definition}"
        describe = f"comment on constraint {name} on {table} is {comment}"
        if not (error := _try_execute(session, f"{add};\n{describe}")):
            continue
        if table not in own:
            raise DatabaseError(
                f"This change would break the foreign key {name} of {table}, which this project does not "
                f"build: {error.cause.splitlines()[0]}",  # the next line quotes a row
                hint="Nothing was changed. Keep the rows that it refers to, or drop that foreign key.",
            )
        # Rows may have lost their parent until their own table is rebuilt. New rows are still checked.
        session.execute(f"{add} not valid;\n{describe}")


def _refill(
    session: Session, old: Relation, staging: Relation, dependents: Dependents, own: OwnViews
) -> bool:
    """Copy `staging` into `old`, which another role's view reads. False if their shapes differ."""
    (shape, old_query), (new_shape, query) = (_shape(session, relation) for relation in (old, staging))
    if shape != new_shape or old.type != staging.type or (old.is_materialized_view and query != old_query):
        return False
    with _foreign_keys_recreated(session, dependents, own):
        if old.is_view:
            session.execute(f"create or replace view {old} as {query}")
        elif old.is_materialized_view:
            session.execute(f"refresh materialized view {old}")
        else:
            session.execute(_refill_sql(old, staging))
    session.execute(session.warehouse.drop_sql(staging))
    return True


def _shape(session: Session, relation: Relation) -> tuple[list[str], str | None]:
    """The relation's columns and constraints, and its query if it is a view."""
    shape, query = session.rows(
        "select array(select concat_ws(' ', attname, atttypid, atttypmod, attnotnull) from pg_attribute\n"
        "where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum)\n"
        "|| array(select pg_get_constraintdef(oid) from pg_constraint where conrelid = c.oid order by 1),\n"
        f"pg_get_viewdef(c.oid) from {RELATIONS} where {is_named(session, relation)}"
    )[0]
    return shape, query


def _try_execute(session: Session, statements: str) -> DatabaseError | None:
    """Run the statements in a savepoint. If they fail, undo them and return the error."""
    session.execute("savepoint sitegen_attempt")
    try:
        session.execute(f"{statements};\nrelease sitegen_attempt")
    except ConnectionLost:
        raise
    except DatabaseError as error:
        session.execute("rollback to sitegen_attempt; release sitegen_attempt")
        return error
    return None
