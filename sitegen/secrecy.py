"""Which of the values that come from outside a project's files may be shown, and which never."""

import json
import os
from collections.abc import Mapping
from functools import lru_cache

SECRET_PREFIX = "DBT_ENV_SECRET"  # for profiles and package files only
_METADATA_PREFIX = "DBT_ENV_CUSTOM_ENV_"
MASK = "*****"

# The last three are warehouses' own names for the database and the schema, which relations' names show.
PUBLIC_TARGET_KEYS = frozenset(
    {"name", "target_name", "profile_name", "type", "threads", "database", "schema"}
    | {"dbname", "project", "dataset", "catalog"}
)
PUBLIC_FLAGS = frozenset({"which", "target", "profile", "threads", "indirect_selection"})


def private_keys(given: Mapping[str, object]) -> set[str]:
    """The keys of `--vars` or of the flags whose values are private. A switch can only choose a branch."""
    return {
        key for key, value in given.items() if not isinstance(value, bool) and value not in (None, (), [], {})
    }


def metadata_variables() -> dict[str, str]:
    """The environment variables that dbt copies into its artifacts, by their keys there."""
    return {
        name.removeprefix(_METADATA_PREFIX): name for name in os.environ if name.startswith(_METADATA_PREFIX)
    }


def secret_values() -> list[str]:
    """Longest first, so that a secret which contains another is masked whole."""
    names = [name for name in os.environ if name.startswith(SECRET_PREFIX)]
    return sorted((os.environ[name] for name in names if os.environ[name].strip()), key=len, reverse=True)


def mask_secrets(text: str, secrets: list[str] | None = None) -> str:
    for secret in secret_values() if secrets is None else secrets:
        for spelling in _spellings(secret):
            text = text.replace(spelling, MASK)
    return text


@lru_cache
def _spellings(secret: str) -> tuple[str, ...]:
    """As JSON and Python escape it, and then as it is."""
    quoted = (json.dumps(secret), json.dumps(secret, ensure_ascii=False), repr(secret))
    return tuple(dict.fromkeys([*(each[1:-1] for each in quoted), secret]))
