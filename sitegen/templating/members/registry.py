"""The table of the context's members. Each is made from the context when a template first uses it."""

import os
from collections.abc import Callable, Mapping
from itertools import chain
from typing import NoReturn

from sitegen.errors import SitegenError
from sitegen.manifest.dbt_shapes import node_json
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.secrecy import PUBLIC_TARGET_KEYS, metadata_variables
from sitegen.templating import references, statements
from sitegen.templating.clock import is_clock_template
from sitegen.templating.command import COMMAND_MEMBERS, guarded_flags
from sitegen.templating.context import Context
from sitegen.templating.guarded import Guarded
from sitegen.templating.jinja.basics import BASICS, MISSING, read_environment
from sitegen.templating.jinja.sandbox import PlainCallable
from sitegen.templating.members.adapter import Adapter, RelationMaker
from sitegen.templating.members.config import ConfigAccessor
from sitegen.templating.runtime import copied
from sitegen.templating.settings import missing_var
from sitegen.warehouse.relation import Relation

Member = Callable[[Context], object]

_ERRORS = (
    "raise_compiler_error raise_database_error raise_not_implemented raise_dependency_error "
    "raise_fail_fast_error CompilationError"
)


def _with_context(function: Callable[..., object]) -> Member:
    """Bind the context in a closure. A `partial` would show it to templates as `.args`."""
    return lambda context: lambda *args, **kwargs: function(context, *args, **kwargs)


def _uncacheable(make: Member) -> Member:
    def member(context: Context) -> object:
        context.invocation.mark_uncacheable()
        return make(context)

    return member


def _reading_flags(make: Member) -> Member:
    def member(context: Context) -> object:
        context.invocation.note_flags_read()
        return make(context)

    return member


class Var(PlainCallable):
    def __init__(self, context: Context) -> None:
        self._context = context
        self._vars = context.invocation.vars_by_package[context.node.package_name]
        if context.overrides.vars:
            self._vars = {**self._vars, **context.overrides.vars}

    def __call__(self, var_name: str, default: object = MISSING) -> object:
        if self.has_var(var_name):
            value = self._vars[var_name]
            self._context.note_var(var_name, value)
            return self._rendered(value) if isinstance(value, str) else copied(value)
        if default is MISSING and not self._context.is_parsing:
            raise missing_var(var_name, self._vars)
        if default is MISSING:
            self._context.record.unset_vars.append(var_name)
        return None if default is MISSING else default

    def has_var(self, var_name: str) -> bool:
        self._context.note_var_asked(var_name)
        return var_name in self._vars

    def _rendered(self, value: str) -> object:
        context = self._context
        if (
            is_clock_template(value)
            and context.has_real_clock
            and (text := context.invocation.read_clock(value))
        ):
            context.invocation.templates.observed.note_clock(value, text)
            return text
        return context.render(value)


class RefFunction(PlainCallable):
    def __init__(self, context: Context) -> None:
        self._context = context

    def __call__(self, *names: object, **version: object) -> Relation:
        return references.ref(self._context, *names, **version)

    @property
    def config(self) -> object:
        """Some packages read the project's settings through `ref.config`."""
        return self._context.resolve("adapter").config


def _target(context: Context) -> Guarded:
    return Guarded(context.invocation.target, PUBLIC_TARGET_KEYS, context.note_private)


def _env_var(context: Context, var: str, default: object = MISSING) -> object:
    if var in context.overrides.env_vars:
        return context.overrides.env_vars[var]
    context.invocation.templates.observed.note_variable(var)
    context.note_read("env", var)
    context.record.read_environment |= var in os.environ
    return read_environment(var, default)


def _metadata_environment(context: Context) -> dict[str, object]:
    return {key: _env_var(context, name) for key, name in metadata_variables().items()}


def _model(context: Context) -> JsonObject:
    context.record.read_environment |= bool(context.node.environment_keys)
    context.note_read("properties", context.node.unique_id)
    context.record.read_nodes = context.record.read_nodes or "own"
    model: JsonObject = copied(node_json(context.node))
    if "sql" in context.names:
        model["compiled_code"] = model["compiled_sql"] = context.names["sql"]
    return model | {"batch": context.overrides.batch}


def _graph(context: Context) -> JsonObject:
    if context.is_parsing:
        return {}
    context.invocation.templates.observed.read_graph = True
    context.note_read("graph")
    runtime, record = context.runtime, context.record
    record.read_nodes = "whole graph"
    if runtime.has_private_properties:
        context.note_private()
        context.note_read("private")
    # Templates share it, so one may have left there what it read.
    earlier = chain.from_iterable(list(runtime.graph_readers.values()))
    readers = [each for each in earlier if each.read_environment or each.read_rows]
    if readers and runtime.graph != runtime.graph_as_parsed:
        record.read_environment |= any(each.read_environment for each in readers)
        record.read_rows |= any(each.read_rows for each in readers)
    runtime.graph_readers[context.node.unique_id].append(record)
    return runtime.graph


