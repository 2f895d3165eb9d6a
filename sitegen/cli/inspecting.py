"""The commands that look at a project without building it."""

import json
from typing import TYPE_CHECKING, Any

import click

from sitegen.cli.flags import (
    full_refresh_flag,
    listing_flags,
    offline_flag,
    options_from,
    project_flags,
    quiet_flag,
    running_flags,
    selection_flags,
    with_global_flags,
    without_effect,
)
from sitegen.errors import SitegenError
from sitegen.plurals import counted
from sitegen.secrecy import mask_secrets, secret_values

if TYPE_CHECKING:
    from sitegen.manifest.nodes import Node

_JSON_KEYS = (
    *("alias", "name", "package_name", "depends_on", "tags", "config", "resource_type"),
    *("source_name", "original_file_path", "unique_id"),
)
_TEXT_OR_JSON = click.Choice(["text", "json"])


@with_global_flags
@click.command()
@project_flags
@quiet_flag
def parse(quiet: bool, **given: Any) -> None:
    """Check the project and write manifest.json."""
    from collections import Counter

    import sitegen
    from sitegen.cli.terminal import Terminal

    terminal = Terminal(quiet)
    nodes = sitegen.parse(options_from(given), terminal).nodes.values()
    counts = Counter(node.resource_type for node in nodes)
    found = ", ".join(
        counted(counts[kind], kind)
        for kind in ("model", "seed", "snapshot", "source", "test")
        if counts[kind]
    )
    terminal.note(f"Parsed {found or 'an empty project'} in {terminal.elapsed}")


@click.command()
@selection_flags
@click.option("--inline", metavar="SQL", help="Compile this text instead of the project's nodes.")
@click.option(
    "--output", type=_TEXT_OR_JSON, default="text", help="How to print --inline, or a node that is named."
)
@click.option("--inject-ephemeral-ctes/--no-inject-ephemeral-ctes", default=True, hidden=True)
@offline_flag
@running_flags
@project_flags
@quiet_flag
def compile(inline: str | None, output: str, quiet: bool, **given: Any) -> None:
    """Write each node's SQL under target/compiled."""
    import sitegen
    from sitegen.cli.terminal import Terminal

    terminal, options = Terminal(quiet, to_stderr=True), options_from(given)
    outcome, compiled = sitegen.compile(options, terminal, inline)
    for key, sql in compiled.items():
        node = {} if inline else {"node": outcome.manifest.nodes[key].name}
        if inline or node["node"] in options.select:
            as_json = json.dumps(node | {"compiled": sql}, ensure_ascii=False, indent=2)
            click.echo(mask_secrets(as_json if output == "json" else sql))
    if failures := [result.message for result in outcome.results if result.failed]:
        terminal.say("\n\n".join(f"Error: {message}" for message in failures))
        raise click.exceptions.Exit(2)
    if output == "text":
        what = "the query" if inline else counted(len(compiled), "node")
        terminal.note(f"Compiled {what} in {terminal.elapsed}")


@with_global_flags
@click.command()
@listing_flags
@click.option(
    "--output",
    type=click.Choice(["selector", "name", "path", "json"]),
    default="selector",
    help="What to print for each node.",
)
@click.option("--output-keys", multiple=True, metavar="KEY...", help="The keys for --output json.")
@project_flags
@quiet_flag
def ls(models: tuple[str, ...], output: str, output_keys: tuple[str, ...], quiet: bool, **given: Any) -> None:
    """List the selected nodes."""
    import sitegen
    from sitegen.cli.terminal import Terminal

    if models and (given["select"] or given["resource_types"]):
        raise SitegenError("--models cannot go with --select or --resource-type.")
    if models:
        given |= {"select": models, "resource_types": ("model",)}
    keys = [key for value in output_keys for key in value.split()] or list(_JSON_KEYS)
    nodes = sitegen.ls(options_from(given), Terminal(quiet, to_stderr=True))
    if nodes:
        click.echo(mask_secrets("\n".join(_listed(node, output, keys) for node in nodes)))


def _listed(node: "Node", output: str, keys: list[str]) -> str:
    from sitegen.manifest.dbt_shapes import node_json, section_of

    if output == "name":
        return node.display_name
    if output == "path":
        return node.original_file_path
    if output == "json":
        shape = node_json(node)
        found = {key: _at(shape, key.split(".")) for key in keys}
        return json.dumps({k: v[0] for k, v in found.items() if v}, default=str, ensure_ascii=False)
    if section_of(node) in ("nodes", "functions"):
        return ".".join(node.fqn)
    return f"{node.resource_type}:{node.package_name}.{node.display_name}"


def _at(value: Any, path: list[str]) -> list[Any]:
    """The value in a list, or an empty list where there is none."""
    if not path:
        return [value]
    return _at(value[path[0]], path[1:]) if isinstance(value, dict) and path[0] in value else []


@with_global_flags
@click.command()
@selection_flags
@click.option(
    "--inline", "--inline-direct", "inline", metavar="SQL", help="Show this query instead of a node's."
)
@click.option("--limit", default=5, help="How many rows; -1 for all.")
@click.option("--output", type=_TEXT_OR_JSON, default="text", help="A table, or JSON.")
@full_refresh_flag
@project_flags
@quiet_flag
def show(inline: str | None, limit: int, output: str, quiet: bool, **given: Any) -> None:
    """Print the first rows of a model's query, without building it."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    import sitegen
    from sitegen.cli.terminal import Terminal

    terminal, secrets = Terminal(quiet, to_stderr=True), secret_values()
    for preview in sitegen.show(options_from(given), inline, None if limit < 0 else limit, terminal):
        columns, rows = preview.reply.columns, preview.reply.rows
        if output == "json":
            records = [dict(zip(columns, row, strict=True)) for row in rows]
            shown = {"node": preview.name, "show": records}
            click.echo(mask_secrets(json.dumps(shown, default=str, ensure_ascii=False, indent=2)))
            continue
        table = Table(box=None, pad_edge=False)
        for name in columns:
            table.add_column(Text(mask_secrets(name, secrets)), overflow="fold")
        for row in rows:
            table.add_row(
                *(
                    Text("null", "dim") if value is None else Text(mask_secrets(str(value), secrets))
                    for value in row
                )
            )
        terminal.note(preview.name)
        console = Console()
        (console if console.is_terminal else Console(width=10_000)).print(table)


@with_global_flags
@click.command()
@without_effect("--connection", is_flag=True)
@project_flags
def debug(**given: Any) -> None:
    """Show the project, profile and target in use, and try the connection."""
    from sitegen.api import debug as api
    from sitegen.cli.terminal import Terminal

    terminal = Terminal()
    found, problem = api.debug(options_from(given))
    for key, value in found.items():
        terminal.say(f"{key.replace('_', ' '):<14} {value}")
    if problem:
        terminal.say(f"Error: {problem}", is_error=True)
        raise click.exceptions.Exit(1)
