"""Snapshots: a table of each row's versions. It has dbt's meta columns, so dbt can extend it too."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from sitegen.errors import SitegenError
from sitegen.runner.materializations.incremental import staged
from sitegen.runner.materializations.relations import create_from_query, own_relation
from sitegen.sqltext import as_list
from sitegen.templating.built_ins.incremental import keys_match
from sitegen.templating.built_ins.schema_changes import check_values_fit, diff_columns, retyped
from sitegen.templating.built_ins.snapshot_strategies import meta_columns
from sitegen.templating.context import Context
from sitegen.warehouse.column import Column
from sitegen.warehouse.relation import Relation

# The table aliases that a strategy's `row_changed` condition refers to.
OLD, NEW = "snapshotted_data", "source_data"
_TMP = "sitegen_"  # the prefix of the helper columns in the temporary tables


def build_snapshot(context: Context, sql: str) -> tuple[Relation, int | None]:
    target, old = own_relation(context, "table")
    if old and not old.is_table:
        raise SitegenError(f"{old} is a {old.type}, so it cannot hold a snapshot.", hint="Drop or rename it.")
    package, _, name = context.node.config.strategy.rpartition(".")
    strategy = (context.scope.get(package, {}) if package else context.scope).get(f"snapshot_{name}_strategy")
    if strategy is None:
        raise SitegenError(f"There is no snapshot strategy called '{name}'.", hint="Use timestamp or check.")
    model = context.resolve("model")
    snapshot = _Snapshot(context, target, strategy(model, OLD, NEW, model["config"], old is not None))
    with staged(context, target, snapshot.with_helper_columns(sql)) as rows:
        snapshot.refuse_repeated_keys(rows)
        return target, snapshot.extend(rows) if old else snapshot.create(rows)


class _Snapshot:
    """One run of a snapshot. In its methods, `rows` is a temporary table with the helper columns."""

    def __init__(self, context: Context, target: Relation, strategy: Mapping[str, Any]) -> None:
        self.context, self.target, self.strategy = context, target, strategy
        self.session = context.session
        self.meta = meta_columns(context)
        self.keys = {f"{_TMP}key_{number}": key for number, key in enumerate(as_list(strategy["unique_key"]))}
        self.deletes = strategy.get("hard_deletes") or (
            "invalidate" if strategy.get("invalidate_hard_deletes") else "ignore"
        )
        self.marks_deleted = self.deletes == "new_record"
        self.open_end = context.node.config.dbt_valid_to_current

    @property
    def _key_columns(self) -> str:
        return ", ".join(f"{key} as {name}" for name, key in self.keys.items())

    def with_helper_columns(self, sql: str) -> str:
        """The query with helper columns added: its key, its update time and its version id."""
        stamps = f"{self.strategy['updated_at']} as {_TMP}at, {self.strategy['scd_id']} as {_TMP}id"
        return f"select *, {self._key_columns}, {stamps} from (\n{sql}\n) as {NEW}"

    def refuse_repeated_keys(self, rows: Relation) -> None:
        keys, known = ", ".join(self.keys), " or ".join(f"{name} is not null" for name in self.keys)
        repeated = f"select {keys} from {rows} where {known} group by {keys} having count(*) > 1"
        if count := self.session.rows(f"select count(*) from ({repeated}) as repeated")[0][0]:
            raise SitegenError(
                f"The query of the snapshot {self.context.node.name} repeats {count} value(s) of its "
                f"unique_key ({', '.join(self.keys.values())}). The history was left as it was.",
                hint="Make the query give one row for each key.",
            )

    def _data_columns(self, rows: Relation) -> list[Column]:
        columns = self.context.warehouse.columns(self.session, rows)
        return [column for column in columns if not column.name.lower().startswith(_TMP)]

    def _versions(self, rows: Relation, columns: list[Column], deleted: bool) -> tuple[str, str]:
        """The column list and the query with which to insert `rows` as new versions."""
        meta = {
            "dbt_scd_id": f"{_TMP}id",
            "dbt_updated_at": f"{_TMP}at",
            "dbt_valid_from": f"{_TMP}at",
            "dbt_valid_to": f"coalesce(nullif({_TMP}at, {_TMP}at), {self.open_end or 'null'})",
        } | ({"dbt_is_deleted": f"'{deleted}'"} if self.marks_deleted else {})
        data = [column.quoted for column in columns]
        values = [*data, *(f"{value} as {self.meta[name]}" for name, value in meta.items())]
        names = [*data, *(self.meta[name] for name in meta)]
        return ", ".join(names), f"select {', '.join(values)} from {rows}"

    def create(self, rows: Relation) -> int | None:
        count = create_from_query(
            self.context, self.target, self._versions(rows, self._data_columns(rows), False)[1]
        )
        self.context.call("create_indexes", self.target)
        return count

    def extend(self, rows: Relation) -> int | None:
        """Close the versions of changed and deleted rows and insert their new ones, all or nothing."""
        columns = self._data_columns(rows)
        self.session.begin_for_ddl()
        self._fit_table(rows, columns)
        with ExitStack() as temporary:
            changed = temporary.enter_context(staged(self.context, self.target, self._changed(rows)))
            steps = [self._close_versions(changed), self._open_versions(changed, columns, deleted=False)]
            if self.deletes != "ignore":
                gone = temporary.enter_context(staged(self.context, self.target, self._gone(rows)))
                marks = [self._open_versions(gone, columns, deleted=True)] if self.marks_deleted else []
                steps = [self._close_versions(gone), *marks, *steps]
            return self.context.warehouse.change_rows(self.session, ";\n".join(steps)).rows_affected

    def _fit_table(self, rows: Relation, columns: list[Column]) -> None:
        """Widen and add columns, so that the snapshot's table can take the new rows."""
        context = self.context
        context.resolve("adapter").expand_target_column_types(rows, self.target)
        stored = context.warehouse.columns(self.session, self.target)
        needed = ["dbt_scd_id", "dbt_valid_from", "dbt_valid_to", *["dbt_is_deleted"] * self.marks_deleted]
        names = {column.name.lower() for column in stored}
        if missing := [self.meta[name] for name in needed if self.meta[name].lower() not in names]:
            cause = f"{self.target} lacks the snapshot column(s) {', '.join(missing)}."
            raise SitegenError(cause, hint="Add them to the table, or restore the snapshot's earlier config.")
        check_values_fit(context, rows, retyped(context, columns, stored))
        context.call(
            "alter_relation_add_remove_columns", self.target, diff_columns(context, columns, stored), []
        )

    def _is_open(self, table: str) -> str:
        valid_to = f"{table}.{self.meta['dbt_valid_to']}"
        return f"({valid_to} is null" + (f" or {valid_to} = {self.open_end})" if self.open_end else ")")

    @property
    def _current(self) -> str:
        versions = f"select *, {self._key_columns} from {self.target} as history"
        return f"({versions} where {self._is_open('history')}) as {OLD}"

    @property
    def _same_key(self) -> str:
        return keys_match(self.context, [f"{NEW}.{k}" for k in self.keys], [f"{OLD}.{k}" for k in self.keys])

    @property
    def _was_deleted(self) -> str:
        return (
            f"coalesce({OLD}.{self.meta['dbt_is_deleted']}, 'False') = 'True'"
            if self.marks_deleted
            else "false"
        )

    def _changed(self, rows: Relation) -> str:
        """A query for the rows that are new, have changed, or are back after being deleted."""
        old_id = f"{OLD}.{self.meta['dbt_scd_id']}"
        return (
            f"select {NEW}.*, {old_id} as {_TMP}old_id from {rows} as {NEW}\n"
            f"left join {self._current} on {self._same_key}\n"
            f"where {old_id} is null or ({self.strategy['row_changed']}) or {self._was_deleted}"
        )

    def _gone(self, rows: Relation) -> str:
        """A query for the current versions whose key is no longer among `rows`."""
        now, old_id = self.context.call("snapshot_get_time"), self.meta["dbt_scd_id"]
        new_id = self.context.call("snapshot_hash_arguments", [old_id, now])
        return (
            f"select {OLD}.*, {old_id} as {_TMP}old_id, {now} as {_TMP}at, {new_id} as {_TMP}id\n"
            f"from {self._current}\nwhere not ({self._was_deleted})\n"
            f"and not exists (select 1 from {rows} as {NEW} where {self._same_key})"
        )

    def _close_versions(self, rows: Relation) -> str:
        return (
            f"update {self.target} as history set {self.meta['dbt_valid_to']} = ended.{_TMP}at\n"
            f"from {rows} as ended\n"
            f"where history.{self.meta['dbt_scd_id']} = ended.{_TMP}old_id and {self._is_open('history')}"
        )

    def _open_versions(self, rows: Relation, columns: list[Column], deleted: bool) -> str:
        names, query = self._versions(rows, columns, deleted)
        return f"insert into {self.target} ({names})\n{query}"
