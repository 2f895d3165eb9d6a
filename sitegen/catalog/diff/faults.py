"""Judging a node that could not be fully read, on either side of a comparison."""

from sitegen.catalog.diff.baseline import NodeState
from sitegen.catalog.diff.report import Severity
from sitegen.phrases import phrase

_SUMMARIES = {
    "template": phrase("fault_template"),
    "config": phrase("fault_config"),
    "variable": phrase("fault_variable"),
    "environment": phrase("fault_environment"),
    "unsupported": phrase("fault_unsupported"),
    "other_project": phrase("fault_other_project"),
    "outside": phrase("fault_outside"),
}


def new_fault(old: NodeState | None, new: NodeState, are_alike: bool) -> tuple[Severity, str] | None:
    """How bad it is that the node has a fault which the base's lacks, and the words for it.

    `are_alike` is false if the base may have been read with other variables, or by dbt.
    """
    if not new.fault or (old and old.fault == new.fault) or (new.fault == "outside" and not old):
        return None
    is_edited = old is None or old.code != new.code
    if new.fault in ("template", "config"):
        is_certain = True
    elif new.fault in ("variable", "environment"):
        is_certain = are_alike or is_edited
    elif are_alike or is_edited:
        is_certain = new.fault == "outside" and are_alike
    else:
        return None
    return "breaking" if is_certain else "unknown", _SUMMARIES[new.fault]
