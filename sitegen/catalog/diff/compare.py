"""Walking the newer state from parents to children, and comparing each node with what it was."""

from collections import defaultdict

from sitegen.catalog.diff.baseline import Baseline, ColumnState, NodeState, StateMaker
from sitegen.catalog.diff.findings import Findings
from sitegen.catalog.diff.head import Former, Head
from sitegen.catalog.diff.pair import ColumnMoves, Pair
from sitegen.catalog.diff.report import Affected, Change, Report

_NO_MOVES = ColumnMoves([], [], [])


def compare(base: Baseline, newer: StateMaker, label: str) -> Report:
    return _Comparison(base, Head(newer)).report(label)


class _Comparison:
    def __init__(self, base: Baseline, head: Head) -> None:
        self._base, self._head = base, head
        origins = [base.origin, head.maker.origin]
        self._are_alike = origins == ["offline"] * 2  # compiled under the very same conditions
        self._are_two_tools = origins.count("artifacts") == 1
        self._findings = Findings(base, head)
        self._not_compared: list[Affected] = []
        self._former: dict[str, Former] = {}
        self._reshaped: set[str] = set()  # nodes whose list of columns changed
        self._departed: defaultdict[object, list[str]] = defaultdict(list)
        for node_id, old in base.nodes.items():
            if node_id not in head.catalog.entries:
                self._departed[_likeness(old) or node_id].append(node_id)

    def report(self, label: str) -> Report:
        for node_id in self._head.catalog.entries:
            self._visit(node_id)
        for node_id in (node_id for node_ids in self._departed.values() for node_id in node_ids):
            pair = Pair(node_id, self._base.nodes[node_id], self._base.nodes[node_id])
            self._findings.add(pair, pair.change(f"{pair.old.type}_removed", "safe", "was removed"))
        return Report(
            base=label, changes=self._findings.judged(), not_compared=self._not_compared, notes=self._notes()
        )

    def _visit(self, node_id: str) -> None:
        old = self._base.nodes.get(node_id)
        new = self._head.state_as_in_base(node_id, old, self._former)
        is_broken = self._findings.check_reader(node_id)
        if old is None and (twins := self._departed.get(_likeness(new))):
            self._former[node_id] = Former(twins[0], {})
            pair = Pair(node_id, self._base.nodes[twins.pop(0)], new)
            self._findings.add(
                pair, pair.change(f"{new.type}_renamed", "safe", f"was renamed from {pair.old.name}")
            )
            self._add_losses(pair, _NO_MOVES)
        elif old is None:
            pair = Pair(node_id, new, new)
            self._findings.add(pair, pair.change(f"{new.type}_added", "safe", "was added"))
        else:
            self._compare(Pair(node_id, old, new), is_broken)

    def _compare(self, pair: Pair, is_broken: bool) -> None:
        is_same = self._has_same_logic(pair)
        obstacle = self._obstacle(pair, is_same)
        reshaped = [parent for parent in self._head.parents(pair.node_id) if parent in self._reshaped]
        moves, is_explained = _NO_MOVES, False
        if is_broken or not (is_same and reshaped and self._findings.blame(pair, reshaped)):
            may_differ = (not is_same or bool(reshaped)) and obstacle is None
            if may_differ or (pair.old.is_built and pair.new.is_built and obstacle is None):
                moves = self._add_moves(pair, reshaped, is_same)
            # A formula that has lost one of its inputs differs without having been edited.
            is_explained = self._add_logic(pair, compare_formulas=may_differ and not (is_broken and is_same))
        if not is_same:
            self._add_the_unexplained(pair, obstacle, is_explained or moves != _NO_MOVES)
        elif reason := self._blind_spot(pair):
            self._not_compared.append(Affected(pair.node_id, pair.new.name, reason))
        for change in pair.setting_changes(same_target=self._are_alike):
            self._findings.add(pair, change)
        self._add_losses(pair, moves)

    def _add_logic(self, pair: Pair, compare_formulas: bool) -> bool:
        """Types, formulas, filters and joins. Returns whether any changed."""
        found: list[tuple[Change, ColumnState | None]] = [*pair.column_changes(compare_formulas)]
        if compare_formulas and pair.old.only_form == pair.new.only_form:
            found += [(change, None) for change in pair.row_changes()]
        for change, column in found:
            if compare_formulas and self._is_spelled_differently(pair.node_id):
                change.notes.append("It may only be that dbt and sitegen spell a built-in macro differently.")
            self._findings.add(pair, change, column)
        return bool(found)

    def _add_losses(self, pair: Pair, moves: ColumnMoves) -> None:
        for change in pair.losses(moves):
            self._findings.add(pair, change)

    def _has_same_logic(self, pair: Pair) -> bool:
        """Whether the node does with its parents what it did before, as far as can be seen."""
        old, new, node_id, head = pair.old, pair.new, pair.node_id, self._head
        if not (old.renders and new.renders):
            return old.code == new.code or not (old.code and new.code)
        if old.renders == new.renders or (old.tokens and old.tokens == new.tokens):
            return old.code == new.code or not (old.only_form or old.is_guessed or new.is_guessed)
        if old.code != new.code or set(old.parents) != set(new.parents):
            return False
        if old.only_form != new.only_form and not set(old.renders).isdisjoint(new.renders):
            return True
        # The same code with no other input means the same, however each tool spells it.
        return self._are_two_tools and not (head.reads_vars(node_id) or head.reads_surroundings(node_id))

    def _obstacle(self, pair: Pair, is_same: bool) -> str | None:
        """Why a difference between the two renders need not be a change."""
        old, new, node_id = pair.old, pair.new, pair.node_id
        if self._are_alike or not (old.renders and new.renders):
            return None
        if old.is_guessed != new.is_guessed:
            return "Its SQL depends on the warehouse, which only one side could look into."
        if is_same or old.code != new.code or set(old.parents) != set(new.parents) or pair.traces_alike:
            return None
        if self._head.reads_surroundings(node_id):
            return (
                "Its code is the same, but its SQL depends on the target, the environment or the warehouse."
            )
        if old.only_form != new.only_form:
            return "Its code is the same, but only one form of its incremental SQL is known."
        if self._is_spelled_differently(node_id):
            return "Its code is the same, but it uses vars, and macros that dbt spells differently."
        return None

    def _is_spelled_differently(self, node_id: str) -> bool:
        return self._are_two_tools and self._head.calls_built_ins(node_id)

    def _blind_spot(self, pair: Pair) -> str | None:
        """Why a node that looks the same may not be."""
        old, new = pair.old, pair.new
        if new.type == "seed" and not (old.code and new.code):
            return "dbt keeps no checksum of a seed this large."
        if old.is_guessed or new.is_guessed:
            return "Its SQL depends on the columns of relations in the warehouse."
        has_sql = new.status and self._head.nodes[pair.node_id].language == "sql"
        if not has_sql or (old.renders and new.renders):
            return None
        is_offline = not new.renders and self._head.maker.origin == "offline"
        return "It cannot be compiled without the warehouse." if is_offline else "It was not compiled."

    def _add_moves(self, pair: Pair, reshaped_parents: list[str], is_same: bool) -> ColumnMoves:
        node_id, moves = pair.node_id, pair.column_moves(self._findings.moved_in(reshaped_parents))
        is_complete = pair.old.all_columns and pair.new.all_columns
        if moves != _NO_MOVES or (is_complete and list(pair.old_columns) != list(pair.new_columns)):
            self._reshaped.add(node_id)
        if renames := {
            new.name.lower(): old.name.lower() for old, new in moves.renamed if old.name and new.name
        }:
            self._former[node_id] = Former(node_id, renames)
        self._findings.add_moves(pair, moves, is_inherited=is_same)
        return moves

    def _add_the_unexplained(self, pair: Pair, obstacle: str | None, is_explained: bool) -> None:
        """An edit is reformatting only where lineage shows that it is."""
        old, new = pair.old, pair.new
        one_form = (old.only_form or new.only_form) and "Only one form of its incremental SQL is known."
        if new.type in ("seed", "metric"):
            summary = "has different rows" if new.type == "seed" else "has a new definition"
            self._findings.add(pair, pair.change(f"{new.type}_changed", "values", summary))
        elif obstacle and old.code == new.code:
            self._not_compared.append(Affected(pair.node_id, new.name, obstacle))
        elif not is_explained and (obstacle or one_form or not (old.is_traced and new.is_traced)):
            change = pair.change("sql_changed", "unknown", "has changed in a way that cannot be followed")
            change.notes += filter(None, [obstacle or one_form])
            self._findings.add(pair, change)

    def _notes(self) -> list[str]:
        notes = []
        if self._base.nodes and self._base.project != self._head.catalog.project:
            notes.append(f"The base is of another project, {self._base.project}.")
        if "offline" in (self._base.origin, self._head.maker.origin):
            notes.append("No warehouse was read, so types are unknown unless a cast or the YAML gives them.")
        elif not (self._head.facts.tables and any(old.is_built for old in self._base.nodes.values())):
            notes.append(
                "One side has no catalog, so types are unknown unless a cast or the YAML gives them."
            )
        return notes


def _likeness(state: NodeState) -> object:
    """Equal for a node and its renamed self."""
    if state.type not in ("model", "seed", "snapshot"):
        return None
    if state.status != "traced":
        return state.code and (state.type, state.code)
    columns = frozenset((column.key, column.fingerprint) for column in state.columns)
    return state.type, columns, state.fingerprints.get("rows")
