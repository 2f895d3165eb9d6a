"""Rendering the Jinja in YAML values, where there are no macros and no database."""

import os
import re
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

from sitegen.errors import SitegenError, did_you_mean
from sitegen.secrecy import PUBLIC_TARGET_KEYS, SECRET_PREFIX, private_keys
from sitegen.templating.command import COMMAND_MEMBERS, Command
from sitegen.templating.guarded import Guarded
from sitegen.templating.jinja.basics import BASICS, MISSING, VARIABLES_ASKED, read_environment
from sitegen.templating.jinja.templates import Templates, has_jinja
from sitegen.yamlfile import MappingWithLines, line_of

_PLACEHOLDER = re.compile(r"\$\$\$secret:(\w+)\$\$\$")
_TAG = re.compile(r"\{[{%].*[}%]\}", re.DOTALL)  # from the first to the last

# Keys under these are user-defined, so one called `description` is rendered like any other.
_OWN_KEYS = frozenset({"meta", "+meta", "column_types", "+column_types", "rows", "overrides"})


class FromEnvironment:
    """Marks a value that came from outside the project's files, so that the site can leave it out."""

    plain_value: object


class _Text(FromEnvironment, str):
    pass


class _Integer(FromEnvironment, int):
    pass


class _Float(FromEnvironment, float):
    pass


def from_environment(value: object) -> Any:
    if isinstance(value, dict):
        return {from_environment(key): from_environment(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [from_environment(item) for item in value]
    if isinstance(value, date):
        value = value.isoformat()
    marked_type = {str: _Text, int: _Integer, float: _Float}.get(type(value))
    if marked_type is None:
        return value
    marked = marked_type(value)
    marked.plain_value = value
    return marked


def holds_environment(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(holds_environment, value.values() if isinstance(value, dict) else value))
    return isinstance(value, FromEnvironment)


def _unguarded(value: object) -> object:
    """A template can give `target` itself as its value, and so reads all of it."""
    if isinstance(value, dict):
        return {key: _unguarded(item) for key, item in value.items()}
    return type(value)(map(_unguarded, value)) if isinstance(value, list) or type(value) is tuple else value


def missing_var(name: str, known: Mapping[str, object]) -> SitegenError:
    hint = (
        did_you_mean(name, known)
        or f"Set it under `vars` in dbt_project.yml, or with --vars '{{{name}: ...}}'."
    )
    return SitegenError(f"The variable '{name}' is not set.", hint=hint)


class SettingsRenderer:
    def __init__(
        self,
        vars: Mapping[str, object],
        allow_secrets: bool = False,
        names: Mapping[str, object] | None = None,
        templates: Templates | None = None,
        target: Mapping[str, object] | None = None,
        cli_vars: Mapping[str, object] | None = None,  # those of `vars` that are not in the project's files
        command: Command | None = None,
    ) -> None:
        self._command = command or Command()
        self._target, self._private_vars = target, private_keys(cli_vars or {})
        self._vars = vars
        self._allow_secrets = allow_secrets
        self._templates = templates or Templates()
        self._scope = {**self._templates.globals, **BASICS, "var": self._var, "env_var": self._env_var}
        self._scope |= dict.fromkeys(("log", "print"), lambda msg, info=False: "") | dict(names or {})
        self._rendered: dict[tuple[str, bool], Any] = {}
        self._environment_reads = 0

    def render(self, value: object, skip: Callable[[object], bool] | None = None) -> Any:
        """Return a rendered copy. Values under keys that `skip` accepts are left unrendered."""
        if isinstance(value, str):
            # dbt renders every value, and Jinja drops the newline that ends a `|` or `>` block.
            return self.render_text(value) if has_jinja(value) else value.removesuffix("\n")
        if isinstance(value, list):
            return [self.render(item, skip) for item in value]
        if not isinstance(value, dict):
            return value
        rendered = MappingWithLines()
        rendered.line, rendered.lines = line_of(value), getattr(value, "lines", {})
        for key, item in value.items():
            try:
                inner = None if key in _OWN_KEYS else skip
                rendered[key] = item if skip and skip(key) else self.render(item, inner)
            except SitegenError as error:
                error.line = error.line or line_of(value, key) or None
                raise
        return rendered

    def render_text(self, text: str, native: bool = True) -> Any:
        if not has_jinja(text):
            return text
        if (text, native) in self._rendered:
            return self._rendered[text, native]
        reads = self._environment_reads
        try:
            value = _unguarded(self._templates.render(text, self._scope_for(text), native))
        except SitegenError as error:
            if error.path is None:
                error.line = None  # the line was relative to the value, not the file
            raise
        if self._allow_secrets:
            return self._reveal(value)
        if self._environment_reads > reads:
            return from_environment(value)
        if isinstance(value, str):
            self._rendered[text, native] = value
        return value

    def _scope_for(self, text: str) -> Mapping[str, object]:
        """Add those of the guarded and the changing names that the text may use."""
        named = set(re.findall(r"\w+", " ".join(_TAG.findall(text))))
        scope = dict(self._scope)
        if self._target is not None and "target" in text:
            scope["target"] = Guarded(self._target, PUBLIC_TARGET_KEYS, self._note_private)
        is_indirect = bool(named & {"builtins", "context"})
        for name in COMMAND_MEMBERS.keys() if is_indirect else COMMAND_MEMBERS.keys() & named:
            self._templates.mark_uncacheable()
            scope[name] = COMMAND_MEMBERS[name](self._command, self._note_private)
        return scope | {"builtins": scope, "context": scope} if is_indirect else scope

    def _note_private(self) -> None:
        self._environment_reads += 1
        self._templates.observed.read_private = True

    def _var(self, name: str, default: object = MISSING) -> object:
        if name in self._private_vars:
            self._note_private()
        if name in self._vars:
            value = self._vars[name]
            return self.render_text(value, native=False) if isinstance(value, str) else value
        if default is MISSING:
            raise missing_var(name, self._vars)
        return default

    def _env_var(self, name: str, default: object = MISSING) -> object:
        value = read_environment(name, default, self._allow_secrets)
        self._templates.observed.note_variable(name)
        if name in os.environ:
            self._note_private()
        # Jinja sees only a placeholder, so a filter cannot turn the secret into text that masking misses.
        return f"$$$secret:{name}$$$" if name.startswith(SECRET_PREFIX) and name in os.environ else value

    @staticmethod
    def _reveal(value: object) -> object:
        if not isinstance(value, str):
            return value
        return _PLACEHOLDER.sub(lambda placeholder: os.environ.get(placeholder[1], ""), value)


class OfflineRenderer(SettingsRenderer):
    """For a profile that will not connect. A secret, or a variable that is unset, gives its own name."""

    def __init__(self, vars: Mapping[str, object]) -> None:
        super().__init__(vars, allow_secrets=True)
        self.placeholders: list[str] = []

    def _env_var(self, name: str, default: object = MISSING) -> object:
        if name.startswith(SECRET_PREFIX) if name in os.environ else default is MISSING:
            self.placeholders.append(name)
            VARIABLES_ASKED.add(name)
            return name
        return super()._env_var(name, default)
