"""Keeping a compiled commit for the next comparison with it."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from sitegen.cache import digest
from sitegen.manifest.facts import Facts
from sitegen.pipeline.options import Options
from sitegen.pipeline.packages import packages_of
from sitegen.pipeline.parse import ParsedProject
from sitegen.pipeline.paths import Paths
from sitegen.progress import Progress
from sitegen.project.settings.profiles import PROFILES_FILE, profile_folders
from sitegen.project.settings.target_choice import SITE_FILE
from sitegen.templating.jinja.basics import VARIABLES_ASKED
from sitegen.templating.jinja.observed import Observed, variable_digest

_READ_WITHOUT_ENV_VAR = ("DBT_", "GOOGLE_CLOUD_PROJECT", "HOME")  # how their names begin
_DECODER = msgspec.json.Decoder(tuple[Observed, Facts])


class CommitCache:
    """It holds one commit. Its key and the variables that were read cover all but the commit's own files."""

    def __init__(self, commit: str, paths: Paths, options: Options) -> None:
        self._cache, self.is_kept = paths.cache_if_kept("commit"), paths.keeps_caches
        # Where packages are missing, those that are borrowed are still in the project's usual folder.
        options = replace(options, packages_install_path=None)
        self.packages = packages_of(paths, options, Progress()).folder.path.resolve()
        profiles = [folder / PROFILES_FILE for folder in profile_folders(options.profiles_dir, paths.root)]
        environment = sorted(each for each in os.environ.items() if each[0].startswith(_READ_WITHOUT_ENV_VAR))
        settings = [commit, paths.root, Path.cwd(), options.as_flags(), environment, _stamps(self.packages)]
        files = [file.read_bytes() if file.is_file() else b"" for file in (*profiles, paths.root / SITE_FILE)]
        self._key = digest(ascii(settings).encode(), *files)

    def find(self) -> Facts | None:
        if not (kept := self._cache.get(self._key)):
            return None
        observed, facts = _DECODER.decode(kept)
        return facts if observed.has_same_environment() else None

    def keep(self, encoded: bytes) -> Facts:
        self._cache.put(self._key, encoded)
        self._cache.save()
        return _DECODER.decode(encoded)[1]


def encoded_for_cache(facts: Facts, parsed: ParsedProject, folders: list[Path]) -> bytes | None:
    """None if it holds a secret, or could come out otherwise. `folders` are those that the key covers."""
    project = parsed.project
    read = (each.root / folder for each in project.packages for folder in (".", *each.all_folders))
    if project.templates.has_varied or not all(
        any(map(path.resolve().is_relative_to, folders)) for path in read
    ):
        return None
    with suppress(TypeError, ValueError, RecursionError, msgspec.MsgspecError):
        observed = Observed({name: variable_digest(name) for name in sorted(VARIABLES_ASKED)})
        encoded = msgspec.json.encode([observed, facts])
        has_secret = any(msgspec.json.encode(secret)[1:-1] in encoded for secret in parsed.secrets)
        if not has_secret and _DECODER.decode(encoded)[1] == facts:
            return encoded
    return None


def _stamps(packages: Path) -> list[tuple[str, int, int]]:
    """A local package is a link, which is not followed, since the commit has its own copy."""
    files = sorted(f"{folder}/{name}" for folder, _, names in os.walk(packages) for name in names)
    return [(file, found.st_size, found.st_mtime_ns) for file in files for found in [os.lstat(file)]]
