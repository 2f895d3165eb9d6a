"""A DuckDB target in profiles.yml."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any

from sitegen.errors import SitegenError

MEMORY = ":memory:"
UNSUPPORTED = ("plugins", "filesystems", "remote", "flights", "extension_repositories")
_MAPPINGS = ("settings", "config_options")
_LISTS: Mapping[str, Any] = {"attach": dict, "secrets": dict, "extensions": (str, dict), "module_paths": str}
_SCHEME = re.compile(r"[a-z][a-z0-9_]+:", re.I)
_FILE_TYPES = ("duckdb", "sqlite")
_CREDENTIAL = re.compile(r"(?:token|password)=[^&\s]+|:[^:@/\s]+(?=@)")
_QUOTED = re.compile(r"""(['"])(.*)\1""", re.S)
_PRIVATE_SETTING = re.compile("token|secret|password|key", re.I)


def is_remote(path: str) -> bool:
    return bool(_SCHEME.match(path))


def is_in_memory(path: str) -> bool:
    return not path or path.startswith(MEMORY)


def literal(value: Any) -> str:
    if isinstance(value, Mapping):
        return "map {" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, bool | int | float):
        return str(value).lower()
    return "'" + str(value).replace("'", "''") + "'"


def _check(fields: Mapping[str, Any]) -> None:
    for key in filter(fields.get, _MAPPINGS):
        if not isinstance(fields[key], dict):
            raise SitegenError(f"`{key}` must hold `key: value` pairs.")
    for key in filter(fields.get, _LISTS):
        if not isinstance(fields[key], list) or not all(
            isinstance(each, _LISTS[key]) for each in fields[key]
        ):
            items = "mappings" if _LISTS[key] is dict else "names"
            raise SitegenError(f"`{key}` must be a list of {items}.", hint="Start each item with '- '.")
    for key, needed in (("attach", "path"), ("extensions", "name")):
        if any(isinstance(each, dict) and needed not in each for each in fields.get(key) or ()):
            raise SitegenError(f"Each entry under `{key}` needs a `{needed}`.")
    if not all(isinstance(each.get("options") or {}, dict) for each in fields.get("attach") or ()):
        raise SitegenError("The `options` of an entry under `attach` must hold `key: value` pairs.")


class DuckDBProfile:
    def __init__(self, fields: Mapping[str, Any], base_dir: Path) -> None:
        _check(fields)
        self.fields = fields
        self.base_dir = base_dir
        self.path = self.locate(str(fields.get("path") or MEMORY))
        self.attachments: list[Mapping[str, Any]] = fields.get("attach") or []
        self.settings = dict(fields.get("settings") or {})
        self.config = {str(key): value for key, value in (fields.get("config_options") or {}).items()}
        if token := fields.get("motherduck_token") or self.settings.pop("motherduck_token", None):
            self.config["motherduck_token"] = token

    def check_supported(self) -> None:
        for key in filter(self.fields.get, UNSUPPORTED):
            hint = "`sitegen docs generate --offline` makes the catalog without opening the database."
            raise SitegenError(f"The DuckDB profile setting `{key}` is not supported.", hint=hint)

    def check_database(self, name: str) -> None:
        attached = [each.get("alias") or PurePath(str(each["path"])).stem for each in self.attachments]
        if not is_remote(self.path) and name.lower() not in (
            str(n).lower() for n in (self.catalog, *attached)
        ):
            cause = f"`database` is '{name}', but DuckDB calls the database at this `path` '{self.catalog}'."
            raise SitegenError(cause, hint="Remove `database`, or make the two agree.")

    def locate(self, path: str) -> str:
        return path if path == MEMORY or is_remote(path) else str(self.base_dir / Path(path).expanduser())

    def portable_name(self, path: str) -> str:
        """The same for a project that has been moved with its files, and after a token has been changed."""
        if is_in_memory(path) or is_remote(path):
            return _CREDENTIAL.sub("", path)
        place, home = Path(self.locate(path)).resolve(), self.base_dir.resolve()
        return (place.relative_to(home) if place.is_relative_to(home) else place).as_posix()

    @property
    def catalog(self) -> str:
        """The name that DuckDB gives the main database."""
        if self.path == MEMORY:
            return "memory"
        name = PurePath(_SCHEME.sub("", self.path, 1).partition("?")[0]).name
        return name.lstrip(".").partition(".")[0] or "my_db"

    @property
    def is_local(self) -> bool:
        return not is_remote(self.path) and all(map(_is_local_file, self.attachments))

    @property
    def is_file(self) -> bool:
        return self.path != MEMORY and not is_remote(self.path)

    def database_files(self) -> dict[Path, bool]:
        """The main file and the attached ones, each with whether it is opened for writing."""
        files = {Path(self.path): True} if self.is_file else {}
        for attachment in filter(_is_local_file, self.attachments):
            if (path := self.locate(str(attachment["path"]))) != MEMORY:
                files[Path(path)] = files.get(Path(path)) or not attachment.get("read_only")
        return files

    def credentials(self) -> list[str]:
        sections = [self.settings, self.config, *(self.fields.get("secrets") or [])]
        sections += (_attach_options(each) | {"secret": None} for each in self.attachments)  # only a name
        values = [v for section in sections for k, v in section.items() if _PRIVATE_SETTING.search(str(k))]
        paths = " ".join([self.path, *(str(each.get("path")) for each in self.attachments)])
        values += re.findall(r"(?:token|password)=([^&\s]+)", paths) + re.findall(r"://\w+:([^@\s]+)@", paths)
        return [value for value in values if isinstance(value, str) and value]

    def database_statements(self, read_only: bool, stand_in: Callable[[str], str] | None) -> Iterator[str]:
        """What to run once, after opening the database. In a trial, `stand_in` gives each file's copy."""
        for entry in self.fields.get("extensions") or []:
            name, repository = (entry, None) if isinstance(entry, str) else (entry["name"], entry.get("repo"))
            if repository and not repository.isidentifier():
                repository = literal(repository)
            yield f"install {literal(name)}" + (f" from {repository}" if repository else "")
            yield f"load {literal(name)}"
        secrets = list(self.fields.get("secrets") or [])
        if self.fields.get("use_credential_provider") == "aws":
            secrets.append({"type": "s3", "provider": "credential_chain"})
        for number, secret in enumerate(secrets, 1):
            unstored = {"persistent": False} if read_only or stand_in else {}
            yield _create_secret({"name": f"sitegen_secret_{number}", **secret, **unstored})
        for attachment in self.attachments:
            yield self._attach(attachment, read_only, stand_in or str)

    def session_statements(self, left_out: Collection[str]) -> Iterator[str]:
        if self.base_dir != Path.cwd():
            yield f"set file_search_path = {literal(self.base_dir)}"
        for name, value in self.settings.items():
            if str(name).lower() not in left_out and value is not None:
                yield f"set {name} = {literal(value)}"

    def _attach(self, attachment: Mapping[str, Any], read_only: bool, stand_in: Callable[[str], str]) -> str:
        options = {key: attachment[key] for key in ("type", "secret", "read_only") if attachment.get(key)}
        options |= _attach_options(attachment)
        path = str(attachment["path"])
        if _is_local_file(attachment):
            path = stand_in(self.locate(path))
            if read_only and not Path(path).exists():
                path = MEMORY
        # A file that the profile marks read-only has no copy, so `options` may not open it for writing.
        if (read_only or attachment.get("read_only")) and path != MEMORY:
            options["read_only"] = True
        elif read_only:  # it would take on the main database's mode, which one in memory cannot have
            options = {"read_write": True}
        alias = attachment.get("alias") or (path == MEMORY and PurePath(attachment["path"]).stem)
        sql = f"attach if not exists {literal(path)}" + (f" as {alias}" if alias else "")
        return f"{sql} ({_options(options)})" if options else sql


def _attach_options(attachment: Mapping[str, Any]) -> dict[str, Any]:
    given = attachment.get("options") or {}
    return {str(key).lower(): _unquoted(value) for key, value in given.items() if value is not None}


def _is_local_file(attachment: Mapping[str, Any]) -> bool:
    kind = attachment.get("type") or _attach_options(attachment).get("type") or "duckdb"
    return str(kind).lower() in _FILE_TYPES and not is_remote(str(attachment.get("path")))


def _options(options: Mapping[str, Any]) -> str:
    bare = ("type", "provider")
    given = ((key, value) for key, value in options.items() if value is not None)
    return ", ".join(f"{key} {value if key in bare else literal(value)}" for key, value in given)


def _unquoted(value: Any) -> Any:
    """An attach option may come with its SQL quotes already on."""
    quoted = isinstance(value, str) and _QUOTED.fullmatch(value.strip())
    return quoted[2].replace(quoted[1] * 2, quoted[1]) if quoted else value


def _create_secret(secret: dict[str, Any]) -> str:
    name, lifetime = secret.pop("name"), "persistent " * bool(secret.pop("persistent", False))
    return f"create or replace {lifetime}secret {name} ({_options(secret)})"
