"""The files in `asset-paths` that descriptions link to."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from sitegen.cache import digest
from sitegen.catalog.broken_links import is_path
from sitegen.site.inert_assets import inert_content, inert_name
from sitegen.site.urls import slug


@dataclass(frozen=True)
class _Asset:
    url: str
    path: Path

    @cached_property
    def content(self) -> bytes:
        return inert_content(self.url, self.path.read_bytes())


class Assets:
    """Only those that were asked for are published."""

    def __init__(self, project_root: Path | None, asset_paths: Iterable[str]) -> None:
        self._root = root = project_root.resolve() if project_root else None
        folders = [(root / name).resolve() for name in asset_paths] if root else []
        self._folders = [folder for folder in folders if root and folder.is_relative_to(root)]
        self._asked: dict[str, _Asset | None] = {}

    def url_of(self, target: str) -> str | None:
        if not (self._folders and is_path(target)):
            return None
        if target not in self._asked:
            self._asked[target] = self._find(target)
        return asset.url if (asset := self._asked[target]) else None

    def files(self) -> dict[str, bytes]:
        return {asset.url: asset.content for asset in self._asked.values() if asset}

    def digests(self) -> dict[str, str]:
        """By each target that was asked for. Empty where there is no such file."""
        return {target: digest(asset.content) if asset else "" for target, asset in self._asked.items()}

    def _find(self, target: str) -> _Asset | None:
        assert self._root
        name = posixpath.normpath(unquote(urlsplit(target).path).lstrip("/"))
        if "\0" in name or "/." in f"/{name}" or len(name.encode()) > 255:
            return None
        path = (self._root / name).resolve()
        if not (path.is_file() and any(map(path.is_relative_to, self._folders))):
            return None
        *folders, file = Path(name).parts
        plain_file = slug(Path(file).stem) + quote(Path(file).suffix).replace("%", "")
        return _Asset(inert_name("/".join(["files", *map(slug, folders), plain_file])), path)
