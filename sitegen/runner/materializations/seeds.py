"""Loading a seed."""

import re
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.manifest.nodes import Node
from sitegen.runner.materializations.relations import own_relation, replace_relation
from sitegen.templating.context import Context
from sitegen.warehouse.connection import DatabaseError
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.seed_file import SeedFile

_CONVERSION = re.compile("conver|invalid input|out of range|not recognized|too long|could not parse", re.I)


def read_seed(node: Node) -> SeedFile:
    path = Path(node.details.root_path, node.original_file_path)
    return SeedFile.read(path, node.original_file_path, node.config.delimiter, node.config.column_types)


def build_seed(context: Context, sql: str) -> tuple[Relation, int | None]:
    node, warehouse, session = context.node, context.warehouse, context.session
    seed = read_seed(node)
    for warning in seed.warnings:
        context.invocation.progress.warn(warning)
    adapter = context.resolve("adapter")
    names = [adapter.quote_seed_column(column.name, node.config.quote_columns) for column in seed.columns]
    translate = warehouse.column_class.translate_type
    types = [
        translate(c.kind) if c.declared else warehouse.seed_types.get(c.kind, c.kind) for c in seed.columns
    ]
    columns = "(" + ", ".join(map(" ".join, zip(names, types, strict=True))) + ")"

    def create(relation: Relation) -> int:
        session.begin_for_ddl()
        try:
            warehouse.load_seed(session, relation, node.config, columns, names, seed)
        except DatabaseError as error:
            raise _at_offending_row(error, seed) from None
        return seed.row_count

    target, old = own_relation(context, "table")
    return target, replace_relation(context, target, old, create)


def _at_offending_row(error: DatabaseError, seed: SeedFile) -> SitegenError:
    """Add the CSV line to a conversion error, by finding the value that the database's message quotes."""
    quoted = re.findall(r"""(['"])(.+?)\1""", error.cause) if _CONVERSION.search(error.cause) else []
    lines = (seed.line_holding(value) for _, value in quoted)
    line = next((line for line in lines if line and line > seed.header_line), None)
    hint = "Check the value against the seed's `column_types`; dates are written 2024-01-31."
    return SitegenError(error.cause, seed.shown_as, line, hint if line else error.hint)
