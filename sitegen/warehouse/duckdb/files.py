"""Files that stand in for tables: sources with an `external_location`, and external models."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath
from string import Template
from typing import Any

from sitegen.errors import SitegenError
from sitegen.manifest.config import as_list
from sitegen.manifest.nodes import Node
from sitegen.sqltext import code_tokens
from sitegen.warehouse.duckdb.paths import canonical, reaches, unquoted
from sitegen.warehouse.duckdb.profile import is_remote, literal
from sitegen.warehouse.duckdb.trial.folder import DuckDBTrial
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.session import Session

FORMATS = ("parquet", "csv", "json")


def source_location(source: Node) -> str | None:
    settings = source.meta | source.config
    if "plugin" in settings:
        raise SitegenError("Sources loaded by a DuckDB `plugin` are not supported.")
    if not (pattern := str(settings.get("external_location") or "")):
        return None
    names = {"name": source.name, "identifier": source.alias, "schema": source.schema}
    fields = {key: str(value) for key, value in (names | {"database": source.database} | settings).items()}
    try:
        match settings.get("formatter", "newstyle"):
            case "oldstyle":
                location = pattern % fields
            case "template":
                location = Template(pattern).substitute(fields)
            case _:
                location = pattern.format_map(fields) if "._" not in pattern else pattern
    except (KeyError, ValueError, IndexError, AttributeError) as error:
        hint = "Double any braces that are not placeholders, or set `formatter: oldstyle`."
        raise SitegenError(f"`external_location` cannot be filled in: {error}.", hint=hint) from None
    return str(location) if "(" in location or location.startswith("'") else literal(location)


@dataclass(frozen=True)
class ExternalFile:
    """Where and how an external model is written, and how it is read back."""

    location: str
    format: str
    options: Mapping[str, Any]
    read_options: Mapping[str, Any]
    base_dir: Path
    trial: DuckDBTrial | None = None

    @classmethod
    def of(cls, config: Mapping[str, Any], location: str | None, stem: str, base_dir: Path) -> "ExternalFile":
        """`stem` is the default location, without a suffix."""
        options = {key.lower(): value for key, value in (config.get("options") or {}).items()}
        if config.get("delimiter"):
            options.setdefault("delimiter", config["delimiter"])
        suffixes = [suffix[1:] for suffix in PurePath((location or "").lower()).suffixes]
        implied = [suffix for suffix in suffixes if suffix in FORMATS]
        fallback = "csv" if "delimiter" in options else "parquet"
        chosen = config.get("format") or options.get("format") or (implied[-1] if implied else fallback)
        kind = str(chosen).lower()
        if kind not in FORMATS:
            raise SitegenError(f"`format` must be one of {', '.join(FORMATS)}, not '{kind}'.")
        default = stem if "partition_by" in options else f"{stem}.{kind}"
        read_options = config.get(f"{kind}_read_options") or {}
        location = location or default
        if base_dir != Path.cwd() and not is_remote(location):
            location = str(base_dir / location)
        return cls(location, kind, options | {"format": kind}, read_options, base_dir)

    @property
    def partitions(self) -> list[str]:
        return [
            name.strip(" ()")
            for part in as_list(self.options.get("partition_by"))
            for name in part.split(",")
        ]

    @property
    def is_folder(self) -> bool:
        return bool(self.partitions or self.options.get("per_thread_output"))

    def is_read_by(self, source_sql: str) -> bool:
        """Whether a path or glob in a source's `external_location` reaches what is written here."""
        if self.options.get("append"):
            return False
        written = canonical(self.location)
        texts = filter(None, map(unquoted, code_tokens(source_sql, "duckdb")))
        patterns = {canonical(text, folder) for text in texts for folder in (Path.cwd(), self.base_dir)}
        return any(reaches(pattern, written, self.is_folder) for pattern in patterns)

    def write(self, session: Session, rows: Relation) -> tuple[int, str]:
        count: int = session.rows(f"select count(*) from {rows}")[0][0]
        # Only the model's own view reads this location, so a local file can stand in for a remote one.
        if self.trial and is_remote(self.location) and not self.options.get("append"):
            self.trial.for_writing(self.location)
        session.execute(self._copy_sql(rows.render()))
        # Only a lone Parquet file keeps its columns when it has no rows.
        if count or (self.format == "parquet" and not self.is_folder):
            return count, self.read_sql()
        nulls = (f"cast(null as {c.dtype}) as {c.quoted}" for c in session.warehouse.columns(session, rows))
        return count, f"select {', '.join(nulls)} limit 0"

    def _copy_sql(self, source: str) -> str:
        options = {key: literal(value) for key, value in self.options.items()}
        if self.partitions:
            options["partition_by"] = f"({', '.join(self.partitions)})"
        listed = ", ".join(f"{key} {value}" for key, value in options.items())
        return f"copy {source} to {literal(self.location)} ({listed})"

    def read_sql(self) -> str:
        path = self.location
        if self.is_folder:
            path += "/*" * len(self.partitions) + f"/*.{self.format}*"
        echoed = {"csv": ("delimiter", "header", "nullstr", "compression"), "json": ("compression",)}
        options = {key: self.options[key] for key in echoed.get(self.format, ()) if key in self.options}
        if "delimiter" in options:
            options["delim"] = options.pop("delimiter")
        listed = "".join(
            f", {key}={literal(value)}" for key, value in {**options, **self.read_options}.items()
        )
        return f"select * from read_{self.format}({literal(path)}{listed})"
