"""The `sitegen` command."""

import atexit
import importlib
import os
import signal
import sys
import time
from contextlib import suppress
from typing import NoReturn

import click

from sitegen.cli.flags import spread_lists, takes_value
from sitegen.cli.streams import protect_streams
from sitegen.env_file import find_env_file, load_env_file
from sitegen.errors import ManyErrors, SitegenError
from sitegen.interpreter import tune
from sitegen.secrecy import mask_secrets
from sitegen.version import DBT_VERSION, VERSION

_SECONDS_TO_CANCEL = 2
_ALIASES = ("list", "snapshot-freshness")


class LazyGroup(click.Group):
    """Imports a command's module only when it is needed. Those modules import `api` only when run."""

    def __init__(self, name: str, summary: str, places: dict[str, str]) -> None:
        super().__init__(name, help=summary, context_settings={"help_option_names": ["-h", "--help"]})
        self.places = places

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *(name for name in self.places if name not in _ALIASES)]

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
        "scaffold": "scaffold:scaffold",
        "messages": "messages:messages",
        "publish": "publish:publish",
    },
)
cli = LazyGroup(
    "sitegen",
    "Build a dbt project, trace its columns and write a static catalog.",
    {
        **{
            name: f"running:{name}" for name in ("build", "run", "test", "seed", "snapshot", "retry", "clone")
        },
        **{name: f"inspecting:{name}" for name in ("compile", "parse", "ls", "show", "debug")},
        "list": "inspecting:ls",
        "run-operation": "run_operation:run_operation",
        "clean": "clean:clean",
        "lineage": "lineage:lineage",
        "impact": "lineage:impact",
        "deps": "deps:deps",
        "init": "init:init",
    },
)
cli.add_command(docs)
cli.add_command(
    LazyGroup(
        "source",
        "Check the sources.",
        dict.fromkeys(("freshness", "snapshot-freshness"), "running:freshness"),
    )
)
click.version_option(VERSION, "-V", "--version", message=f"sitegen %(version)s (as dbt {DBT_VERSION})")(cli)


def _flags_after_command(args: list[str]) -> list[str]:
    """dbt also takes flags such as --warn-error before the command's name."""
    names = [index for index, arg in enumerate(args) if arg in cli.places or arg in cli.commands]
    start = next((index for index in names if not (index and takes_value(args[index - 1]))), 0)
    return [*args[start:], *args[:start]]


def _fail(message: str, exit_code: int) -> NoReturn:
    click.echo(mask_secrets(message), err=True)
    sys.exit(exit_code)


def _exit_without_cleanup(exits: list[SystemExit]) -> None:
    """The last exit handler. It skips freeing the project's objects, about 5% of a command's time."""
    if exits and isinstance(code := exits[0].code or 0, int):
        with suppress(OSError, ValueError):
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(code)


def _stop_cleanly_on(*names: str) -> None:
    """The first signal cancels the running queries. One that is ignored, as under nohup, stays so.

    A closing terminal and `timeout` signal twice at once, which must not cut the cancelling short. A repeat
    that comes later ends the process on the spot.
    """
    first: list[float] = []

    def stop(number: int, frame: object) -> None:
        if not first:
            first.append(time.monotonic())
            raise KeyboardInterrupt
        if time.monotonic() - first[0] > _SECONDS_TO_CANCEL:
            os._exit(2)

    for number in filter(None, (getattr(signal, name, None) for name in names)):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, stop)


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":  # file names are UTF-8 in every locale, as their contents are
        os.execve(
            sys.executable,
            [sys.executable, "-X", "utf8", *sys.orig_argv[1:]],
            os.environ | {"PYTHONUTF8": "1"},
        )
    protect_streams()
    exits: list[SystemExit] = []  # through its traceback, it keeps the command's objects alive
    atexit.register(_exit_without_cleanup, exits)
    _stop_cleanly_on("SIGINT", "SIGTERM", "SIGHUP")
    tune()
    try:
        _run()
    except SystemExit as leaving:
        exits.append(leaving)
        raise


def _run() -> None:
    try:
        load_env_file(find_env_file())  # first, since it may set flags such as DBT_TARGET
        sys.exit(cli(spread_lists(_flags_after_command(sys.argv[1:])), "sitegen", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        _fail("Interrupted. `sitegen retry` finishes a run that was cut short.", 2)
    except ManyErrors as many:
        _fail("".join(f"Error: {error}\n\n" for error in many.errors) + f"{len(many.errors)} errors.", 2)
    except SitegenError as error:
        _fail(f"Error: {error}", error.exit_code)
    except OSError as error:
        _fail(f"Error: {str(error.filename) + ': ' if error.filename else ''}{error.strerror or error}.", 2)
