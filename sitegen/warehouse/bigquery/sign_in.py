"""Turning a BigQuery target in profiles.yml into Google's credentials."""

# mypy: allow-untyped-calls

import base64
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import google.auth
from google.auth import impersonated_credentials
from google.auth.exceptions import GoogleAuthError
from google.oauth2 import credentials as user
from google.oauth2 import service_account

from sitegen.errors import did_you_mean
from sitegen.manifest.config import as_list
from sitegen.warehouse.base import Config
from sitegen.warehouse.connection import DatabaseError
from sitegen.warehouse.server import first_line

METHODS = ("oauth", "oauth-secrets", "service-account", "service-account-json")
# Drive is for tables that are backed by Google Sheets.
_SCOPES = tuple(f"https://www.googleapis.com/auth/{name}" for name in ("bigquery", "cloud-platform", "drive"))
_USER_FIELDS = ("token", "refresh_token", "client_id", "client_secret", "token_uri")


def credentials(profile: Config, base_dir: Path) -> Any:
    scopes = as_list(profile.get("scopes") or _SCOPES)
    try:
        own = _own_credentials(profile, base_dir, scopes)
    except KeyError as error:
        raise DatabaseError(f"The method '{profile['method']}' needs a `{error.args[0]}`.") from None
    except (GoogleAuthError, OSError, ValueError, TypeError) as error:
        hint = "Run `gcloud auth application-default login`." if profile["method"] == "oauth" else None
        raise DatabaseError(
            f"BigQuery's credentials cannot be read: {first_line(error)}", hint=hint
        ) from None
    if account := profile.get("impersonate_service_account"):
        return impersonated_credentials.Credentials(own, account, scopes)
    return own


def _own_credentials(profile: Config, base_dir: Path, scopes: list[str]) -> Any:
    match profile["method"]:
        case "oauth":
            return google.auth.default(scopes)[0]
        case "oauth-secrets":
            return user.Credentials(**{key: profile.get(key) for key in _USER_FIELDS}, scopes=scopes)
        case "service-account":
            path = base_dir / Path(profile["keyfile"]).expanduser()
            return service_account.Credentials.from_service_account_file(path, scopes=scopes)
        case "service-account-json":
            return service_account.Credentials.from_service_account_info(
                _key(profile["keyfile_json"]), scopes=scopes
            )
        case other:
            hint = did_you_mean(str(other), METHODS) or f"Use one of {', '.join(METHODS)}."
            raise DatabaseError(f"The sign-in method '{other}' is not supported.", hint=hint)


def _key(given: Mapping[str, Any] | str) -> dict[str, Any]:
    """Read a key given as a mapping, JSON or Base64 JSON. Its line breaks may be spelled \\n."""
    if isinstance(given, str):
        given = dict(json.loads(given if given.lstrip().startswith("{") else base64.b64decode(given)))
    return {**given, "private_key": str(given["private_key"]).replace("\\n", "\n")}
