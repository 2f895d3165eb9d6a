"""The Jinja environment of a theme."""

import hashlib
import importlib.util
import marshal
from contextlib import suppress
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket
from jinja2.sandbox import ImmutableSandboxedEnvironment

from sitegen.files import write_atomically
from sitegen.site.language import templates
from sitegen.site.language.messages import Language
from sitegen.site.rendering import direct_code
from sitegen.site.rendering.direct_code import DirectEnvironment

DEFAULT_PREFIX = "default/"  # under which a project's theme finds the default templates


def theme_environment(sources: dict[str, str], trusted: bool, language: Language) -> jinja2.Environment:
    """Only sitegen's own templates are `trusted`. A project's run in the sandbox, and are not cached."""
    return (DirectEnvironment if trusted else _ProjectEnvironment)(
        loader=jinja2.FunctionLoader(lambda name: (sources[name], name, None) if name in sources else None),
        bytecode_cache=_BytecodeCache(language) if trusted else None,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


class _ProjectEnvironment(ImmutableSandboxedEnvironment):
    code_generator_class = templates.TranslatingCode

    def join_path(self, template: str, parent: str) -> str:
        """A template that extends or includes its own name means the one that it replaces."""
        return DEFAULT_PREFIX + template if template == parent else template


class _BytecodeCache(jinja2.BytecodeCache):
    """Caches compiled templates, since compiling the theme takes longer than rendering a small site.

    They are code, so they are kept in this package's `__pycache__` and never in a project. Unlike Jinja's
    `FileSystemBytecodeCache`, this checks a digest of the code, so a damaged file is never run.
    """

    def __init__(self, language: Language) -> None:
        self._folder = Path(importlib.util.cache_from_source(__file__)).with_suffix(".theme") / language.code
        code = [Path(file).read_bytes() for file in (__file__, direct_code.__file__, templates.__file__)]
        self._compiler = hashlib.sha256(repr([jinja2.__version__, language, code]).encode()).digest()

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            digest, _, code = (self._folder / bucket.key).read_bytes().partition(b"\n")
            if digest == self._digest(bucket, code):
                bucket.code = marshal.loads(code)

    def dump_bytecode(self, bucket: Bucket) -> None:
        code = marshal.dumps(bucket.code)
        with suppress(OSError):
            write_atomically(self._folder / bucket.key, self._digest(bucket, code) + b"\n" + code)

    def _digest(self, bucket: Bucket, code: bytes) -> bytes:
        return hashlib.sha256(self._compiler + bucket.checksum.encode() + code).hexdigest().encode()
