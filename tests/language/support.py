"""A pseudo-language without Latin letters, against which any English stands out."""

import re
import string
from io import BytesIO

from babel.messages.pofile import write_po

from sitegen.site.language.catalogs import forms_of
from sitegen.site.language.extraction import extract_messages
from sitegen.site.settings import DEFAULT_THEME

PSEUDO = "ru"  # it has three plural forms, and dates and numbers of its own
_CYRILLIC = "абцдефгхийклмнопярстувшжыз"
_LETTERS = str.maketrans(string.ascii_letters, _CYRILLIC + _CYRILLIC.upper())
# What every language keeps: products, formats, SQL's words, dbt's settings and the file tree's folders.
KEPT = set(
    """csv excel json pii sql utc primary time sum table view snapshot seed check dashboard
    simple cumulative derived error warn null unique relationships integer bigint varchar timestamp decimal
    date double models seeds snapshots analyses values to field ref true where sources exposures metrics
    macros semantic-models saved-queries""".split()  # noqa: SIM905
)
PAGES = [
    "index.html",
    "changes.html",
    "problems.html",
    "tests.html",
    "runs.html",
    "coverage.html",
    "erd.html",
    "personal-data.html",
    "404.html",
    "models/index.html",
    "models/fct_sales.html",
    "models/needs_var.html",
    "sources/pos_raw.raw_sales.html",
    "exposures/sales_board.html",
    "metrics/sales_growth.html",
    "semantic-models/all_sales.html",
    "macros/with_tax.html",
    "owners/index.html",
]
VIEWS = [
    "lineage.html#colour=health",
    "lineage.html#node=model.tea_house.fct_sales",
    "lineage.html#node=model.tea_house.fct_sales&column=gross_price",
    "lineage.html#select=no_such",
]


def pseudo(text):
    """Placeholders and tags stay."""
    pieces = re.split(r"(\{\w+\}|<[^>]*>)", text)
    return "".join(piece if at % 2 else piece.translate(_LETTERS) for at, piece in enumerate(pieces))


def pseudo_catalog():
    catalog, written = extract_messages(DEFAULT_THEME, PSEUDO), BytesIO()
    for message in catalog:
        forms = list(map(pseudo, forms_of(message.id)))
        message.string = (forms[0], f"{forms[1]}²", forms[1]) if message.pluralizable else forms[0]
    write_po(written, catalog)
    return written.getvalue()


def stray_english(text):
    """A name has an underscore, a flag its dashes, and a hash a digit."""
    words = re.findall(r"[-\w./@]+", text, re.ASCII)
    return {
        word
        for word in (each.strip("./") for each in words if not re.search(r"_|--|\d", each))
        if re.search("[A-Za-z]{2}", word) and word.lower() not in KEPT
    }
