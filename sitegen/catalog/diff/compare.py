"""Comparing each node with its state in the base, parents before children."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sitegen.catalog.diff.baseline import (
    NO_DIGESTS,
    SIGNATURE,
    WITHHELD,
    Baseline,
    ColumnState,
    NodeState,
    key_of,
)
from sitegen.catalog.diff.bindings import Bindings
from sitegen.catalog.diff.build_inputs import BuildInputs, builds_with_vars
from sitegen.catalog.diff.builds import Built
from sitegen.catalog.diff.data_files import reading_any
from sitegen.catalog.diff.evidence import Evidence, rename_key
from sitegen.catalog.diff.faults import new_fault
from sitegen.catalog.diff.findings import Findings
from sitegen.catalog.diff.head import FormerNames, Head
from sitegen.catalog.diff.judging import Finding
from sitegen.catalog.diff.moved_steps import steps_of
from sitegen.catalog.diff.pair import ColumnMoves, NodePair
from sitegen.catalog.diff.personal_data import PersonalDataChanges
from sitegen.catalog.diff.report import Affected, Change, Report, Severity
from sitegen.catalog.diff.retyping import Types
from sitegen.catalog.diff.semantic import semantic_changes
from sitegen.catalog.diff.settings import broken_setting
from sitegen.catalog.diff.states import StateMaker
from sitegen.catalog.metrics.definitions import SEMANTIC_TYPES
from sitegen.manifest.facts import Facts
from sitegen.phrases import phrase

NO_WAREHOUSE = phrase("no_warehouse")
_NO_MOVES = ColumnMoves([], [], [])
_NOTHING = NodeState(type="", name="")


class Sides(NamedTuple):
    base: Baseline
    older: StateMaker | None  # where the base is a commit, and so was compiled as the head was
    head: StateMaker
    changed_files: Sequence[str] = ()  # since that commit, from the project's folder
    edited: frozenset[str] = frozenset()  # since that commit: the nodes and tests of either side
    whole: tuple[Facts, Facts] | None = None  # both compiles, of which `older` and `head` may hold only part


def compare(sides: Sides, bindings: Bindings, label: str, built: Built | None = None) -> Report:
    return _Comparison(sides, bindings).report(label, built)


class _Comparison:
    def __init__(self, sides: Sides, bindings: Bindings) -> None:
        base, head = sides.base, Head(sides.head, sides.base.revision)
        self._changed_files = sides.changed_files
        self._older = sides.older and Head(sides.older)
        self._inputs = sides.whole and BuildInputs(*(each.manifest for each in sides.whole))
        self._base, self._head, self._bindings = base, head, bindings
        self._evidence = Evidence(base.origin, head)
        self._findings = Findings(base, head)
        self._not_compared: list[Affected] = []
        self._lost_names: defaultdict[str, list[Finding]] = defaultdict(list)  # removals and renames
        self._former: dict[str, FormerNames] = {}
        self._reshaped: set[str] = set()  # nodes whose list of columns changed
        self._unlinked: list[str] = []
        self._added: set[str] = set()
        self._moved_steps: set[str] = set()  # added models whose SQL the base ran as part of another's
        self._personal_data = PersonalDataChanges(base, head.catalog)
        self._departed: defaultdict[object, list[str]] = defaultdict(list)
        for node_id, old in base.nodes.items():
            if node_id not in head.catalog.entries:
                self._departed[rename_key(old) or node_id].append(node_id)
        self._gone = {node_id for node_ids in self._departed.values() for node_id in node_ids}

    def report(self, label: str, built: Built | None) -> Report:
        for node_id in self._head.catalog.entries:
            self._visit(node_id)
        for node_id in (node_id for node_ids in self._departed.values() for node_id in node_ids):
            old = self._base.nodes[node_id]
            finding = self._add(node_id, old, f"{old.type}_removed", "safe", phrase("removed"))
            self._lost_names[_ref_name(old)].append(finding)
        for node_id in self._unlinked:
            self._add_unlinked(node_id)
        for node_id in filter(
            self._base.nodes.__contains__, reading_any(self._head.facts, self._changed_files)
        ):
            self._add(
                node_id, self._head.maker.state(node_id), "file_changed", "unknown", phrase("file_changed")
            )
        if self._base.project:
            self._compare_projects()
        changes = self._findings.judged(self._bindings, self._moved_steps, built)
        return Report(base=label, changes=changes, not_compared=self._not_compared, notes=self._notes(built))

    def _compare_projects(self) -> None:
        """Record the changes that belong to no node, and may affect any."""
        base, maker = self._base, self._head.maker
        project = NodeState(type="project", name=self._head.catalog.project)
        if base.hooks != maker.hooks or (self._inputs and self._inputs.of_project_hooks_differ()):
            self._add(project.name, project, "hooks_changed", "unknown", phrase("hooks_changed"))
        names = {name for name, _ in base.overrides.items() ^ maker.overrides.items()}
        names |= self._inputs.overrides_with_edited_vars() if self._inputs else set()
        if names and base.revision >= 2:
            self._add(
                project.name,
                project,
                "macros_changed",
                "unknown",
                phrase("overrides_changed", names=", ".join(sorted(names))),
            )

    def _visit(self, node_id: str) -> None:
        old = self._base.nodes.get(node_id)
        steps = steps_of(self._head.maker, node_id, self._added) if old else []
        new = self._head.state_as_in_base(node_id, old, self._former, steps)
        if old and self._older and (folded := steps_of(self._older.maker, node_id, self._gone)):
            old = self._older.state_as_in_base(node_id, None, {}, folded)
        if old and steps and NodePair(node_id, old, new).traces_alike:
            self._moved_steps.update(steps)
        is_broken = self._findings.check_reader(node_id)
        if is_unlinked := bool(self._head.unlinked(node_id)):
            self._unlinked.append(node_id)
        if fault := new_fault(old, new, self._evidence.are_alike):
            self._add(node_id, new, "sql_broken" if fault[0] == "breaking" else "sql_changed", *fault)
            if fault[0] == "breaking":
                return
        node, adapter_type = self._head.nodes[node_id], self._head.catalog.adapter
        if not (old and old.is_withheld) and (
            why := broken_setting(node, old, new, self._head.source, adapter_type)
        ):
            self._add(node_id, new, "sql_broken", "breaking", why)
        if old is None and (twins := self._departed.get(rename_key(new))):
            self._former[node_id] = FormerNames(twins[0], {})
            self._gone.remove(twins[0])
            pair = NodePair(node_id, self._base.nodes[twins.pop(0)], new)
            change = pair.change(f"{new.type}_renamed", "safe", phrase("renamed_from", name=pair.old.name))
            self._lost_names[_ref_name(pair.old)].append(self._findings.add(pair, change))
            self._add_losses(pair, _NO_MOVES)
        elif old is None:
            self._added.add(node_id)
            self._add(node_id, new, f"{new.type}_added", "safe", phrase("added"))
            if not is_broken and (failure := self._evidence.failure(node_id, _NOTHING, new)):
                self._add(node_id, new, "sql_broken", "breaking", failure)
        elif old.is_withheld and old.hidden:
            self._not_compared.append(Affected(node_id, new.name, NO_DIGESTS))
        elif is_unlinked:
            pass
        elif new.type in SEMANTIC_TYPES:
            self._compare_definitions(NodePair(node_id, old, new))
        elif new.type == "function":
            self._compare_function(NodePair(node_id, old, new))
        else:
            self._compare(NodePair(node_id, old, new), is_broken)
        if old or node_id in self._added:
            pair = NodePair(node_id, old or new, new)
            for change, column in self._personal_data.of(pair, is_new=old is None):
                self._findings.add(pair, change, column)
        if old and old.is_withheld and not old.all_columns:
            self._reshaped.add(node_id)  # its children may show what it has lost

    def _add(self, node_id: str, state: NodeState, kind: str, severity: Severity, summary: str) -> Finding:
        """Record a change that needs only one state, such as an addition or a removal."""
        pair = NodePair(node_id, state, state)
        return self._findings.add(pair, pair.change(kind, severity, summary))

    def _add_unlinked(self, node_id: str) -> None:
        """Report each unresolved `ref`, as a consequence of the target's removal if there was one."""
        for name in self._head.unlinked(node_id):
            for finding in self._lost_names.get(name, ()):
                finding.misfits[node_id] = phrase("still_refers")
            if name not in self._lost_names:
                state = self._head.maker.state(node_id)
                summary = phrase("hidden_ref_missing") if state.hidden else phrase("ref_missing", name=name)
                self._add(node_id, state, "sql_broken", "breaking", summary)

    def _compare_definitions(self, pair: NodePair) -> None:
        if any(key.startswith("details.") for key in self._head.nodes[pair.node_id].environment_keys):
            reason = phrase("definition_from_environment")
            self._not_compared.append(Affected(pair.node_id, pair.new.name, reason))
        elif not pair.is_hidden:
            for change, column in semantic_changes(pair):
                finding = self._findings.add(pair, change, column)
                if change.kind == "measure_removed":
                    self._lost_names[change.column].append(finding)
        self._add_losses(pair, _NO_MOVES)

    def _compare_function(self, pair: NodePair) -> None:
        """What it does to each caller's columns is found with that caller."""
        if pair.old.settings.get(SIGNATURE) not in (None, WITHHELD, pair.new.settings.get(SIGNATURE)):
            summary = phrase("signature_changed")
            self._findings.add(pair, pair.change("sql_changed", "unknown", summary))
        elif pair.old.code != pair.new.code:
            self._findings.add(pair, pair.change("function_changed", "unknown", phrase("new_code")))
        self._add_losses(pair, _NO_MOVES)

    def _compare(self, pair: NodePair, is_broken: bool) -> None:
        """Compare one node's two states. `is_broken` means that it names a column that a parent has lost."""
        is_same = self._evidence.has_same_logic(pair)
        obstacle = self._evidence.obstacle(pair, is_same)
        reshaped = [parent for parent in self._head.parents(pair.node_id) if parent in self._reshaped]
        if pair.old.is_withheld and not self._findings.moved_in(reshaped):
            reshaped = []  # it may read the columns that the base leaves out
        if not is_broken and obstacle is None and self._add_failure(pair, is_same, reshaped):
            is_broken = True
            reshaped = [] if is_same else reshaped  # it fails, so its columns are not compared
        may_differ = (not is_same or pair.is_respelled or bool(reshaped)) and obstacle is None
        moves = _NO_MOVES
        if may_differ or (pair.old.is_built and pair.new.is_built and obstacle is None):
            moves = self._add_moves(pair, reshaped, is_same)
        # A formula that has lost one of its inputs differs without having been edited.
        changes = self._add_logic(pair, compare_formulas=may_differ and not (is_broken and is_same))
        if is_same and (kinds := {change.kind for change in changes} - {"column_retyped"}):
            self._findings.blame_for_values(pair.node_id, reshaped, "join_changed" in kinds)
        if not is_same:
            is_seen_whole = not (obstacle or pair.old.only_form or pair.new.only_form)
            if pair.old.lacks_digests and not obstacle:
                self._not_compared.append(Affected(pair.node_id, pair.new.name, NO_DIGESTS))
            has_moves = moves != _NO_MOVES and is_seen_whole
            self._add_unexplained_edit(pair, obstacle, is_broken or bool(changes) or has_moves)
        elif not is_broken and (
            reason := self._evidence.why_not_comparable(pair, self._are_reordered(reshaped))
        ):
            self._not_compared.append(Affected(pair.node_id, pair.new.name, reason))
        if not changes:
            self._add_unrendered_edits(pair)
        if not (changes or is_same or obstacle or pair.old.is_withheld) and self._base.revision >= 2:
            self._add_new_order(pair)
        for change in pair.setting_changes(same_target=self._evidence.are_alike):
            self._findings.add(pair, change)
        self._add_losses(pair, moves)

    def _are_reordered(self, reshaped: list[str]) -> bool:
        return bool(reshaped) and not self._findings.moved_in(reshaped)

    def _add_failure(self, pair: NodePair, is_same: bool, reshaped: list[str]) -> bool:
        node_id, failure = pair.node_id, self._evidence.failure(pair.node_id, pair.old, pair.new)
        if failure is None or (is_same and pair.new.renders and not reshaped):
            return False
        if not (is_same and self._findings.blame(node_id, reshaped, failure)):
            self._findings.add(pair, pair.change("sql_broken", "breaking", failure))
        return True

    def _add_logic(self, pair: NodePair, compare_formulas: bool) -> list[Change]:
        """Record changes to types, formulas, filters and joins."""
        found: list[tuple[Change, ColumnState | None]] = [
            *pair.column_changes(compare_formulas, self._bound_types(pair), self._head.catalog.adapter)
        ]
        if compare_formulas and self._evidence.case_counts and pair.old.code != pair.new.code:
            found += pair.respellings()
        if compare_formulas and pair.old.only_form == pair.new.only_form:
            found += [(change, None) for change in pair.row_changes()]
        for change, column in found:
            if compare_formulas and self._evidence.may_be_spelling(pair, change):
                change.severity = "unknown" if change.kind == "formula_changed" else change.severity
                change.notes.append(phrase("may_be_spelling"))
            self._findings.add(pair, change, column)
        return [change for change, _ in found]

    def _bound_types(self, pair: NodePair) -> dict[str, Types]:
        guard, node_id = self._head.maker.guard, pair.node_id
        return {
            key_of(name): Types(guard.column_type(node_id, old), guard.column_type(node_id, new), True)
            for name, (old, new) in self._bindings.types(node_id).items()
        }

    def _add_unrendered_edits(self, pair: NodePair) -> None:
        """Record edits that do not show in the compiled SQL: skipped branches and hooks' settings."""
        old, new = pair.old, pair.new
        is_retargeted = self._evidence.are_alike and old.varying != new.varying
        if is_retargeted or (old.branches != new.branches and old.renders and new.renders):
            self._findings.add(pair, pair.change("branch_changed", "unknown", phrase("branch_changed")))
        elif summary := self._changed_build_input(pair):
            self._findings.add(pair, pair.change("config_changed", "unknown", summary))

    def _changed_build_input(self, pair: NodePair) -> str | None:
        inputs = self._inputs if pair.old.settings == pair.new.settings else None  # else that is reported
        has_new_recipe = "" != pair.old.recipe != pair.new.recipe != "" and pair.is_written_alike
        # A recipe covers the overrides too, which are reported once for the project.
        has_new_recipe = has_new_recipe and self._base.overrides == self._head.maker.overrides
        if has_new_recipe or (inputs and inputs.of_hooks_differ(pair.node_id)):
            return phrase("hook_settings_changed")
        if inputs and inputs.of_materialization_differ(pair.node_id):
            return phrase("build_settings_changed")
        return None

    def _add_new_order(self, pair: NodePair) -> None:
        if pair.old.order != pair.new.order and self._head.may_depend_on_order_of(pair.node_id):
            self._findings.add(pair, pair.change("order_changed", "unknown", phrase("order_changed")))

    def _add_losses(self, pair: NodePair, moves: ColumnMoves) -> None:
        for change in pair.losses(moves):
            self._findings.add(pair, change)

    def _add_moves(self, pair: NodePair, reshaped_parents: list[str], is_same: bool) -> ColumnMoves:
        node_id, moves = pair.node_id, pair.column_moves(self._findings.moved_in(reshaped_parents))
        if not (is_same or pair.old.all_columns or pair.new.all_columns):
            lost = (
                name for name in self._head.read_but_left_out(node_id) if key_of(name) not in pair.old_columns
            )
            moves.removed.extend(self._head.as_state(node_id, name) for name in lost)
        is_closed = pair.new.all_columns and not pair.old.all_columns  # it may have lost any other column
        is_reordered = (
            pair.old.all_columns and pair.new.all_columns and list(pair.old_columns) != list(pair.new_columns)
        )
        # A name is a value to `to_json` or UNPIVOT below. A warehouse may spell it otherwise than the SQL.
        is_recased = bool(pair.recased) and (pair.new.code != pair.old.code or bool(reshaped_parents))
        if moves != _NO_MOVES or is_reordered or is_recased or (is_closed and not is_same):
            self._reshaped.add(node_id)
        if renames := {
            new.name.lower(): old.name.lower() for old, new in moves.renamed if old.name and new.name
        }:
            self._former[node_id] = FormerNames(node_id, renames)
        self._findings.add_moves(pair, moves, is_inherited=is_same)
        return moves

    def _add_unexplained_edit(self, pair: NodePair, obstacle: str | None, is_explained: bool) -> None:
        """Record an edit that no other change explains, unless lineage shows that it is only reformatting."""
        old, new = pair.old, pair.new
        one_form = (old.only_form or new.only_form) and phrase("one_form")
        if new.type == "seed":
            self._findings.add(pair, pair.change("seed_changed", "values", phrase("seed_changed")))
        elif obstacle and old.code == new.code:
            self._not_compared.append(Affected(pair.node_id, new.name, obstacle))
        elif not is_explained and (obstacle or one_form or not (old.is_traced and new.is_traced)):
            change = pair.change("sql_changed", "unknown", phrase("untraced_edit"))
            change.notes += filter(None, [obstacle or one_form])
            self._findings.add(pair, change)

    def _notes(self, built: Built | None) -> list[str]:
        notes: list[str] = [phrase("abridged")] if self._findings.is_abridged else []
        if self._base.project not in ("", self._head.catalog.project):
            notes.append(phrase("other_project", name=self._base.project))
        if not self._inputs and builds_with_vars(self._head.facts.manifest):
            notes.append(phrase("no_vars"))
        if built and built.catalog.warehouse_read:
            return notes
        if "offline" in (self._base.origin, self._head.maker.origin):
            notes.append(NO_WAREHOUSE)
        elif not (self._head.facts.tables and any(old.is_built for old in self._base.nodes.values())):
            notes.append(phrase("no_catalog"))
        return notes


def _ref_name(state: NodeState) -> str:
    """Return the name without a model's version."""
    return state.name.partition(".v")[0] if state.type == "model" else state.name
