"""Compiling sitegen's own templates to plainer Python, which saves about 5% of a cold run's instructions.

It leaves out Jinja's fallbacks between attributes and items, so it serves only trusted templates.
"""

import operator
import re
from functools import lru_cache
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import Frame
from markupsafe import Markup, escape

from sitegen.site.language.templates import TranslatingCode

_SPECIAL = re.compile("[&<>'\"]")


class _DirectCode(TranslatingCode):
    """`a.b`, `a[b]` and `a(b)` mean just what they do in Python, and a run of output is one string."""

    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:
        self.visit(node.node, frame)
        self.write(f".{node.attr}")

    def visit_Getitem(self, node: nodes.Getitem, frame: Frame) -> None:
        self.visit(node.node, frame)
        self.write("[")
        self.visit(node.arg, frame)
        self.write("]")

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        self.write("environment.invoke(")
        self.visit(node.node, frame)
        self.signature(node, frame, {"caller": "caller"} if forward_caller else None)
        self.write(")")

    def visit_Output(self, node: nodes.Output, frame: Frame) -> None:
        is_text = all(isinstance(child, nodes.TemplateData) for child in node.nodes)
        if is_text or frame.require_output_check:
            super().visit_Output(node, frame)
            return
        self.start_write(frame, node)
        self.write("''.join((")
        for child in node.nodes:
            if isinstance(child, nodes.TemplateData):
                self.write(f"{child.data!r},")
            else:
                # Nearly every value is text, which then needs no call of a Python function.
                self.write("environment.escaped_text(value) if (value := ")
                self.visit(child, frame)
                self.write(").__class__ is str else environment.escaped(value),")
        self.write("))")
        self.end_write(frame)


class DirectEnvironment(jinja2.Environment):
    code_generator_class = _DirectCode

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.invoke = operator.call
        self.escaped_text = lru_cache(maxsize=8192)(_escaped_text)

    @staticmethod
    def escaped(value: object) -> object:
        kind = type(value)
        return value if kind is Markup else str(value) if kind is int else escape(value)

    def make_globals(self, d: Any) -> Any:
        """Jinja's own is a ChainMap, which every page and include copies key by key."""
        return self.globals | dict(d or {})


def _escaped_text(text: str) -> str:
    """Making a Markup costs more than finding that none is needed."""
    return escape(text) if _SPECIAL.search(text) else text
