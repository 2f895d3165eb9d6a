"""Messages in templates. They are translated as a template is compiled, so a page pays nothing for them.

`{{ _("Since <code>{base}</code>.", base=base) }}` becomes `Since <code>{{ base }}</code>.`: the tags of the
English message are markup, the rest is text, and arguments are escaped like any other value.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.visitor import NodeTransformer

from sitegen.site.language.messages import ENGLISH, PLACEHOLDER, Np_, current_language

TAG = re.compile(r"(</?[a-z][^<>]*>)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&#34;"})
_TEXTS = {"_": 1, "pgettext": 2, "ngettext": 2}  # how many literal arguments each function begins with


class Marked(NamedTuple):
    context: str
    english: list[str]  # the message, and its plural if it has one


def marked_message(call: nodes.Call) -> Marked | None:
    name = call.node.name if isinstance(call.node, nodes.Name) else ""
    if name not in _TEXTS or len(call.args) != _TEXTS[name] + (name == "ngettext") or call.dyn_kwargs:
        return None
    literals = [each.value for each in call.args[: _TEXTS[name]] if isinstance(each, nodes.Const)]
    if sum(isinstance(text, str) for text in literals) < _TEXTS[name]:
        return None
    return Marked(literals[0], literals[1:]) if name == "pgettext" else Marked("", literals)


class TranslatingCode(CodeGenerator):
    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        super().visit_Template(_Translator().visit(node).set_environment(self.environment), frame)


class _Translator(NodeTransformer):
    def visit_Output(self, node: nodes.Output) -> nodes.Output:
        """A message that is written out joins the text around it."""
        written: list[nodes.Expr] = []
        for child in node.nodes:
            is_message = isinstance(child, nodes.Call) and marked_message(child)
            translated = self.visit(child)
            if is_message and isinstance(translated, nodes.Concat):
                written += map(_as_output, translated.nodes)
            else:
                written.append(translated)
        return nodes.Output(written, lineno=node.lineno)

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        self.generic_visit(node)
        marked = marked_message(node)
        return _translated(node, marked).set_lineno(node.lineno) if marked else node


def _translated(call: nodes.Call, marked: Marked) -> nodes.Expr:
    context, english = marked
    forms = current_language().translations.get(Np_(context, english[0]) if context else english[0])
    arguments = {keyword.key: keyword.value for keyword in call.kwargs}
    if len(english) > 1:
        arguments.setdefault("count", _filter(call.args[-1], "number"))
    tags = set(TAG.findall(" ".join(english)))
    choices = [nodes.Concat(list(_pieces(text, tags, arguments))) for text in forms or english]
    chosen: nodes.Expr = choices[0]
    if len(english) > 1:
        rule = nodes.Const((current_language() if forms else ENGLISH).plural_rule)
        form = _filter(call.args[-1], "plural_form", rule)
        for index, choice in enumerate(choices[1:], 1):
            chosen = nodes.CondExpr(
                nodes.Compare(form, [nodes.Operand("eq", nodes.Const(index))]), choice, chosen
            )
    return chosen


def _pieces(text: str, tags: set[str], arguments: dict[str, nodes.Expr]) -> Iterator[nodes.Expr]:
    for stretch in TAG.split(text):
        for index, piece in enumerate(PLACEHOLDER.split(stretch)):
            if index % 2:
                yield arguments.get(piece) or nodes.Const(f"{{{piece}}}")
            elif piece:
                yield nodes.TemplateData(piece) if stretch in tags else nodes.Const(piece)


def _as_output(piece: nodes.Expr) -> nodes.Expr:
    if isinstance(piece, nodes.Const) and isinstance(piece.value, str):
        return nodes.TemplateData(piece.value.translate(_ENTITIES), lineno=piece.lineno)
    return piece


def _filter(value: nodes.Expr, name: str, *arguments: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(value, name, list(arguments), [], None, None)
