"""Where a project's output goes."""

from pathlib import Path

from sitegen.api.options import Options
from sitegen.errors import SitegenError
from sitegen.files import read_text
from sitegen.project.settings.locate import PROJECT_FILE, find_project_root
from sitegen.yamlfile import parse_mapping


def project_folder(root: Path, key: str, default: str, options: Options) -> Path:
    """A setting such as `target-path`, found without a profile."""
    value = str(parse_mapping(read_text(root / PROJECT_FILE, PROJECT_FILE), PROJECT_FILE).get(key) or default)
    if "{" in value:
        from sitegen.templating.settings import SettingsRenderer

        try:
            value = str(SettingsRenderer(options.vars).render(value))
        except SitegenError as error:
            raise error.at(PROJECT_FILE) from None
    return root / value


def target_folder(root: Path, options: Options) -> Path:
    return (
        root / options.target_path
        if options.target_path
        else project_folder(root, "target-path", "target", options)
    )


def site_folder(options: Options, output: Path | None = None) -> Path:
    """Outside a project it is under the working folder, where `--from-artifacts` writes it."""
    if output:
        return output
    try:
        root = find_project_root(options.project_dir)
    except SitegenError:
        if options.project_dir:
            raise
        return Path(options.target_path or "target", "site").resolve()
    return target_folder(root, options) / "site"
