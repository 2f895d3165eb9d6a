"""Finding and reading a language's `.po` files. English has none, and does not import Babel."""

from collections.abc import Iterable
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from sitegen.errors import SitegenError
from sitegen.files import read_text
from sitegen.site.language.messages import ENGLISH, PLACEHOLDER, Language, Np_, plural_rule

if TYPE_CHECKING:
    from babel.messages.catalog import Catalog, Message

FOLDER = "locales"  # of a theme


def catalog_files(themes: Iterable[Path]) -> dict[str, list[Path]]:
    """The files of each language, by its code, in the order of `themes`."""
    found: dict[str, list[Path]] = {"en": []}
    for theme in themes:
        for path in sorted((theme / FOLDER).glob("*.po")):
            if path.resolve().is_relative_to(theme.resolve()):
                found.setdefault(path.stem, []).append(path)
    return found


def load_language(code: str, files: list[Path]) -> Language:
    """A later file overrides the messages of an earlier. A message that none has stays English."""
    if not files:
        return ENGLISH
    catalogs = [read_catalog(path) for path in files]
    translations: dict[str, list[str]] = {}
    for_scripts: dict[str, None] = {}
    for path, catalog in zip(files, catalogs, strict=True):
        for message in catalog:
            if not message.id or message.fuzzy or not all(forms := forms_of(message.string)):
                continue
            if fault := fault_in(message, catalogs[0].num_plurals):
                raise SitegenError(fault, _shown(path), message.lineno)
            translations[key_of(message)] = forms
            if not message.locations or any(file.endswith(".js") for file, line in message.locations):
                for_scripts[key_of(message)] = None
    return Language(code, catalogs[0].plural_expr, msgspec.json.encode(translations), tuple(for_scripts))


def read_catalog(path: Path) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po

    check_code(path)
    try:
        catalog = read_po(StringIO(read_text(path, _shown(path))), locale=path.stem, abort_invalid=True)
        plural_form = plural_rule(catalog.plural_expr)
        if any(plural_form(count) >= catalog.num_plurals for count in range(200)):
            raise ValueError("Plural-Forms names a form beyond nplurals")
    except PoFileError as error:
        raise SitegenError("This is not a line of a .po file.", _shown(path), error.lineno + 1) from None
    except (ValueError, ArithmeticError) as error:
        raise SitegenError(f"The catalog cannot be read: {error}.", _shown(path)) from None
    return catalog


def check_code(path: Path) -> None:
    from babel.localedata import locale_identifiers

    if path.suffix != ".po" or path.stem not in locale_identifiers():
        cause = "A catalog must be named after its language's code."
        raise SitegenError(cause, _shown(path), hint="For example: de.po, pt_BR.po or zh_Hant.po")


def fault_in(message: "Message", plural_forms: int) -> str:
    """Why a translation cannot be used, if it cannot."""
    english, forms = forms_of(message.id), forms_of(message.string)
    if message.pluralizable and len(forms) != plural_forms:
        return f"This message needs {plural_forms} plural forms."
    known = {*PLACEHOLDER.findall(" ".join(english)), *(["count"] if message.pluralizable else [])}
    unknown = [name for name in PLACEHOLDER.findall(" ".join(forms)) if name not in known]
    return f"The translation has {{{unknown[0]}}}, which the message does not." if unknown else ""


def key_of(message: "Message") -> str:
    english = forms_of(message.id)[0]
    return Np_(message.context, english) if message.context else english


def forms_of(text: str | Iterable[str] | None) -> list[str]:
    return [text or ""] if text is None or isinstance(text, str) else list(text)


def _shown(path: Path) -> str:
    return "/".join(path.parts[-3:])
