"""The optional `sitegen.yml`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from sitegen.errors import SitegenError, did_you_mean
from sitegen.files import read_text
from sitegen.manifest.history.records import DEFAULT_DAYS
from sitegen.site.colors import color_rules
from sitegen.site.language.catalogs import FOLDER, catalog_files, load_language
from sitegen.site.language.messages import Language
from sitegen.site.web_address import parse_address
from sitegen.yamlfile import line_of, parse_mapping

_PACKAGE = Path(__file__).parent.parent
# Inside the package in a wheel, and beside it in a checkout.
DEFAULT_THEME = (_PACKAGE if (_PACKAGE / "themes").is_dir() else _PACKAGE.parent) / "themes" / "default"

FILE = "sitegen.yml"
KEYS = (
    "title",
    "language",
    "logo",
    "logo_dark",
    "colors",
    "repository_url",
    "extra_css",
    "theme",
    "history_days",
    "warehouse",
    "site_url",
    "pii_markers",
)
_LAYERS = ("source", "seed", "snapshot", "staging", "intermediate", "mart", "model", "exposure", "metric")
COLORS = ("accent", "pass", "warn", "fail", *(f"layer-{layer}" for layer in _LAYERS))
_HEX = re.compile(r"#(?:[0-9a-fA-F]{3}){1,2}")
_MOST_DAYS = 36_500
IMAGES = (".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico")


@dataclass(frozen=True, kw_only=True)
class Settings:
    title: str = ""
    language_code: str = "en"
    logo: Path | None = None
    logo_dark: Path | None = None
    colors_css: str = ""
    file_url: str = ""  # of a project file in its repository, with `{path}` for the file
    extra_css: tuple[Path, ...] = ()
    theme: Path | None = None
    history_days: int = DEFAULT_DAYS
    site_url: str = ""  # where the site is published, with a final slash; empty if that is not known
    pii_markers: tuple[str, ...] = ()  # besides the default ones
    asset_paths: tuple[str, ...] = ()  # folders whose files a description may link to

    @cached_property
    def language(self) -> Language:
        """Read on first use, since only the commands that write for readers need it."""
        return load_language(self.language_code, _catalogs(self.theme)[self.language_code])

    def all_languages(self) -> list[Language]:
        return [load_language(code, files) for code, files in _catalogs(self.theme).items()]


def _catalogs(theme: Path | None) -> dict[str, list[Path]]:
    return catalog_files([DEFAULT_THEME, *filter(None, [theme])])


def read_settings(project_root: Path | None, asset_paths: Iterable[str] = ()) -> Settings:
    """Read `sitegen.yml`, if there is one. `asset_paths` is the `asset-paths` list of `dbt_project.yml`."""
    settings = _read(project_root) if project_root and (project_root / FILE).is_file() else Settings()
    return replace(settings, asset_paths=tuple(asset_paths))


def with_address(settings: Settings, published_at: str | None) -> Settings:
    """Without `site_url`, a site that continues the history at an address is taken to replace that site."""
    address = parse_address(published_at or "")
    return replace(settings, site_url=address.public) if address and not settings.site_url else settings


def _read(project_root: Path) -> Settings:
    text = read_text(project_root / FILE, FILE)
    try:
        return _Reader(parse_mapping(text, FILE), project_root).settings()
    except SitegenError as error:
        raise error.at(FILE, text=text) from None


class _Reader:
    def __init__(self, values: dict[str, object], root: Path) -> None:
        self._values, self._root = values, root.resolve()

    def settings(self) -> Settings:
        _refuse_unknown(self._values, KEYS, "setting")
        theme, sheets = self._theme(), self._values.get("extra_css") or []
        return Settings(
            title=self._text("title"),
            language_code=self._language(theme),
            logo=self._image("logo"),
            logo_dark=self._image("logo_dark"),
            colors_css=self._colors(),
            file_url=self._file_url(),
            extra_css=tuple(
                self._file("extra_css", str(sheet), (".css",))
                for sheet in (sheets if isinstance(sheets, list) else [sheets])
            ),
            theme=theme,
            history_days=self._days("history_days", DEFAULT_DAYS),
            pii_markers=self._names("pii_markers"),
            site_url=self._site_url(),
        )

    def _language(self, theme: Path | None) -> str:
        """`ko-KR` gives `ko`, unless there is a catalog for just that."""
        name = "no" if self._values.get("language") is False else self._text("language")  # Norwegian, in YAML
        if not name:
            return "en"
        known = {code.lower(): code for code in _catalogs(theme)}
        wanted = name.lower().replace("-", "_")
        if code := known.get(wanted) or known.get(wanted.partition("_")[0]):
            return code
        codes = ", ".join(sorted(known.values()))
        hint = f"The languages are {codes}. To add one, put its .po file in your theme's {FOLDER}/ folder."
        raise self._error("language", f"There is no translation for the language '{name}'.", hint)

    def _site_url(self) -> str:
        url = self._text("site_url")
        address = parse_address(url)
        if url and (address is None or address.is_private):
            cause = "`site_url` must be a web address without credentials or a query."
            raise self._error("site_url", cause, "For example: https://acme.github.io/analytics/")
        return address.public if address else ""

    def _names(self, key: str) -> tuple[str, ...]:
        value = self._values.get(key)
        names = value if isinstance(value, list) else [] if value is None else [value]
        if not all(isinstance(name, str) and any(map(str.isalnum, name)) for name in names):
            raise self._error(
                key, f"`{key}` must be a list of names.", f"For example: {key}: [gdpr, restricted]"
            )
        return tuple(part.strip() for name in names for part in re.split("[,、，]", str(name)))

    def _days(self, key: str, default: int) -> int:
        text = self._text(key) or str(default)
        if not (text.isdecimal() and 0 < int(text) <= _MOST_DAYS):
            cause = f"`{key}` must be a whole number of days, from 1 to {_MOST_DAYS:,}."
            raise self._error(key, cause, f"For example: {key}: {default}")
        return int(text)

    def _error(self, key: str, cause: str, hint: str | None = None) -> SitegenError:
        return SitegenError(cause, line=line_of(self._values, key), hint=hint)

    def _text(self, key: str) -> str:
        value = self._values.get(key)
        if isinstance(value, dict | list):
            raise self._error(key, f"`{key}` must be one piece of text.")
        return "" if value is None else str(value).strip()

    def _inside(self, key: str, name: str) -> Path:
        path = (self._root / name.replace("\\", "/")).resolve()
        if "://" in name or not path.is_relative_to(self._root):
            hint = "The site loads nothing from elsewhere, so copy it into the project."
            raise self._error(key, f"`{key}` must be inside the project: {name}", hint)
        return path

    def _file(self, key: str, name: str, suffixes: tuple[str, ...]) -> Path:
        path = self._inside(key, name)
        if not path.is_file():
            raise self._error(key, f"There is no file {name}.", f"The path is relative to {FILE}.")
        if path.suffix.lower() not in suffixes:
            raise self._error(key, f"`{key}` must be a file of type {', '.join(suffixes)}.")
        return path

    def _image(self, key: str) -> Path | None:
        name = self._text(key)
        return self._file(key, name, IMAGES) if name else None

    def _theme(self) -> Path | None:
        if not (name := self._text("theme")):
            return None
        path = self._inside("theme", name)
        if not any((path / part).is_dir() for part in ("templates", "static", FOLDER)):
            raise self._error("theme", f"The theme {name} has no templates/, static/ or {FOLDER}/ folder.")
        return path

    def _colors(self) -> str:
        colors = self._values.get("colors") or {}
        if not isinstance(colors, dict):
            raise self._error(
                "colors", "`colors` must be `name: color` pairs.", 'For example: accent: "#0b7a75"'
            )
        _refuse_unknown(colors, COLORS, "color")
        rules = [
            f"  {variable}: {color};\n"
            for name, value in colors.items()
            for variable, color in color_rules(name, _hex_colors(value, line_of(colors, name))).items()
        ]
        return f":root {{\n{''.join(rules)}}}\n" if rules else ""

    def _file_url(self) -> str:
        url = self._text("repository_url").rstrip("/").removesuffix(".git")
        if not url:
            return ""
        if not re.match(r"https?://[^/@\s]+(/|$)", url):
            hint = "For example: https://github.com/acme/analytics"
            raise self._error("repository_url", "This must be a web address without credentials.", hint)
        if "{path}" in url:
            return url
        if re.search(r"/(blob|tree|src)/", url):
            return url.replace("/tree/", "/blob/", 1) + "/{path}"
        top = next(
            (folder for folder in (self._root, *self._root.parents) if (folder / ".git").exists()), self._root
        )
        view = "src" if "//bitbucket.org/" in url else "blob"
        return "/".join([url, view, "HEAD", *self._root.relative_to(top).parts, "{path}"])


def _refuse_unknown(values: dict[str, object], known: tuple[str, ...], kind: str) -> None:
    for key in values:
        if key not in known:
            hint = did_you_mean(str(key), known) or f"The {kind}s are {', '.join(known)}."
            raise SitegenError(f"There is no {kind} '{key}'.", line=line_of(values, key), hint=hint)


def _hex_colors(value: object, line: int) -> list[str]:
    """Return one color, or a light and a dark one."""
    pair: list[object] = [value.get("light"), value.get("dark")] if isinstance(value, dict) else [value]
    if not all(isinstance(color, str) and _HEX.fullmatch(color) for color in pair):
        hint = 'Write "#0b7a75", in quotes since # starts a comment, or {light: "#0b7a75", dark: "#5fd4c9"}.'
        raise SitegenError("This is not a color.", line=line, hint=hint)
    return list(map(str, pair))
