"""Running a Python model, and the `dbt` object that it is given."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sitegen.errors import SitegenError
from sitegen.templating import references
from sitegen.templating.built_ins.incremental import is_incremental
from sitegen.templating.context import Context
from sitegen.warehouse.relation import Relation


class _Config:
    def __init__(self, context: Context) -> None:
        self.get, self.meta_get = context.node.config.get, context.node.meta.get

    def __call__(self, *args: object, **kwargs: object) -> None:
        """`dbt.config(...)` does nothing here: its arguments were read while parsing."""


class Dbt:
    def __init__(self, context: Context, load: Callable[[Relation], Any]) -> None:
        self._context, self._load = context, load
        self.config = _Config(context)
        self.this = references.this(context)
        self.is_incremental = is_incremental(context)

    def ref(self, *names: str, **version: str | float) -> Any:
        relation = references.ref(self._context, *names, **version)
        if relation.is_cte:
            raise SitegenError(f"A Python model cannot read the ephemeral model '{names[-1]}'.")
        return self._load(relation)

    def source(self, source_name: str, table_name: str) -> Any:
        return self._load(references.source(self._context, source_name, table_name))


def run_python_model(context: Context, into: Relation, temporary: bool) -> None:
    node = context.node
    try:
        context.warehouse.run_python(context.session, node.raw_code, partial(Dbt, context), into, temporary)
    except SitegenError as error:
        error.at(node.original_file_path, text=node.raw_code)
        error.line = error.line and error.line + node.line - 1
        raise
