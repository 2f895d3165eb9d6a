"""Rendering a node's own code, both while parsing and while running."""

import re
from typing import Any

from sitegen.errors import SitegenError, did_you_mean
from sitegen.manifest.nodes import GenericTest
from sitegen.templating.context import BoundMacro, Context
from sitegen.templating.stamps import render_with_stamps

# In a test's arguments, a bare call such as ref('orders') is Jinja too.
_BARE_CALL = re.compile(r"\s*(env_var|ref|var|source|doc)\s*\(.+\)\s*$")
_NEED_NO_FIRST_RENDER = ("test_unique", "test_not_null")


def render_code(context: Context) -> str:
    node = context.node
    try:
        if node.test_metadata:
            return _render_generic_test(context, node.test_metadata)
        return render_with_stamps(context)
    except SitegenError as error:
        raise locate(error, context) from None


def locate(error: SitegenError, context: Context) -> SitegenError:
    """Give an error the node's path, and convert its line from the node's code to the node's file."""
    node = context.node
    if error.path is not None:
        return error
    if node.original_file_path.endswith((".yml", ".yaml")) or not error.line:
        error.line = node.line if node.line > 1 else None
        return error.at(node.original_file_path)
    error.at(node.original_file_path, text=node.raw_code)
    error.line += max(node.line, 1) - 1
    return error


def evaluate(context: Context, expression: str) -> Any:
    return context.render("{{ " + expression + " }}", native=True)


def _test_arguments(context: Context, test: GenericTest) -> dict[str, Any]:
    arguments = {
        name: value if name == "column_name" else _argument(context, value)
        for name, value in test.kwargs.items()
        if name != "model"
    }
    return arguments | {"model": context.call("get_where_subquery", _tested_relation(context, test))}


def _tested_relation(context: Context, test: GenericTest) -> object:
    return evaluate(context, test.kwargs["model"].removeprefix("{{ get_where_subquery(").removesuffix(") }}"))


def _argument(context: Context, value: object) -> object:
    if isinstance(value, str):
        return evaluate(context, value) if _BARE_CALL.match(value) else context.render(value, native=True)
    if isinstance(value, dict):
        return {key: _argument(context, item) for key, item in value.items()}
    return [_argument(context, item) for item in value] if isinstance(value, list) else value


def _render_generic_test(context: Context, test: GenericTest) -> str:
    name = f"test_{test.name}"
    package = context.scope.get(test.namespace, {}) if test.namespace else context.scope
    macro = package.get(name)
    if isinstance(macro, BoundMacro):
        context.record.macros[macro.unique_id] = None  # packages read the first as the test's type
    if (
        context.is_parsing
        and name in _NEED_NO_FIRST_RENDER
        and not context.is_overridden(name)
        and not test.namespace
    ):
        _tested_relation(context, test)
        return ""
    arguments = context.record.test_arguments = _test_arguments(context, test)
    if macro is None and context.is_parsing:
        return ""
    if macro is None:
        raise _unknown_test(context, test)
    try:
        return str(macro(**arguments))
    except TypeError as error:
        if context.is_parsing:
            return ""
        raise SitegenError(
            f"The arguments of `{test.name}` are wrong: {str(error).partition('() ')[2]}."
        ) from None


def _unknown_test(context: Context, test: GenericTest) -> SitegenError:
    library = context.invocation.macros
    known = ["unique", "not_null", "accepted_values", "relationships"] + [
        ("" if package == library.root else f"{package}.") + name.removeprefix("test_")
        for package, macros in library.packages.items()
        for name in macros
        if name.startswith("test_")
    ]
    name = ".".join(filter(None, [test.namespace, test.name]))
    hint = did_you_mean(name, known) or "Define it, or install its package with `sitegen deps`."
    return SitegenError(f"There is no generic test called '{name}'.", hint=hint)
