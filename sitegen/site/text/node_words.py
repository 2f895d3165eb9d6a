"""The names of the kinds of node, and of the lists that hold them."""

from sitegen.catalog.entries import Reach
from sitegen.site.language.messages import N_, Nn_, Np_, Words, _, ngettext
from sitegen.site.text.formatting import join_list

# By a node's type or a model's layer.
KIND_WORDS = Words(
    {
        "model": N_("Model"),
        "source": N_("Source"),
        "seed": N_("Seed"),
        "snapshot": N_("Snapshot"),
        "exposure": N_("Exposure"),
        "metric": N_("Metric"),
        "semantic_model": N_("Semantic model"),
        "saved_query": N_("Saved query"),
        "analysis": N_("Analysis"),
        "function": N_("Function"),
        "macro": N_("Macro"),
        "staging": N_("Staging"),
        "intermediate": N_("Intermediate"),
        "mart": N_("Mart"),
    }
)
SECTION_WORDS = Words(
    {
        "models": N_("Models"),
        "sources": N_("Sources"),
        "seeds": N_("Seeds"),
        "snapshots": N_("Snapshots"),
        "exposures": N_("Exposures"),
        "metrics": N_("Metrics"),
        "semantic-models": N_("Semantic models"),
        "saved-queries": N_("Saved queries"),
        "analyses": N_("Analyses"),
        "functions": N_("Functions"),
        "macros": N_("Macros"),
        "folders": N_("Folders"),
        "schemas": N_("Schemas"),
        "tags": N_("Tags"),
        "packages": N_("Packages"),
        "owners": N_("Owners"),
    }
)
FACET_WORDS = Words(
    {
        "folders": Np_("after List by", "folder"),
        "schemas": Np_("after List by", "schema"),
        "tags": Np_("after List by", "tag"),
        "packages": Np_("after List by", "package"),
        "owners": Np_("after List by", "owner"),
    }
)
CHANGE_WORDS = Words({"added": N_("Added"), "changed": N_("Changed"), "breaking": N_("Breaking")})
_COUNTS = {
    "model": Nn_("{count} model", "{count} models"),
    "source": Nn_("{count} source", "{count} sources"),
    "seed": Nn_("{count} seed", "{count} seeds"),
    "snapshot": Nn_("{count} snapshot", "{count} snapshots"),
    "exposure": Nn_("{count} exposure", "{count} exposures"),
    "metric": Nn_("{count} metric", "{count} metrics"),
    "semantic_model": Nn_("{count} semantic model", "{count} semantic models"),
    "saved_query": Nn_("{count} saved query", "{count} saved queries"),
    "analysis": Nn_("{count} analysis", "{count} analyses"),
    "function": Nn_("{count} function", "{count} functions"),
    "node": Nn_("{count} node", "{count} nodes"),
}
_FIELDS = {
    "entity": N_("{kind} entity"),
    "dimension": N_("{kind} dimension"),
    "measure": N_("{kind} measure"),
}


def field_type(declared: str) -> str:
    """The type of a semantic model's field, such as `sum measure`, of which the first word is dbt's."""
    kind, _space, role = declared.rpartition(" ")
    return _(_FIELDS[role], kind=kind).strip() if role in _FIELDS else declared


def counted_nodes(count: int, node_type: str) -> str:
    return ngettext(*_COUNTS[node_type], count)


def reach(reach: Reach) -> str:
    """`2 models, 1 metric and 1 exposure`."""
    counts = {"model": reach.models, **reach.others, "metric": reach.metrics, "exposure": reach.exposures}
    parts = [counted_nodes(count, node_type) for node_type, count in counts.items() if count]
    if len(parts) < 2:
        return "".join(parts)
    return _("{others} and {last}", others=join_list(parts[:-1]), last=parts[-1])
