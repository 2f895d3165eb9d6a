"""Snapshots: a table of each row's versions. It has dbt's meta columns, so dbt can extend it too."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from sitegen.errors import SitegenError
from sitegen.manifest.config import as_list
from sitegen.runner.materializations.relations import create_from_query, own_relation, staged
from sitegen.templating.built_ins.schema_changes import check_values_fit, diff_columns, retyped
from sitegen.templating.built_ins.snapshot_strategies import meta_columns
from sitegen.templating.context import Context
from sitegen.warehouse.column import Column
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.row_changes import NewVersions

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
    if old:  # two runs that both read the same history would both add its next version
        context.warehouse.take_turn(context.session, old)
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
        known = "true" if self.context.warehouse.matches_null_keys else known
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

    def _versions(
        self, rows: Relation, columns: list[Column], deleted: bool, is_first: bool = False
    ) -> tuple[list[str], str]:
        """The column list and the query with which to insert `rows` as new versions."""
        meta = {
            "dbt_scd_id": f"{_TMP}id" if is_first else f"{_TMP}new_id",
            "dbt_updated_at": f"{_TMP}at",
            "dbt_valid_from": f"{_TMP}at" if is_first else f"{_TMP}start",
            "dbt_valid_to": f"coalesce(nullif({_TMP}at, {_TMP}at), {self.open_end or 'null'})",
        } | ({"dbt_is_deleted": f"'{deleted}'"} if self.marks_deleted else {})
        data = [column.quoted for column in columns]
        values = [*data, *(f"{value} as {self.meta[name]}" for name, value in meta.items())]
        names = [*data, *(self.meta[name] for name in meta)]
        return names, f"select {', '.join(values)} from {rows}"

    def create(self, rows: Relation) -> int | None:
        query = self._versions(rows, self._data_columns(rows), deleted=False, is_first=True)[1]
        count = create_from_query(self.context, self.target, query)
        self.context.call("create_indexes", self.target)
        return count

    def extend(self, rows: Relation) -> int | None:
        """Close the versions of changed and deleted rows and insert their new ones, all or nothing."""
        columns = self._data_columns(rows)
        self.session.begin_for_ddl()
        time_type = self._time_type(self._fit_table(rows, columns))
        with ExitStack() as temporary:
            changed = temporary.enter_context(
                staged(self.context, self.target, self._changed(rows, time_type))
            )
            names, opened = self._versions(changed, columns, deleted=False)
            ended, inserts = [changed], [opened]
            if self.deletes != "ignore":
                gone = temporary.enter_context(staged(self.context, self.target, self._gone(rows, time_type)))
                marks = [self._versions(gone, columns, deleted=True)[1]] if self.marks_deleted else []
                ended, inserts = [gone, changed], [*marks, opened]
            change = NewVersions(
                target=self.target,
                id_column=self.meta["dbt_scd_id"],
                end_column=self.meta["dbt_valid_to"],
                is_current=self._is_open("history"),
                endings=[f"select {_TMP}old_id as ended_id, {_TMP}start as ended_at from {e}" for e in ended],
                names=names,
                inserts=inserts,
                overtaken=list(map(self._overtaken, ended)),
            )
            warehouse = self.context.warehouse
            return warehouse.change_rows(self.session, warehouse.add_versions_sql(change)).rows_affected

    def _overtaken(self, changes: Relation) -> str:
        return (
            f"select 1 from {changes} as {NEW} join {self._current} on {self._same_key(OLD)}\n"
            f"where {OLD}.{self.meta['dbt_scd_id']} is distinct from {NEW}.{_TMP}old_id"
        )

    def _fit_table(self, rows: Relation, columns: list[Column]) -> list[Column]:
        """Widen and add columns, so that the snapshot's table can take the new rows. Returns those it had."""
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
        return stored

    def _time_type(self, stored: list[Column]) -> str | None:
        """The type of `dbt_valid_from`, unless it holds something other than times, such as a counter."""
        name = self.meta["dbt_valid_from"].lower()
        data_type = next(column.exact_type for column in stored if column.name.lower() == name)
        return data_type if data_type.lower().startswith(("timestamp", "date")) else None

    def _now_or_later(self, earliest: str, time_type: str) -> str:
        now = self.context.warehouse.expressions.cast(self.context.call("snapshot_get_time"), time_type)
        return f"case when {earliest} > {now} then {earliest} else {now} end"

    def _is_open(self, table: str) -> str:
        valid_to = f"{table}.{self.meta['dbt_valid_to']}"
        return f"({valid_to} is null" + (f" or {valid_to} = {self.open_end})" if self.open_end else ")")

    @property
    def _current(self) -> str:
        versions = f"select *, {self._key_columns} from {self.target} as history"
        return f"({versions} where {self._is_open('history')}) as {OLD}"

    def _same_key(self, other: str) -> str:
        new, old = ([f"{side}.{key}" for key in self.keys] for side in (NEW, other))
        return self.context.warehouse.keys_match(new, old)

    @property
    def _was_deleted(self) -> str:
        return (
            f"coalesce({OLD}.{self.meta['dbt_is_deleted']}, 'False') = 'True'"
            if self.marks_deleted
            else "false"
        )

    def _changed(self, rows: Relation, time_type: str | None) -> str:
        """A query for the rows that are new, have changed, or are back after being deleted.

        A version starts at the row's update time. If the key's last version began no earlier, as when a
        deleted row returns unchanged, it starts now instead, under an id of its own.
        """
        old_id, start, new_id = f"{OLD}.{self.meta['dbt_scd_id']}", f"{NEW}.{_TMP}at", f"{NEW}.{_TMP}id"
        joins = f"left join {self._current} on {self._same_key(OLD)}"
        if time_type:
            began = reached = f"{OLD}.{self.meta['dbt_valid_from']}"
            if self.deletes != "ignore":
                began, reached = (
                    f"coalesce({began}, closed.{_TMP}from)",
                    f"coalesce({began}, closed.{_TMP}to)",
                )
                joins += f"\nleft join ({self._closed}) as closed on {self._same_key('closed')}"
            now = self.context.call("snapshot_get_time")
            updated = self.context.warehouse.expressions.cast(start, time_type)
            late_id = self.context.call("snapshot_hash_arguments", [new_id, reached, now])
            if_late = f"case when {updated} <= {began} then"
            start = f"{if_late} {self._now_or_later(reached, time_type)} else {updated} end"
            new_id = f"{if_late} {late_id} else {new_id} end"
        return (
            f"select {NEW}.*, {old_id} as {_TMP}old_id, {start} as {_TMP}start, {new_id} as {_TMP}new_id\n"
            f"from {rows} as {NEW}\n{joins}\n"
            f"where {old_id} is null or ({self.strategy['row_changed']}) or {self._was_deleted}"
        )

    @property
    def _closed(self) -> str:
        """A query for when each key's last closed version began and ended."""
        keys, valid_from, valid_to = (
            ", ".join(self.keys),
            self.meta["dbt_valid_from"],
            self.meta["dbt_valid_to"],
        )
        return (
            f"select {keys}, max({valid_from}) as {_TMP}from, max({valid_to}) as {_TMP}to\n"
            f"from (select {self._key_columns}, {valid_from}, {valid_to} from {self.target} as history\n"
            f"where not {self._is_open('history')}) as versions group by {keys}"
        )

    def _gone(self, rows: Relation, time_type: str | None) -> str:
        """A query for the current versions whose key is no longer among `rows`."""
        now, old_id = self.context.call("snapshot_get_time"), self.meta["dbt_scd_id"]
        new_id = self.context.call("snapshot_hash_arguments", [old_id, now])
        # An update time can be ahead of the clock, for example in another time zone.
        start = self._now_or_later(self.meta["dbt_valid_from"], time_type) if time_type else now
        return (
            f"select {OLD}.*, {old_id} as {_TMP}old_id, {now} as {_TMP}at, {start} as {_TMP}start,\n"
            f"{new_id} as {_TMP}new_id from {self._current}\nwhere not ({self._was_deleted})\n"
            f"and not exists (select 1 from {rows} as {NEW} where {self._same_key(OLD)})"
        )
