"""The files that a site takes from its theme."""

from pathlib import Path

from sitegen.site.settings import Settings

_PACKAGE = Path(__file__).parent.parent
# Inside the package in a wheel, and beside it in a checkout.
DEFAULT_THEME = (_PACKAGE if (_PACKAGE / "themes").is_dir() else _PACKAGE.parent) / "themes" / "default"


def theme_files(settings: Settings, part: str) -> dict[str, Path]:
    """Return the files under `templates` or `static`, by name.

    A project's theme overrides them one by one.
    """
    found = _files_under(DEFAULT_THEME / part)
    if settings.theme:
        inside = _files_under(settings.theme / part).items()
        found |= {name: path for name, path in inside if path.resolve().is_relative_to(settings.theme)}
    return found


def logo_url(settings: Settings) -> str:
    return f"static/logo{settings.logo.suffix.lower()}" if settings.logo else ""


def custom_styles(settings: Settings) -> dict[str, bytes]:
    sheets = {"static/css/colors.css": settings.colors_css.encode()} if settings.colors_css else {}
    for number, path in enumerate(settings.extra_css, 1):
        sheets[f"static/css/extra-{number}.css"] = path.read_bytes()
    return sheets


def static_files(settings: Settings) -> dict[str, bytes]:
    files = {f"static/{name}": path.read_bytes() for name, path in theme_files(settings, "static").items()}
    if settings.logo:
        files[logo_url(settings)] = settings.logo.read_bytes()
    return files | custom_styles(settings) | {".nojekyll": b""}


def _files_under(folder: Path) -> dict[str, Path]:
    names = {
        path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()
    }
    return {name: path for name, path in names.items() if "/." not in f"/{name}"}
