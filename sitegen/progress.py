"""How a long job tells its caller what is happening."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sitegen.manifest.nodes import Node
    from sitegen.manifest.results import Result


class Progress:
    """Ignores everything; subclass it to listen. Calls can come from any thread."""

    def stage(self, name: str, total: int | None = None) -> None:
        """A stage begins. `total` is how many results it will report."""

    def finished(self, node: "Node", result: "Result") -> None:
        """A node has run."""

    def note(self, text: str) -> None:
        """Something worth knowing, such as a macro's `log(..., info=True)`."""

    def output(self, text: str) -> None:
        """A macro's `print`, which is the point of the command that calls it."""

    def warn(self, text: str) -> None:
        """Something that is probably a mistake."""
