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

    @property
    def key(self) -> str:
        return Np_(self.context, self.english[0]) if self.context else self.english[0]

    @property
    def is_plural(self) -> bool:
        return len(self.english) > 1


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
    def visit_Output(self, node: nodes.Output) -> nodes.Node:
        """A message that is written out, and has one form, joins the text around it."""
        written: list[nodes.Expr] = []
        for child in node.nodes:
            if isinstance(child, nodes.Call) and (marked := marked_message(child)) and not marked.is_plural:
                self.generic_visit(child)
                written += map(_as_output, _forms(child, marked)[0])
            else:
                written.append(self.visit(child))
        return nodes.Output(written).set_lineno(node.lineno)

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        self.generic_visit(node)
        if not (marked := marked_message(node)):
            return node
        chosen, *others = map(_joined, _forms(node, marked))
        language = current_language() if marked.key in current_language().translations else ENGLISH
        for index, other in enumerate(others, 1):
            form = _filter(node.args[-1], "plural_form", nodes.Const(language.plural_rule))
            chosen = nodes.CondExpr(
                nodes.Compare(form, [nodes.Operand("eq", nodes.Const(index))]), other, chosen
            )
        return chosen.set_lineno(node.lineno)


def _forms(call: nodes.Call, marked: Marked) -> list[list[nodes.Expr]]:
    """The pieces of each plural form of the translation."""
    arguments = {keyword.key: keyword.value for keyword in call.kwargs}
    if marked.is_plural:
        arguments.setdefault("count", _filter(call.args[-1], "number"))
    tags = set(TAG.findall(" ".join(marked.english)))
    texts = current_language().translations.get(marked.key, marked.english)
    return [list(_pieces(text, tags, arguments)) for text in texts]


def _joined(pieces: list[nodes.Expr]) -> nodes.Expr:
    """Plain text, or markup if any piece is. Jinja's `~` would forget that a constant piece is markup."""
    has_tags = any(isinstance(piece, nodes.TemplateData) for piece in pieces)
    return _filter(nodes.List(pieces), "join") if has_tags else nodes.Concat(pieces)


def _pieces(text: str, tags: set[str], arguments: dict[str, nodes.Expr]) -> Iterator[nodes.Expr]:
    for stretch in TAG.split(text):
        for index, piece in enumerate(PLACEHOLDER.split(stretch)):
            if index % 2:
                yield arguments.get(piece) or nodes.Const(f"{{{piece}}}")
            elif piece:
                yield nodes.TemplateData(piece) if stretch in tags else nodes.Const(piece)


def _as_output(piece: nodes.Expr) -> nodes.Expr:
    if isinstance(piece, nodes.Const) and isinstance(piece.value, str):
        return nodes.TemplateData(piece.value.translate(_ENTITIES))
    return piece


def _filter(value: nodes.Expr, name: str, *arguments: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(value, name, list(arguments), [], None, None)
