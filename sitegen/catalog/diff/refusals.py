"""Adding what the binder or sqlglot refused: to the changes that cause it, or as a change of its own."""

from collections import defaultdict

from sitegen.catalog.diff.bindings import Bindings
from sitegen.catalog.diff.downstream import DownstreamFinder
from sitegen.catalog.diff.head import Head
from sitegen.catalog.diff.report import COLUMN_MOVES, Affected, Change, RestsOn, Severity
from sitegen.catalog.privacy.declarations import published_type
from sitegen.manifest.binding import Binding
from sitegen.phrases import phrase


class Refusals:
    def __init__(self, head: Head, bindings: Bindings, consequences: DownstreamFinder) -> None:
        self._head, self._bindings, self._consequences = head, bindings, consequences

    def applied_to(self, changes: list[Change]) -> list[Change]:
        bindings, changes = self._bindings, list(changes)
        explained: defaultdict[str, list[Change]] = defaultdict(list)
        for change in changes:
            own = [change.node] if change.kind == "sql_broken" else []
            for node_id in [*own, *(each.id for each in change.breaks)]:
                explained[node_id].append(change)
        unsafe = {change.node for change in changes if change.severity != "safe"}
        checked: list[tuple[str, Binding | None, Binding, RestsOn]] = [
            (key, bindings.before.get(key), bindings.after[key], "binder") for key in bindings.asked
        ]
        checked += [(key, old, new, "text") for key, (old, new) in bindings.read.items()]
        for node_id, old, new, rests_on in checked:
            if new.refusal and node_id in explained:
                for change in explained[node_id]:
                    change.rests_on = rests_on
            elif new.refusal and not self._inlines_a_failure(node_id):
                changes += self._refused(node_id, old, new, rests_on, changes)
            elif self._is_newly_in_doubt(old, new) and node_id not in explained and node_id not in unsafe:
                why = self._with_cause("may_fail", node_id, new.doubt)
                changes.append(self._own_change(node_id, "unknown", why, rests_on))
            elif rests_on == "text" and new.unchecked_calls and node_id in self._head.catalog.entries:
                changes.append(self._new_functions(node_id, new))
        doubted = {change.node for change in changes if change.kind == "sql_changed"}
        for change in changes:
            if change.node in doubted and change.severity == "safe" and change.kind.endswith("_added"):
                change.severity = "unknown"
        return changes

    def _is_newly_in_doubt(self, old: Binding | None, new: Binding) -> bool:
        return bool(new.doubt and old and old.is_accepted and not old.doubt and self._bindings.has_older)

    def _inlines_a_failure(self, node_id: str) -> bool:
        after, read = self._bindings.after, self._bindings.read
        return any(
            after.get(parent, Binding()).refusal or (parent in read and read[parent][1].refusal)
            for parent in self._head.graph.parents[node_id]
            if self._head.nodes[parent].is_ephemeral
        )

    def _refused(
        self, node_id: str, old: Binding | None, new: Binding, rests_on: RestsOn, changes: list[Change]
    ) -> list[Change]:
        """Add the failure to the changes that cause it, or else return it as a change of its own."""
        why, is_edited = (
            self._with_cause("would_fail", node_id, new.refusal),
            node_id in self._bindings.edited,
        )
        compiled = self._head.facts.compiled.get(node_id)
        # Offline, a macro is told of columns without their types, so its SQL may not be the real SQL.
        if compiled and compiled.inferred and not (old and old.is_accepted and self._bindings.has_older):
            return []
        if old and (old.refusal or not (old.is_checked or self._bindings.has_older)):
            is_touched = any(change.node == node_id for change in changes)
            if not (is_touched or (is_edited and old.refusal != new.refusal)):
                return []
            change = self._own_change(node_id, "unknown", why, rests_on)
            change.notes.append(phrase("base_not_proven"))
            return [change]
        if promised := [
            each
            for each in changes
            if (each.node, each.kind) == (node_id, "column_retyped") and each.severity == "breaking"
        ]:
            promised[0].rests_on = rests_on
            promised[0].notes.append(phrase("it", failure=why))
            return []
        causes = [] if is_edited and old is None else self._causes(node_id, changes, is_edited)
        for change in causes:
            reader = self._consequences.affected(node_id)
            change.severity, change.rests_on = "breaking", rests_on
            change.breaks.append(Affected(reader.id, reader.name, why))
            self._consequences.add_all_below(change, node_id)
        return [] if causes else [self._own_change(node_id, "breaking", why, rests_on)]

    def _causes(self, node_id: str, changes: list[Change], is_edited: bool) -> list[Change]:
        """Return the changes of type, or else of columns, that reach the node."""
        own = {node_id, *self._head.parents(node_id)}
        if is_edited and any(change.node == node_id for change in changes):
            return []
        reaching = [
            change
            for change in changes
            if change.node in own or not own.isdisjoint(each.id for each in change.downstream.models)
        ]
        retypes = [change for change in reaching if self._changes_a_type(change)]
        formulas = [change for change in reaching if self._changes_a_type(change) is None]
        return (
            retypes or formulas or [each for each in reaching if each.kind in COLUMN_MOVES and not is_edited]
        )

    def _changes_a_type(self, change: Change) -> bool | None:
        """None for a formula whose type is not known."""
        if change.kind != "formula_changed":
            return change.kind == "column_retyped"
        types = self._bindings.types(change.node).get(change.column.lower())
        return types and types[0] != types[1]

    def _own_change(self, node_id: str, severity: Severity, why: str, rests_on: RestsOn) -> Change:
        subject, is_test = self._consequences.affected(node_id), node_id not in self._head.catalog.entries
        kind = "sql_changed" if severity == "unknown" else "sql_broken"
        change = Change(
            kind="test_broken" if is_test else kind,
            severity=severity,
            rests_on=rests_on,
            node=self._consequences.subject_of(node_id),
            name=subject.name,
            summary=why,
        )
        self._consequences.add_all_below(change, node_id)
        return change

    def _new_functions(self, node_id: str, new: Binding) -> Change:
        summary = phrase("unknown_functions", names=", ".join(sorted(new.unchecked_calls)))
        summary = phrase("private_unknown_function") if self._is_private(node_id) else summary
        return self._own_change(node_id, "unknown", summary, "text")

    def _with_cause(self, code: str, node_id: str, words: str) -> str:
        return (
            phrase(code)
            if self._is_private(node_id)
            else phrase(f"{code}_because", cause=published_type(words))
        )

    def _is_private(self, node_id: str) -> bool:
        """Whether words about its SQL could quote something that the site leaves out."""
        guard = self._head.maker.guard
        parents = self._head.parents(node_id)
        nodes = [self._head.nodes[key] for key in (node_id, *parents)]
        return (
            guard.hides_sql(node_id)
            or any(node.is_hidden or node.environment_keys for node in nodes)
            or any(key in guard.withheld_columns for key in parents)
        )
