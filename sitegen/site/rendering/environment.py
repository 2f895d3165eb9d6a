"""The Jinja environment of a theme.

A project's templates are sandboxed. Ours are trusted, and so are compiled to plainer Python that renders the
same text in half the time.
"""

import hashlib
import importlib.util
import marshal
import operator
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.bccache import Bucket
from jinja2.compiler import CodeGenerator, Frame
from markupsafe import Markup, escape

from sitegen.files import write_atomically

_SPECIAL = re.compile("[&<>'\"]")


def theme_environment(sources: dict[str, str], trusted: bool) -> jinja2.Environment:
    options: dict[str, Any] = {
        "loader": jinja2.FunctionLoader(
            lambda name: (sources[name], name, None) if name in sources else None
        ),
        "autoescape": True,
        "undefined": jinja2.StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
        "auto_reload": False,
    }
    if trusted:
        return _DirectEnvironment(**options)
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    return ImmutableSandboxedEnvironment(**options)


class _DirectCode(CodeGenerator):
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


class _DirectEnvironment(jinja2.Environment):
    code_generator_class = _DirectCode

    def __init__(self, **options: Any) -> None:
        super().__init__(bytecode_cache=_CompiledTemplates(), **options)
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


class _CompiledTemplates(jinja2.BytecodeCache):
    """Compiling the theme takes longer than rendering a small site. It is code, so it is kept where Python
    keeps this package's, and never in a project."""

    def __init__(self) -> None:
        self._folder = Path(importlib.util.cache_from_source(__file__)).with_suffix(".theme")
        self._compiler = jinja2.__version__.encode() + Path(__file__).read_bytes()

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            seal, _, code = (self._folder / bucket.key).read_bytes().partition(b"\n")
            if seal == self._seal(bucket, code):
                bucket.code = marshal.loads(code)

    def dump_bytecode(self, bucket: Bucket) -> None:
        code = marshal.dumps(bucket.code)
        with suppress(OSError):
            write_atomically(self._folder / bucket.key, self._seal(bucket, code) + b"\n" + code)

    def _seal(self, bucket: Bucket, code: bytes) -> bytes:
        return hashlib.sha256(self._compiler + bucket.checksum.encode() + code).hexdigest().encode()
