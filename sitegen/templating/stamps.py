"""Rendering a node so that the run's time can be filled in afresh when the render is reused.

Many projects write `'{{ run_started_at }}'` in every model, or a var that holds such a template.
A *stamp* is a tag that prints a clock template straight into the SQL, where no other Jinja can look at it.
"""

import re
import uuid
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sitegen.errors import SitegenError
from sitegen.templating.clock import CLOCK_NAMES, MENTIONS_CLOCK, is_clock_template
from sitegen.templating.context import Context
from sitegen.templating.invocation import Invocation
from sitegen.templating.jinja.blocks import Mark, markup

_FUNCTION = "_stamp"
_MARK = uuid.uuid4().hex  # stands on both sides of a stamp's template in the output

_VAR_CALL = re.compile(r"""\{\{\s*var\(\s*(['"])(\w+)\1\s*(?:,\s*(?:'[^'\\]*'|"[^"\\]*"|\w+)\s*)?\)\s*\}\}""")
_TAG = re.compile(r"(\{\{[-+]?)(.*?)(-?\}\})", re.S)
_CAPTURES_OUTPUT = ("macro", "call", "filter", "block", "set", "autoescape")
_ASSIGNMENT = re.compile(r"\{%[-+]?\s*set\s[\w\s,.()]+=")
_NAME = rf"\b(?:var|{'|'.join(CLOCK_NAMES)})\b"
# A tag that may give one of the names another meaning, or capture the output of a loop.
_DEFEATS_STAMPS = re.compile(rf"{_NAME}(?!\s*[(.])|\bmacro\s+{_NAME}|\brecursive\b")


class _Stamp(NamedTuple):
    tag: str
    template: str  # the tag itself, or the value of `var`
    var: str | None


def render_with_stamps(context: Context) -> str:
    """Render the node's code, and record where its stamps are."""
    code, invocation = context.node.raw_code, context.invocation
    clock_vars = invocation.clock_vars[context.node.package_name]
    may_have_stamps = MENTIONS_CLOCK.search(code) or any(name in code for name in clock_vars)
    if not (may_have_stamps and context.node.language == "sql" and context.has_real_clock):
        return str(context.render(code))
    code, stamps = _with_stamps_lifted(code, clock_vars, invocation)
    context.names[_FUNCTION] = lambda number: _print_stamp(stamps[number], context)
    parts = str(context.render(code)).split(_MARK)
    context.record.stamped = parts if len(parts) > 1 else []
    return fill_stamps(parts, invocation)


def fill_stamps(parts: Sequence[str], invocation: Invocation) -> str:
    """`parts` holds text and clock templates in turn."""
    return "".join(
        invocation.read_clock(part) or "" if index % 2 else part for index, part in enumerate(parts)
    )


def _print_stamp(stamp: _Stamp, context: Context) -> str:
    if not context.has_real_clock:  # a macro has since called `context.update`
        return str(context.render(stamp.tag))
    if stamp.var:
        context.note_var_asked(stamp.var)
        context.note_var(stamp.var, stamp.template)
    context.invocation.templates.observed.note_stamp(stamp.template)
    return _MARK + stamp.template + _MARK


def _with_stamps_lifted(
    code: str, clock_vars: Mapping[str, str], invocation: Invocation
) -> tuple[str, list[_Stamp]]:
    """Replace each stamp with a call of `_FUNCTION`, whose argument is its place in the list."""
    pieces: list[str] = []
    stamps: list[_Stamp] = []
    end = 0
    for mark in _printed_expressions(code):
        if not (tag := _TAG.fullmatch(code, mark.start, mark.end)):
            continue
        bare = "{{" + tag[2] + "}}"
        var = call[2] if (call := _VAR_CALL.fullmatch(bare)) else None
        template = clock_vars.get(var, "") if var else bare
        if is_clock_template(template) and invocation.read_clock(template) is not None:
            breaks = "\n" * bare.count("\n")
            pieces += [code[end : mark.start], f"{tag[1]} {_FUNCTION}({len(stamps)}){breaks} {tag[3]}"]
            stamps.append(_Stamp(bare, template, var))
            end = mark.end
    return "".join([*pieces, code[end:]]), stamps


def _printed_expressions(code: str) -> Iterator[Mark]:
    """The `{{ }}` tags whose output no macro, filter or variable receives."""
    try:
        marks = list(markup(code))
    except SitegenError:
        return
    tags = (mark for mark in marks if mark.kind == "%" and mark.name != "raw")
    if any(_DEFEATS_STAMPS.search(code, tag.start, tag.end) for tag in tags):
        return
    depth = 0
    for mark in marks:
        if mark.kind == "{" and depth == 0:
            yield mark
        elif mark.name.removeprefix("end") in _CAPTURES_OUTPUT and not _ASSIGNMENT.match(code, mark.start):
            depth += -1 if mark.name.startswith("end") else 1
