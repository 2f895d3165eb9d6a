"""Finding, in Jinja that is not rendered, the names that can give a value from outside the project's files.

A use of such a name counts unless it is one of the few that are known to be harmless.
"""

import re
from collections.abc import Collection

from sitegen.secrecy import PUBLIC_FLAGS, PUBLIC_TARGET_KEYS

_ALWAYS = re.compile(
    r"env_var\b|dbt_metadata_envs|adapter\s*(?:\[|\.\s*(?:connections|external_root)\b)"
    r"|\b(?:adapter|ref)\s*\.\s*config\b(?!\s*\.\s*(?:(?:project|profile|target)_name|quoting|dependencies)\b)"
)
_SWITCHES = {"full_refresh", "store_failures", "fail_fast", "empty", "debug", "defer", "warn_error"}
_HARMLESS_KEYS = {
    "target": PUBLIC_TARGET_KEYS,
    "flags": {name.upper() for name in PUBLIC_FLAGS | _SWITCHES},
    "invocation_args_dict": PUBLIC_FLAGS | _SWITCHES,
    "builtins": {"ref", "source"},
    "context": {"ref", "source"},
}
_TAG = re.compile(r"\{#.*?#\}|(\{\{.*?\}\}|\{%.*?%\})", re.DOTALL)
_PLAIN_STRING = re.compile(r"""(['"])(?:(?!\1)[^{\\])*\1""")
_VAR_CALL = re.compile(r"""\bvar\s*\(\s*(?:['"]([\w:.-]+)['"]\s*[,)])?""")


def names_private_value(code: str) -> bool:
    return bool(_ALWAYS.search(code)) or any(uses(code, *each) for each in _HARMLESS_KEYS.items())


def vars_named(code: str) -> list[str]:
    """Return the first argument of each `var()` call, or "" where the name cannot be told."""
    if "var" not in code:
        return []
    is_passed_on = uses(_VAR_CALL.sub("(", code), "var", ["has_var"])
    return [*_VAR_CALL.findall(code), *[""] * is_passed_on]


def uses(code: str, name: str, harmless_keys: Collection[str] = ()) -> bool:
    """Whether a tag uses the context's `name` for anything but reading one of these keys."""
    if name not in code:
        return False
    keys = "|".join(sorted(harmless_keys)) or "(?!)"
    harmless = re.compile(rf"""\b{name}\s*(?:\.\s*(?:{keys})\b|(?:\[|\.get\s*\()\s*['"](?:{keys})['"])""")
    use = re.compile(rf"(?<![\w.]){name}\b(?!\s*=[^=])")
    is_parameter = re.compile(rf"\{{%[-+]?\s*(?:macro|test)\s[^%]*[(,]\s*{name}\s*[,)=]")
    is_local = re.compile(rf"\{{%[-+]?\s*(?:set\s+{name}\s*=|for\s+{name}\s+in\b)")
    for tag in _TAG.findall(code):
        if name not in tag:
            continue
        if is_parameter.match(tag):
            return False
        declared = is_local.match(tag)
        rest = harmless.sub("", tag[declared.end() :] if declared else tag)
        if use.search(_PLAIN_STRING.sub("''", rest)):
            return True
        if declared and "set" in declared[0]:
            return False
    return False
