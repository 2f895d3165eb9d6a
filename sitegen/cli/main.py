"""The `sitegen` command."""

import importlib
import sys

import click

from sitegen.errors import SitegenError
from sitegen.version import DBT_VERSION, VERSION


class LazyGroup(click.Group):
    """Imports a command's module only when it is needed. Those modules import `api` only when run."""

    def __init__(self, name: str, summary: str, places: dict[str, str]) -> None:
        super().__init__(name, help=summary, context_settings={"help_option_names": ["-h", "--help"]})
        self.places = places

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *self.places]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.places:
            return super().get_command(ctx, cmd_name)
        module, _, attribute = self.places[cmd_name].partition(":")
        command: click.Command = getattr(importlib.import_module(f"sitegen.cli.{module}"), attribute)
        return command


docs = LazyGroup(
    "docs",
    "Generate, serve, review and publish the catalog.",
    {
        "generate": "generate:generate",
        "serve": "serve:serve",
        "diff": "review:diff",
        "check": "review:check",
        "publish": "publish:publish",
    },
)
cli = LazyGroup(
    "sitegen",
    "Build a dbt project, trace its columns and write a static catalog.",
    {
        "lineage": "lineage:lineage",
        "impact": "lineage:impact",
        "deps": "deps:deps",
        "init": "init:init",
    },
)
cli.add_command(docs)
click.version_option(VERSION, "-V", "--version", message=f"sitegen %(version)s (as dbt {DBT_VERSION})")(cli)


def main() -> None:
    try:
        cli()
    except SitegenError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)
