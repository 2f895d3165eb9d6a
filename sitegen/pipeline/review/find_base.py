"""Finding the earlier state that `--base` names."""

from dataclasses import dataclass
from pathlib import Path

from sitegen.catalog.diff.baseline import BASELINE_FILE, Baseline, decode_baseline
from sitegen.errors import SitegenError, did_you_mean
from sitegen.git import Git
from sitegen.pipeline.options import Options
from sitegen.project.settings.locate import find_project_root
from sitegen.site.output import LEDGER

_KINDS_OF_BASE = "BASE is a git ref, a folder with dbt's manifest.json, or a generated site."


@dataclass(frozen=True)
class Base:
    """Exactly one of the last three is set."""

    label: str
    stored: Baseline | None = None
    artifacts: Path | None = None
    commit: str | None = None


def find_base(base: str, options: Options) -> Base:
    """A folder is named in reports only by its last part, since the rest is this machine's."""
    folder = Path(base)
    if (stored := folder / BASELINE_FILE).is_file():
        return Base(folder.resolve().name, stored=decode_baseline(stored.read_bytes(), str(stored)))
    if (folder / "manifest.json").is_file():
        return Base(folder.resolve().name, artifacts=folder)
    git = Git(find_project_root(options.project_dir) if options.project_dir else Path.cwd())
    commit = git.commit_of(base.removesuffix("..."))
    if commit and base.endswith("..."):
        commit = git.attempt("merge-base", "HEAD", commit)
    if commit is None:
        raise _no_such_base(base, git)
    if git.attempt("cat-file", "-e", f"{commit}:{LEDGER}") is None:
        return Base(base, commit=commit)
    content = git.attempt("cat-file", "blob", f"{commit}:{BASELINE_FILE}") or ""
    return Base(
        base, stored=decode_baseline(content.encode(errors="surrogateescape"), f"{base}:{BASELINE_FILE}")
    )


def _no_such_base(base: str, git: Git) -> SitegenError:
    if Path(base).exists():
        inner = [Path(base, "target"), Path(base).parent]
        near = next((folder for folder in inner if (folder / "manifest.json").is_file()), None)
        cause = f"This is no folder with a manifest.json or a site's {BASELINE_FILE}."
        return SitegenError(cause, base, hint=f"Did you mean '{near}'?" if near else _KINDS_OF_BASE)
    if git.top_folder() is None:
        return SitegenError(
            f"The base '{base}' is no folder, and this is not a git repository.", hint=_KINDS_OF_BASE
        )
    refs = (git.attempt("for-each-ref", "--format=%(refname:short)") or "").split()
    hint = f"Did you mean 'origin/{base}'?" if f"origin/{base}" in refs else did_you_mean(base, refs)
    if git.attempt("rev-parse", "--is-shallow-repository") == "true":
        hint = hint or "This clone is shallow. Fetch the base first (in GitHub Actions: `fetch-depth: 0`)."
    return SitegenError(f"The base '{base}' was not found.", hint=hint or _KINDS_OF_BASE)