def _selected(context: Context) -> list[str]:
    if context.is_parsing:
        return []
    context.invocation.mark_uncacheable()
    nodes = context.runtime.manifest.nodes
    if any(nodes[key].test_metadata and nodes[key].environment_keys for key in context.runtime.selected):
        context.note_private()  # a test's id spells its arguments
    return list(context.runtime.selected)


def _log(context: Context, msg: object, info: bool = False) -> str:
    if info:
        context.invocation.mark_uncacheable()
        context.invocation.progress.note(str(msg))
    return ""


def _print(context: Context, msg: object) -> str:
    context.invocation.mark_uncacheable()
    context.invocation.progress.output(str(msg))
    return ""


def _exceptions(context: Context) -> dict[str, Callable[..., object]]:
    def fail(msg: object, *_: object, **__: object) -> NoReturn:
        raise SitegenError(str(msg).strip())

    def warn(msg: object, node: object = None) -> str:
        context.invocation.warn("JinjaLogWarning", SitegenError(str(msg).strip()))
        return ""

    def relation_wrong_type(relation: Relation, expected_type: str, model: object = None) -> NoReturn:
        fail(f"{relation} is a {relation.type}, not a {expected_type}. Drop it, or use --full-refresh.")

    return dict.fromkeys(_ERRORS.split(), fail) | {"warn": warn, "relation_wrong_type": relation_wrong_type}


def _try_or_compiler_error(
    message: str, function: Callable[..., object], *args: object, **kwargs: object
) -> object:
    try:
        return function(*args, **kwargs)
    except Exception:
        raise SitegenError(message) from None


def _unsupported(what: str) -> Callable[[Context], Callable[..., NoReturn]]:
    def refuse(*args: object, **kwargs: object) -> NoReturn:
        raise SitegenError(f"{what} is not supported.")

    return lambda _: refuse


def _builtins(context: Context) -> JsonObject:
    """`builtins`: the original `ref`, `source` and so on, for a macro that overrides one of them."""
    originals = (
        "ref",
        "source",
        "function",
        "config",
        "var",
        "env_var",
        "log",
        "print",
        "adapter",
        "target",
        "this",
        "execute",
    )
    modules = context.invocation.templates.globals["modules"]
    return {**BASICS, "modules": modules, **{name: MEMBERS[name](context) for name in originals}}


def _of_command(name: str) -> Member:
    make = COMMAND_MEMBERS[name]
    return lambda context: make(context.invocation.command, context.note_private)


# Every member is in one of these two tables, and tests/privacy/test_context.py holds each to its claim.
# These give only what is in the project's files, the names of its relations, or the run's time and id.
PUBLIC_MEMBERS: Mapping[str, Member] = {
    "api": lambda context: {"Relation": RelationMaker(context), "Column": context.warehouse.column_class},
    "database": lambda context: context.node.database,
    "defer_relation": lambda _: None,
    "exceptions": _exceptions,
    "execute": lambda context: not context.is_parsing,
    "function": _with_context(references.function),
    "invocation_id": _uncacheable(_of_command("invocation_id")),
    "load_agate_table": _unsupported("`load_agate_table`, for a custom seed materialization,"),
    "log": _with_context(_log),
    "metric": _unsupported("`metric()` in SQL"),
    "print": _with_context(_print),
    "project_name": lambda context: context.invocation.project_name,
    "run_started_at": _uncacheable(_of_command("run_started_at")),
    "schema": lambda context: context.node.schema,
    "sql_now": lambda context: context.warehouse.expressions.current_timestamp(),
    "store_raw_result": _with_context(statements.store_raw_result),
    "store_result": _with_context(statements.store_result),
    "this": references.this,
    "thread_id": _uncacheable(_of_command("thread_id")),
    "try_or_compiler_error": lambda _: _try_or_compiler_error,
    "validation": lambda _: {"any": _Validators()},
    "write": lambda _: lambda payload: "",
}
# These can give more, and record it when they do, so that the site masks the SQL.
RECORDING_MEMBERS: Mapping[str, Member] = {
    "adapter": Adapter,
    "builtins": _builtins,
    "config": ConfigAccessor,
    "context": lambda context: context.scope,
    "dbt_metadata_envs": _uncacheable(_metadata_environment),
    "env_var": _with_context(_env_var),
    "flags": _reading_flags(_of_command("flags")),
    "graph": _graph,
    "invocation_args_dict": _reading_flags(
        lambda context: guarded_flags(context.invocation.flags, context.note_private)
    ),
    "load_result": _with_context(statements.load_result),
    "model": _model,
    "post_hooks": lambda context: ConfigAccessor(context).get("post-hook") or [],
    "pre_hooks": lambda context: ConfigAccessor(context).get("pre-hook") or [],
    "ref": RefFunction,
    "render": _with_context(lambda context, string: context.render(string)),
    "selected_resources": _selected,
    "source": _with_context(references.source),
    "target": _target,
    "var": Var,
}
MEMBERS: Mapping[str, Member] = {**PUBLIC_MEMBERS, **RECORDING_MEMBERS}


class _Validators:
    """`validation.any[list, basestring]`, which materializations pass to `config.get`."""

    def __getitem__(self, allowed: object) -> None:
        return None
