"""Which nodes hold something that building them again could not bring back."""

from sitegen.runner.materializations.materialize import REBUILDABLE, custom_materialization
from sitegen.templating.built_ins.external import external_file
from sitegen.templating.context import Context


def keeps_history(context: Context) -> bool:
    """A custom materialization may do anything, so it is trusted only to create what is not there."""
    node = context.node
    if node.materialized == "external" and external_file(context).exists():
        return True
    if node.materialized in REBUILDABLE and not custom_materialization(context):
        return False
    return _exists(context)


def _exists(context: Context) -> bool:
    runtime, session = context.runtime, context.session
    return runtime.database.find(session, context.warehouse.relation_of(context.node)) is not None
