"""The macros that choose a node's database, schema and alias."""

from collections.abc import Mapping
from typing import Any

from sitegen.templating.context import Context


def generate_database_name(context: Context, custom_database_name: object = None, node: object = None) -> str:
    return str(custom_database_name or context.warehouse.database)


def generate_schema_name(context: Context, custom_schema_name: object = None, node: object = None) -> str:
    schema = context.warehouse.schema
    return schema if custom_schema_name is None else f"{schema}_{str(custom_schema_name).strip()}"


def generate_schema_name_for_env(context: Context, custom_schema_name: object, node: object) -> str:
    is_used = context.invocation.target["name"] == "prod" and custom_schema_name is not None
    return str(custom_schema_name).strip() if is_used else context.warehouse.schema


def generate_alias_name(
    context: Context, custom_alias_name: Any = None, node: Mapping[str, Any] | None = None
) -> str:
    name, version = (node["name"], node.get("version")) if node else (context.node.name, context.node.version)
    if custom_alias_name:
        return str(custom_alias_name).strip()
    return f"{name}_v{str(version).replace('.', '_')}" if version else name


MACROS = (generate_database_name, generate_schema_name, generate_schema_name_for_env, generate_alias_name)
