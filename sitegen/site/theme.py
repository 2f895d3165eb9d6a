"""The files that a site takes from its theme."""

from pathlib import Path
from typing import NamedTuple

from sitegen.site.extra_css import ExtraStyles
from sitegen.site.settings import DEFAULT_THEME, Settings


def theme_files(settings: Settings, part: str) -> dict[str, Path]:
    """Return the files under `templates` or `static`, by name.

    A project's theme overrides them one by one.
    """
    found = _files_under(DEFAULT_THEME / part)
    if settings.theme:
        inside = _files_under(settings.theme / part).items()
        found |= {name: path for name, path in inside if path.resolve().is_relative_to(settings.theme)}
    return found


class Look(NamedTuple):
    """What the theme and the settings give a site. All but `files` and `warnings` are addresses in it."""

    files: dict[str, bytes]
    styles: tuple[str, ...]
    logo: str
    logo_dark: str
    warnings: list[str]


def read_look(settings: Settings, project_root: Path | None) -> Look:
    files = {f"static/{name}": path.read_bytes() for name, path in theme_files(settings, "static").items()}
    files[".nojekyll"] = b""

    def add_logo(name: str, path: Path | None) -> str:
        if path is None:
            return ""
        files[url := f"static/{name}{path.suffix.lower()}"] = path.read_bytes()
        return url

    logo, logo_dark = add_logo("logo", settings.logo), add_logo("logo-dark", settings.logo_dark)
    colors = {"static/css/colors.css": settings.colors_css.encode()} if settings.colors_css else {}
    extra = ExtraStyles(settings.extra_css, project_root or Path(), files)
    return Look(files | colors | extra.files, (*colors, *extra.urls), logo, logo_dark, extra.warnings)


def _files_under(folder: Path) -> dict[str, Path]:
    names = {
        path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()
    }
    return {name: path for name, path in names.items() if "/." not in f"/{name}"}
