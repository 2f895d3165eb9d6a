"""Nodes for the models of other projects, which a `ref` names but which are not installed here."""

from collections.abc import Collection

from sitegen.errors import SitegenError
from sitegen.manifest.config import NodeConfig
from sitegen.manifest.faults import PLACE, Fault
from sitegen.manifest.nodes import Node, Ref
from sitegen.project.settings.locate import optional_file
from sitegen.project.settings.project import Project


def declared_projects(project: Project) -> Collection[str]:
    declared = optional_file(project.root, "dependencies.yml")
    return [entry.required("name") for entry in declared.entries("projects")]


def not_supported(ref: Ref) -> SitegenError:
    return SitegenError(
        f"'{ref.name}' is in another project, '{ref.package}'. Cross-project refs are not supported.",
        hint="Install that project as a package, or declare the table as a source.",
    )


def outside_node(ref: Ref, project: Project) -> Node:
    """Only its name is known, so its relation's name is a stand-in."""
    package, names = str(ref.package), [ref.name, *([] if ref.version is None else [f"v{ref.version}"])]
    node = Node(
        unique_id=".".join(["model", package, *names]),
        resource_type="model",
        name=ref.name,
        package_name=package,
        fqn=[package, *names],
        config=NodeConfig(enabled=True),
        access="public",
        version=ref.version,
        database=project.warehouse.database,
        schema=f"unknown_schema_of_{package}",
        alias="_".join(names),
        fault=Fault(kind="outside", cause=not_supported(ref).cause, unknown=(PLACE,)),
    )
    node.relation_name = project.warehouse.relation_of(node).render()
    return node
