"""The GitHub Actions workflows that publish the catalog and review pull requests."""

import json
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from sitegen.errors import SitegenError
from sitegen.git import Git, without_credentials
from sitegen.project.scaffold.file_templates import TEMPLATES, filled
from sitegen.version import VERSION

SOURCE_VARIABLE = "SITEGEN_SOURCE"
_EXTRAS = ("bigquery", "postgres", "snowflake", "trino")
_SCP_STYLE = re.compile(r"[\w.-]+@([\w.-]+):(?!//)(.+)")


class Workflows(NamedTuple):
    files: dict[Path, str]
    source: str | None  # where they install sitegen from; None leaves it to a repository variable


def workflow_files(project: Path, install_from: str | None, runs_dbt: bool) -> Workflows:
    git = Git(next(folder for folder in (project, *project.parents) if folder.is_dir()))
    top = git.top_folder() or project
    source = _checked(install_from, top) if install_from else _own_source(top)
    folder = project.relative_to(top)
    values = {
        "source": _scalar(source) if source else f"${{{{ vars.{SOURCE_VARIABLE} }}}}",
        "requirement": _requirement(source),
        "extras": "|".join(_EXTRAS),
        "all_extras": ",".join(_EXTRAS),
        "branch": _scalar(re.sub(r"[+!]", r"\\\g<0>", _default_branch(git))),
        "project": _scalar(folder.as_posix()),
        "profiles": _scalar(f"./{(folder / 'profiles.yml').as_posix()}"),
    }
    steps = {"install": "install", "generate": "generate-with-dbt" if runs_dbt else "generate"}
    for blank, name in steps.items():
        values[blank] = filled(TEMPLATES / f"github/{name}.steps", values).rstrip("\n")
    templates = sorted(TEMPLATES.glob("github/*.yml"))
    return Workflows(
        {top / ".github/workflows" / path.name: filled(path, values) for path in templates}, source
    )


def _scalar(text: str) -> str:
    if "${{" in text:
        raise SitegenError(f"'{text}' cannot go in a workflow: GitHub would take it for an expression.")
    return json.dumps(text, ensure_ascii=False)


def _requirement(source: str | None) -> str:
    """Return pip's requirement. It always names a source, since `sitegen` on PyPI may be someone else's."""
    extras = "${extras:+[$extras]}"
    if source is None:
        return f"sitegen{extras} @ ${{SOURCE:?Set the repository variable {SOURCE_VARIABLE}}}"
    return f"sitegen{extras} @ $SOURCE" if "://" in source else f"${{SOURCE}}{extras}"


def _default_branch(git: Git) -> str:
    if remote_head := git.attempt("symbolic-ref", "--short", "refs/remotes/origin/HEAD"):
        return remote_head.removeprefix("origin/")
    usual = (name for name in ("main", "master") if git.commit_of(f"refs/heads/{name}"))
    return next(usual, None) or git.attempt("symbolic-ref", "--short", "HEAD") or "main"


def _checked(source: str, top: Path) -> str:
    if "://" in source or _SCP_STYLE.fullmatch(source):
        return _pip_address(source)
    if not (Path(source).exists() and (inside := _inside(Path(source), top))):
        hint = (
            f"Give a git address (https://example.com/sitegen.git@v{VERSION}), or a path in this repository."
        )
        raise SitegenError(f"A workflow could not install from '{source}'.", hint=hint)
    return inside


def _own_source(top: Path) -> str | None:
    """Return where this copy was installed from (PEP 610), if a CI machine could reach it too."""
    try:
        origin = json.loads(metadata.distribution("sitegen").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    url, commit = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id")
    if url.startswith("file:"):
        path = Path(url2pathname(urlsplit(url).path))
        if not commit and (inside := _inside(path, top)):
            return inside
        if not (path / ".git").exists():
            return None
        url = Git(path).attempt("config", "--get", "remote.origin.url") or ""
        commit = commit or Git(path).commit_of("HEAD")
    if not (re.match(r"(https?|ssh)://", url) or _SCP_STYLE.fullmatch(url)):
        return None
    return _pip_address(url) + (f"@{commit}" if commit else "")


def _inside(path: Path, top: Path) -> str | None:
    path = path.resolve()
    return f"./{path.relative_to(top).as_posix()}" if path.is_relative_to(top) else None


def _pip_address(url: str) -> str:
    """Convert to a URL that pip accepts, without credentials, since the workflow is committed."""
    if found := _SCP_STYLE.fullmatch(url):
        url = f"https://{found[1]}/{found[2]}"
    url = url if "ssh://" in url else without_credentials(url)
    return url if url.startswith("git+") or url.endswith((".whl", ".tar.gz", ".zip")) else f"git+{url}"
