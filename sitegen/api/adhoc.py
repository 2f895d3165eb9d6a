"""Commands that do one thing outside the DAG's order: `run-operation`, `show` and `debug`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sitegen.api.options import Options
from sitegen.api.parsing import open_project
from sitegen.api.workspace import Workspace
from sitegen.errors import SitegenError, did_you_mean
from sitegen.interpreter import tuned
from sitegen.manifest.nodes import Node
from sitegen.progress import Progress
from sitegen.project.nodes.configs import DEFAULTS
from sitegen.runner import failures
from sitegen.runner.compiler import Compiler
from sitegen.secrecy import mask_secrets
from sitegen.warehouse.connection import Access, Reply
from sitegen.warehouse.database import Database


class OperationFailed(SitegenError):
    """The project was sound, but the macro or the query failed."""

    exit_code = 1


def _loose_node(workspace: Workspace, name: str, package: str, code: str = "") -> Node:
    warehouse = workspace.project.warehouse
    return Node(
        unique_id=f"operation.{package}.{name}",
        resource_type="operation",
        name=name,
        package_name=package,
        original_file_path=name,
        database=warehouse.database,
        schema=warehouse.schema,
        alias=name,
        config=DEFAULTS["operation"],
        raw_code=code,
        line=1,
    )


def _failed(error: SitegenError, workspace: Workspace) -> OperationFailed:
    return OperationFailed(
        mask_secrets(error.cause, workspace.secrets), error.path, error.line, error.hint, error.excerpt
    )


@tuned()
def run_operation(
    macro: str,
    args: Mapping[str, Any] | None = None,
    options: Options = Options(),
    progress: Progress | None = None,
) -> Any:
    """Call a macro, named `name` or `package.name`, and give what it returns."""
    workspace = Workspace.open(options, "run-operation", progress)
    packages = workspace.invocation.macros.packages
    package, _, name = macro.rpartition(".")
    found = next(
        (macros[name] for owner, macros in packages.items() if name in macros and package in ("", owner)),
        None,
    )
    if found is None:
        hint = did_you_mean(name, (known for macros in packages.values() for known in macros))
        raise OperationFailed(f"There is no macro called '{macro}'.", hint=hint)
    with workspace.connect(Access.WRITE, []) as runtime, runtime.database.session(found.unique_id) as session:
        context = Compiler(runtime).context(_loose_node(workspace, name, found.package_name), session)
        try:
            returned = context.bind(found)(**(args or {}))
            session.commit()
        except SitegenError as error:
            raise _failed(error, workspace) from None
        return returned


@dataclass(frozen=True)
class Preview:
    name: str
    sql: str
    reply: Reply


@tuned()
def show(
    options: Options = Options(),
    inline: str | None = None,
    limit: int | None = 5,
    progress: Progress | None = None,
) -> list[Preview]:
    """The first rows of the selected nodes' queries, or of `inline`. With `limit` 0, only the SQL."""
    if not (inline or options.select or options.selector):
        raise SitegenError("Say what to show, with --select or --inline.")
    workspace = Workspace.open(options, "show", progress)
    if inline:
        nodes = [_loose_node(workspace, "inline", workspace.manifest.project_name, inline)]
    else:
        nodes = workspace.select("model", "snapshot", "seed", "analysis") or workspace.select("test")
    previews = []
    with workspace.connect(Access.WRITE, nodes) as runtime, runtime.database.session("show") as session:
        for node in nodes:
            sql = f"select * from {node.relation_name}"
            try:
                if node.resource_type != "seed" and node.language == "sql":
                    sql = Compiler(runtime).render(node, session).sql
                query = sql if limit is None else f"select * from (\n{sql}\n) as shown limit {limit}"
                previews.append(
                    Preview(node.display_name, sql, Reply() if limit == 0 else session.execute(query))
                )
            except SitegenError as error:
                raise _failed(failures.explain(error, node, sql, runtime, session), workspace) from None
    return previews


def debug(options: Options = Options()) -> tuple[dict[str, str], SitegenError | None]:
    """What sitegen would use, and the first problem that it meets on the way to a query."""
    found: dict[str, str] = {}
    try:
        project = open_project(options)
        found["project"] = f"{project.own.name} in {project.root}"
        found["packages"] = ", ".join(package.name for package in project.packages[1:]) or "none"
        found["profile"] = (
            f"{project.profile.name} from {project.profile.file or 'no file (the project names none)'}"
        )
        found |= {
            key: str(value) for key, value in project.target.items() if value and isinstance(value, str | int)
        }
        del found["name"], found["profile_name"]
        with (
            Database(project.warehouse, Access.READ, lambda *_: None) as database,
            database.session() as session,
        ):
            session.execute("select 1")
        found["connection"] = "works"
    except SitegenError as error:
        return found, error
    return found, None
