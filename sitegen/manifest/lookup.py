"""Finding the node that a `ref`, `source` or `function` call names."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sitegen.errors import SitegenError, did_you_mean
from sitegen.manifest.nodes import REFABLE, Node, Ref


def ref_rank(node: Node) -> int:
    """Of the nodes of one name in one package, `ref` finds the lowest, as it does in dbt."""
    return ("seed", "snapshot", "model").index(node.resource_type)


class NodeIndex:
    """A name without a package is looked for in the root project, then the caller's package, then any."""

    def __init__(self, project_name: str, nodes: Iterable[Node], own_package_first: bool = False) -> None:
        self._project_name, self._own_package_first = project_name, own_package_first
        self._refable: dict[str, list[Node]] = defaultdict(list)
        self._sources: dict[str, list[Node]] = defaultdict(list)
        self._functions: dict[str, list[Node]] = defaultdict(list)
        for node in nodes:
            if node.resource_type in REFABLE:
                self._refable[node.name].append(node)
            elif node.resource_type == "source":
                self._sources[node.display_name].append(node)
            elif node.resource_type == "function":
                self._functions[node.name].append(node)

    def ref(self, ref: Ref, caller_package: str) -> Node | None:
        matches = [
            node
            for node in self._refable.get(ref.name, ())
            if (ref.package == node.package_name or (ref.package is None and not node.is_outside))
            and str(node.version) == str(node.latest_version if ref.version is None else ref.version)
        ]
        if len(matches) > 1:
            matches = [
                node
                for node in matches
                if not any(
                    n.package_name == node.package_name and ref_rank(n) < ref_rank(node) for n in matches
                )
            ]
        return self._nearest(matches, caller_package)

    def source(self, source_name: str, table_name: str, caller_package: str) -> Node | None:
        return self._nearest(self._sources.get(f"{source_name}.{table_name}", []), caller_package)

    def function(self, names: Sequence[str], caller_package: str) -> Node | None:
        """`names` is the function's, after its package's if that is given."""
        matches = [
            n for n in self._functions.get(names[-1], ()) if not names[1:] or n.package_name == names[0]
        ]
        return self._nearest(matches, caller_package)

    def unknown_function(self, names: Sequence[str]) -> SitegenError:
        return SitegenError(
            f"No function is called '{'.'.join(names)}'.", hint=did_you_mean(names[-1], self._functions)
        )

    def unknown_ref(self, ref: Ref) -> SitegenError:
        version = "" if ref.version is None else f" with version {ref.version}"
        package = f" in the package '{ref.package}'" if ref.package else ""
        hint = None if ref.name in self._refable else did_you_mean(ref.name, self._refable)
        return SitegenError(
            f"No model, seed or snapshot is called '{ref.name}'{version}{package}.", hint=hint
        )

    def unknown_source(self, source_name: str, table_name: str) -> SitegenError:
        name = f"{source_name}.{table_name}"
        hint = did_you_mean(name, self._sources) or "Declare it under `sources:` in a YAML file."
        return SitegenError(f"The source '{name}' is not declared.", hint=hint)

    def _nearest(self, matches: list[Node], caller_package: str) -> Node | None:
        if len(matches) <= 1:
            return matches[0] if matches else None
        for package in [caller_package] * self._own_package_first + [self._project_name, caller_package]:
            for node in matches:
                if node.package_name == package:
                    return node
        packages = " and ".join(node.package_name for node in matches)
        call = "function" if matches[0].resource_type == "function" else "ref"
        hint = f"Name the package: {call}('{matches[0].package_name}', '{matches[0].name}')."
        raise SitegenError(f"'{matches[0].display_name}' is in {packages}.", hint=hint)
