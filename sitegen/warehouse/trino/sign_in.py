"""Turning a Trino target in profiles.yml into the client's arguments."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from trino import auth
from trino.constants import DEFAULT_MAX_ATTEMPTS

from sitegen.errors import SitegenError, did_you_mean
from sitegen.manifest.config import as_list
from sitegen.warehouse.base import Config
from sitegen.warehouse.server import is_on, whole_number

METHODS = ("none", "ldap", "certificate", "jwt", "oauth", "oauth_console", "kerberos", "gssapi")
_MUTUAL = {
    "required": auth.GSSAPIAuthentication.MUTUAL_REQUIRED,
    "optional": auth.GSSAPIAuthentication.MUTUAL_OPTIONAL,
    "disabled": auth.GSSAPIAuthentication.MUTUAL_DISABLED,
}


def client_arguments(profile: Config, base_dir: Path) -> dict[str, Any]:
    """All but the `routing`. One `auth` serves every thread, so that a browser is opened only once."""
    method = str(profile["method"])
    try:
        signer = _signer(method, profile, base_dir)
        user = profile.get("impersonation_user") if method == "ldap" else None
        user = user or (profile["user"] if method == "none" else profile.get("user"))
        address = {"host": str(profile["host"]), "port": whole_number(profile, "port")}
    except KeyError as error:
        raise SitegenError(f"A trino target with the method '{method}' needs `{error.args[0]}`.") from None
    return {
        **address,
        "user": user and str(user),
        "auth": signer,
        "http_scheme": "https" if signer else profile.get("http_scheme", "http"),
        "catalog": profile["database"],
        # It goes in a header. Without it, only a name that a project leaves unqualified is not found.
        "schema": profile["schema"] if str(profile["schema"]).isascii() else None,
        "source": "sitegen",
        "roles": _pairs(profile, "roles"),
        "session_properties": _pairs(profile, "session_properties"),
        "timezone": _time_zone(profile),
        "max_attempts": whole_number(profile, "retries", DEFAULT_MAX_ATTEMPTS) or 1,
    }


def routing(profile: Config, config: Config) -> dict[str, Any]:
    """What a gateway picks a cluster by. A node's tags replace the profile's, and its headers add to them."""
    tags = config.get("client_tags")
    return {
        "client_tags": as_list(profile.get("client_tags") if tags is None else tags),
        "http_headers": _pairs(profile, "http_headers") | _pairs(config, "http_headers"),
    }


def trusted(profile: Config, base_dir: Path) -> bool | str:
    """Whether to check the server's certificate, or the file to check it against."""
    given = str(profile.get("cert", True))
    return given.lower() == "true" if given.lower() in ("true", "false") else _file(base_dir, given)


def _time_zone(profile: Config) -> str | None:
    try:
        return ZoneInfo(str(profile["timezone"])).key if "timezone" in profile else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        cause = f"`timezone` must be a name such as UTC or Asia/Seoul, not '{profile['timezone']}'."
        raise SitegenError(cause) from None


def _pairs(fields: Config, key: str) -> dict[str, str]:
    given = fields.get(key) or {}
    if not isinstance(given, Mapping):
        raise SitegenError(f"`{key}` must hold `key: value` pairs.")
    return {str(k): str(v).lower() if isinstance(v, bool) else str(v) for k, v in given.items()}


def _file(base_dir: Path, name: object) -> str:
    return str(base_dir / Path(str(name)).expanduser())


def _signer(method: str, profile: Config, base_dir: Path) -> auth.Authentication | None:
    match method:
        case "none":
            return None
        case "ldap":
            return auth.BasicAuthentication(str(profile["user"]), str(profile["password"]))
        case "certificate":
            files = (_file(base_dir, profile[key]) for key in ("client_certificate", "client_private_key"))
            return auth.CertificateAuthentication(*files)
        case "jwt":
            return auth.JWTAuthentication(str(profile["jwt_token"]))
        case "oauth" | "oauth_console":
            shown = auth.WebBrowserRedirectHandler() if method == "oauth" else auth.ConsoleRedirectHandler()
            return auth.OAuth2Authentication(auth.CompositeRedirectHandler([shown]))
        case "kerberos":
            if "keytab" in profile:  # the Kerberos library takes it in no other way
                os.environ["KRB5_CLIENT_KTNAME"] = _file(base_dir, profile["keytab"])
            mutual = _MUTUAL["required" if is_on(profile, "mutual_authentication") else "disabled"]
            return auth.KerberosAuthentication(**_ticket_arguments(profile, "trino", mutual))
        case "gssapi":
            if (mode := str(profile.get("mutual_authentication", "disabled")).lower()) not in _MUTUAL:
                raise SitegenError(f"`mutual_authentication` must be one of {', '.join(_MUTUAL)}.")
            return auth.GSSAPIAuthentication(**_ticket_arguments(profile, None, _MUTUAL[mode]))
    hint = did_you_mean(method, METHODS) or f"Use one of {', '.join(METHODS)}."
    raise SitegenError(f"The sign-in method '{method}' is not supported.", hint=hint)


def _ticket_arguments(profile: Config, service: str | None, mutual: int) -> dict[str, Any]:
    switches = {"sanitize_mutual_error_response": True, **profile}
    return {
        "config": profile.get("krb5_config"),
        "service_name": profile.get("service_name", service),
        "mutual_authentication": mutual,
        **{key: profile.get(key) for key in ("principal", "hostname_override")},
        **{
            key: is_on(switches, key)
            for key in ("force_preemptive", "delegate", "sanitize_mutual_error_response")
        },
    }
