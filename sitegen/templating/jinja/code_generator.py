"""Compiling a project's templates to Python in which a macro's call and its `return` are cheap.

Packages such as elementary make millions of calls in one run.
"""

from collections.abc import Iterator

from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame

BODY = "_body"  # the name under which each of a project's macros is compiled


class MacroCodeGenerator(CodeGenerator):
    _returns: frozenset[int] = frozenset()  # the ids of the calls that become Python's own `return`

    def visit_Macro(self, node: nodes.Macro, frame: Frame) -> None:
        shadows_return = any(
            name.name == "return" and name.ctx != "load" for name in node.find_all(nodes.Name)
        )
        if node.name == BODY and frame.rootlevel and not shadows_return:
            self._returns = frozenset(map(id, _plain_returns(node)))
        super().visit_Macro(node, frame)

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        """The sandbox checks what is called, and is then out of the way: it has no frame on the stack."""
        self.write("environment.invoke(environment.checked(context, ")
        self.visit(node.node, frame)
        self.write(")")
        self.signature(node, frame, {"caller": "caller"} if forward_caller else None)
        self.write(")")

    def visit_ExprStmt(self, node: nodes.ExprStmt, frame: Frame) -> None:
        if isinstance(node.node, nodes.Call) and id(node.node) in self._returns:
            self._write_return(node.node, frame)
        else:
            super().visit_ExprStmt(node, frame)

    def visit_Output(self, node: nodes.Output, frame: Frame) -> None:
        for index, child in enumerate(node.nodes):
            if isinstance(child, nodes.Call) and id(child) in self._returns:
                if before := [
                    each for each in node.nodes[:index] if not isinstance(each, nodes.TemplateData)
                ]:
                    super().visit_Output(nodes.Output(before, lineno=node.lineno), frame)
                self._write_return(child, frame)
                return
        super().visit_Output(node, frame)

    def _write_return(self, call: nodes.Call, frame: Frame) -> None:
        self.writeline("return ", call)
        self.visit(call.args[0], frame)


def _plain_returns(parent: nodes.Node) -> Iterator[nodes.Node]:
    """Each `return(value)` in the macro's own Python function. One in a nested function must raise."""
    for node in parent.iter_child_nodes():
        match node:
            case nodes.Call(
                node=nodes.Name(name="return"), args=[_], kwargs=[], dyn_args=None, dyn_kwargs=None
            ):
                yield node
            case nodes.If() | nodes.For(recursive=False) | nodes.Output() | nodes.ExprStmt():
                yield from _plain_returns(node)
