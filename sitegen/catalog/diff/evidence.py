"""What a comparison of two states can prove, given how each was compiled."""

from sitegen.catalog.diff.baseline import NO_DIGESTS, NodeState, Origin
from sitegen.catalog.diff.head import Head
from sitegen.catalog.diff.pair import NodePair
from sitegen.catalog.diff.report import Change
from sitegen.lineage.dialects import rules_for
from sitegen.phrases import phrase


class Evidence:
    def __init__(self, base_origin: Origin, head: Head) -> None:
        self._head = head
        origins = [base_origin, head.maker.origin]
        self.are_alike = origins == ["offline"] * 2  # compiled under the very same conditions
        self._are_two_tools = origins.count("artifacts") == 1
        self.case_counts = rules_for(head.facts.manifest.adapter_type).folds_to is not None

    def has_same_logic(self, pair: NodePair) -> bool:
        """Whether the node's own logic appears unchanged."""
        old, new, node_id, head = pair.old, pair.new, pair.node_id, self._head
        if not (old.renders and new.renders):
            return old.code == new.code or not (old.code and new.code)
        if old.renders == new.renders or (old.tokens and old.tokens == new.tokens):
            return old.code == new.code or not (old.only_form or old.is_guessed or new.is_guessed)
        if old.code != new.code or set(old.parents) != set(new.parents):
            return False
        if old.only_form != new.only_form and not set(old.renders).isdisjoint(new.renders):
            return True
        # Identical code with no outside inputs is unchanged, even if the tool or an ephemeral parent differs.
        node = head.nodes[node_id]
        inlines = any(head.nodes[parent].is_ephemeral for parent in head.graph.parents[node_id])
        has_inputs = head.source.reads_vars(node) or head.source.reads_external_state(node)
        return (self._are_two_tools or inlines) and not has_inputs

    def obstacle(self, pair: NodePair, is_same: bool) -> str | None:
        """Return why a difference in the compiled SQL may not be a real change, if there is a reason."""
        old, new, node_id = pair.old, pair.new, pair.node_id
        if (
            not is_same
            and old.code == new.code
            and self._head.source.reads_the_clock(self._head.nodes[node_id])
        ):
            return phrase("same_code_other_time")
        if self.are_alike or not (old.renders and new.renders):
            return None
        if old.is_guessed != new.is_guessed:
            return phrase("one_side_queried")
        if is_same or old.code != new.code or set(old.parents) != set(new.parents) or pair.traces_alike:
            return None
        if self._head.source.reads_external_state(self._head.nodes[node_id]):
            return phrase("same_code_other_state")
        if old.only_form != new.only_form:
            return phrase("same_code_one_form")
        if self._is_spelled_differently(node_id):
            return phrase("same_code_other_macros")
        return None

    def may_be_spelling(self, pair: NodePair, change: Change) -> bool:
        """Whether the change may come only from dbt and sitegen rendering a built-in macro differently.

        A formula that appears verbatim in the source came from no macro.
        """
        sides = ((change.before, pair.old), (change.after, pair.new))
        return self._is_spelled_differently(pair.node_id) and not any(
            formula and formula in " ".join(state.source_sql.split()) for formula, state in sides
        )

    def _is_spelled_differently(self, node_id: str) -> bool:
        return self._are_two_tools and self._head.source.calls_built_ins(self._head.nodes[node_id])

    def why_not_comparable(self, pair: NodePair, has_reordered_parent: bool) -> str | None:
        """Return why a node that looks unchanged may have changed, if there is a reason."""
        old, new = pair.old, pair.new
        if old.lacks_digests:
            return NO_DIGESTS
        if new.type == "seed" and not (old.code and new.code):
            return phrase("seed_too_large")
        if old.is_guessed or new.is_guessed:
            return phrase("depends_on_warehouse")
        if has_reordered_parent and not new.is_traced:
            return phrase("parent_reordered")
        has_sql = new.status and self._head.nodes[pair.node_id].language == "sql"
        if not has_sql or (old.renders and new.renders):
            return None
        is_offline = not new.renders and self._head.maker.origin == "offline"
        return phrase("needs_warehouse") if is_offline else phrase("not_compiled")

    def failure(self, node_id: str, old: NodeState, new: NodeState) -> str | None:
        """Return why the node can no longer be built, if that is certain."""
        if self._head.fails_to_compile(node_id) and not self._head.unlinked(node_id):
            # Another kind of base may have been compiled with other vars, or by dbt.
            is_news = (old.renders or not old.status) and (self.are_alike or old.code != new.code)
            return phrase("does_not_compile") if is_news else None
        may_be_stale = old.code != new.code and self._head.may_lack_columns(node_id)
        if new.is_misfit and not (old.is_misfit or new.is_guessed or may_be_stale):
            why = str(self._head.lineage[node_id].misfit)
            is_private = new.hidden or self._head.maker.guard.hides_sql(node_id)
            return (
                phrase("would_fail")
                if is_private
                else phrase("would_fail_because", cause=phrase("as_clause", sentence=why))
            )
        return None


def rename_key(state: NodeState) -> object:
    """Return a key that is equal for a node before and after a rename."""
    if state.type not in ("model", "seed", "snapshot"):
        return None
    if state.status != "traced":
        return state.code and (state.type, state.code)
    columns = frozenset((column.key, column.fingerprint) for column in state.columns)
    return state.type, columns, state.fingerprints.get("rows")
