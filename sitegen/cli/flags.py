"""dbt's flags and environment variables, and the Options that they make."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import click

from sitegen.errors import SitegenError
from sitegen.pipeline.options import Options

F = TypeVar("F", bound=Callable[..., Any])
Decorator = Callable[[F], F]
FOLDER = click.Path(file_okay=False, path_type=Path)

# These take several values after one flag, which click does not do by itself.
LIST_FLAGS = frozenset(
    {"-s", "--select", "-m", "--models", "--model", "--exclude", "--output-keys"}
    | {f"--{prefix}resource-type{plural}" for prefix in ("", "exclude-") for plural in ("", "s")}
)


def spread_lists(args: list[str]) -> list[str]:
    """`--select a b` as `--select a --select b`."""
    spread: list[str] = []
    flag = None
    for arg in args:
        if arg.startswith("-"):
            flag = arg if arg in LIST_FLAGS else None
        elif flag and spread[-1] != flag:
            spread.append(flag)
        spread.append(arg)
    return spread


def yaml_mapping(ctx: click.Context, param: click.Parameter, text: str | None) -> dict[str, Any]:
    if not text:
        return {}
    from sitegen.yamlfile import parse_yaml

    value = parse_yaml(text, param.opts[0])
    if not isinstance(value, dict):
        raise SitegenError(
            f"{param.opts[0]} takes a YAML mapping.", hint="For example: '{day: 2}', with the space."
        )
    return dict(value)


def flag(*names: str, help: str, env: str | None = None, **settings: Any) -> Decorator[F]:
    variables = env and [f"DBT_ENGINE_{env}", f"DBT_{env}"]
    return click.option(*names, help=help, envvar=variables, **settings)


def switch(name: str, *short: str, help: str, default: bool | None = False) -> Decorator[F]:
    env = name.upper().replace("-", "_")
    return flag(f"--{name}/--no-{name}", *short, help=help, env=env, default=default)


def together(*decorators: Decorator[Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def without_effect(*names: str, **settings: Any) -> Decorator[Any]:
    """dbt's tuning and logging flags change no result, so scripts that pass them keep working."""
    return click.option(*names, hidden=True, expose_value=False, **settings)


_IDLE_SWITCHES = (
    "partial-parse static-parser use-experimental-parser populate-cache cache-selected-only print "
    "send-anonymous-usage-stats use-colors use-colors-file write-json show-all-deprecations single-threaded "
    "use-fast-test-edges show-resource-report log-cache-events hints-enabled use-v2-parser "
    "snowflake-projects-otel macro-debugging partial-parse-file-diff"
)
_IDLE_SETTINGS = (
    "log-level log-level-file log-format-file log-file-max-bytes printer-width maximum-seed-size-mib "
    "sqlparse v2-parser partial-parse-file-path"
)
_GLOBAL_FLAGS = (
    *(("--state",), ("--defer/--no-defer",), ("--defer-state",), ("--favor-state/--no-favor-state",)),
    *(("--indirect-selection",), ("--fail-fast/--no-fail-fast", "-x"), ("--quiet/--no-quiet", "-q")),
)

project_flags = together(
    flag("--project-dir", type=FOLDER, env="PROJECT_DIR", help="The folder with dbt_project.yml."),
    flag("--profiles-dir", type=FOLDER, env="PROFILES_DIR", help="The folder with profiles.yml."),
    flag("--profile", env="PROFILE", help="The profile to use instead of the project's."),
    flag("--target", "-t", env="TARGET", help="The profile's target."),
    flag("--warehouse", metavar="TYPE", help="The SQL dialect, such as bigquery, where there is no profile."),
    flag("--target-path", type=FOLDER, env="TARGET_PATH", help="Where artifacts go instead of target/."),
    flag("--log-path", type=FOLDER, env="LOG_PATH", help="Where the SQL log goes instead of logs/."),
    flag("--vars", callback=yaml_mapping, metavar="YAML", help="Variables, such as '{day: 2}'."),
    flag("--threads", type=click.IntRange(1), metavar="N", help="How many nodes run at once."),
    flag(
        "--version-check/--no-version-check",
        default=True,
        env="VERSION_CHECK",
        help="Respect require-dbt-version.",
    ),
    click.option("--introspect/--no-introspect", default=True, hidden=True),
    switch("warn-error", help="Treat warnings as errors.", default=None),
    flag(
        "--warn-error-options",
        callback=yaml_mapping,
        env="WARN_ERROR_OPTIONS",
        metavar="YAML",
        help="Which warnings to treat as errors, or to silence.",
    ),
    *(without_effect(f"--{name}/--no-{name}") for name in _IDLE_SWITCHES.split()),
    *(without_effect(f"--{name}") for name in _IDLE_SETTINGS.split()),
    without_effect("--debug/--no-debug", "-d"),
    without_effect("--log-format", type=click.Choice(["default", "text", "debug"])),
)
offline_flag = together(
    click.option(
        "--offline", is_flag=True, help="Open no database and no socket: infer the columns from the project."
    )
)
quiet_flag = together(switch("quiet", "-q", help="Print only failures and results."))
_SELECT_HELP = "The nodes to include, such as +orders or tag:daily."
_MODELS = ("--models", "-m", "--model")
state_flags = together(
    flag("--state", type=FOLDER, env="STATE", help="An earlier run's target folder, for state: and result:."),
    switch("defer", help="Read nodes that are not built here from --state's environment."),
    flag("--defer-state", type=FOLDER, env="DEFER_STATE", help="The folder to defer to, if not --state."),
    switch("favor-state", help="Defer even where an unselected node exists here."),
)
_other_selection_flags = together(
    flag("--exclude", multiple=True, metavar="SELECTOR...", help="The nodes to leave out."),
    flag("--selector", help="A selector of selectors.yml."),
    flag(
        "--resource-type",
        "--resource-types",
        "resource_types",
        multiple=True,
        env="RESOURCE_TYPES",
        metavar="TYPE...",
        help="Only nodes of these types.",
    ),
    flag(
        "--exclude-resource-type",
        "--exclude-resource-types",
        "exclude_resource_types",
        multiple=True,
        env="EXCLUDE_RESOURCE_TYPES",
        metavar="TYPE...",
        help="No nodes of these types.",
    ),
    flag(
        "--indirect-selection",
        type=click.Choice(["eager", "cautious", "buildable", "empty"]),
        env="INDIRECT_SELECTION",
        help="Which tests come along with the selected nodes.",
    ),
    state_flags,
)
selection_flags = together(
    flag("--select", "-s", *_MODELS, "select", multiple=True, metavar="SELECTOR...", help=_SELECT_HELP),
    _other_selection_flags,
)
listing_flags = together(  # for `ls` alone, --models is more than another name for --select
    flag("--select", "-s", multiple=True, metavar="SELECTOR...", help=_SELECT_HELP),
    flag(*_MODELS, "models", multiple=True, metavar="SELECTOR...", help="As --select, but only models."),
    _other_selection_flags,
)
full_refresh_flag = together(
    flag(
        "--full-refresh",
        "-f",
        is_flag=True,
        env="FULL_REFRESH",
        help="Rebuild incremental models from nothing.",
    )
)
running_flags = together(
    full_refresh_flag,
    flag(
        "--store-failures",
        is_flag=True,
        env="STORE_FAILURES",
        help="Keep failing rows in the dbt_test__audit schema.",
    ),
    switch("fail-fast", "-x", help="Stop at the first failure.", default=None),
    switch("empty", help="Build with no rows, to check the SQL cheaply."),
    flag("--sample", env="SAMPLE", metavar="SPAN", help="Read only this much event time, such as '3 days'."),
    flag("--event-time-start", env="EVENT_TIME_START", metavar="TIME", help="The first microbatch to run."),
    flag("--event-time-end", env="EVENT_TIME_END", metavar="TIME", help="Where microbatches stop."),
)


def with_global_flags(command: click.Command) -> click.Command:
    """dbt takes these with any command, so scripts pass them to all. Those that it lacks do nothing."""
    taken = {name for parameter in command.params for name in parameter.opts}
    for names in _GLOBAL_FLAGS:
        if names[0].partition("/")[0] not in taken:
            without_effect(*names)(command)
    return command


def takes_value(arg: str) -> bool:
    """Whether it is a flag that may come before a command's name, and has a value, as `--target test` has."""
    command = click.command()(project_flags(state_flags(lambda: None)))
    return any(
        arg in each.opts for each in command.params if isinstance(each, click.Option) and not each.is_flag
    )


def options_from(given: dict[str, Any]) -> Options:
    if bool(given.get("event_time_start")) != bool(given.get("event_time_end")):
        raise SitegenError("--event-time-start and --event-time-end go together.")
    for key in ("resource_types", "exclude_resource_types"):
        given = given | {key: tuple(" ".join(given.get(key, ())).split())}
    return Options(**{field.name: given[field.name] for field in fields(Options) if field.name in given})


def data_flags(command: F) -> F:
    against = click.option(
        "--against", metavar="TARGET", help="Compare this target's data with that one's. Nothing is built."
    )
    data = click.option(
        "--data", is_flag=True, help="Build BASE and this project on copies of DuckDB, and compare the rows."
    )
    return data(against(command))
