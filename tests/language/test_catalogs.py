"""The .po files against the code."""

import re
import shutil

import jinja2
import pytest

from sitegen.site.language.catalogs import FOLDER, forms_of, read_catalog
from sitegen.site.language.extraction import update_catalog
from sitegen.site.language.messages import PLACEHOLDER
from sitegen.site.language.templates import TAG
from sitegen.site.settings import DEFAULT_THEME
from tests.language.support import stray_english
from tests.pages.support import Html

CATALOGS = sorted((DEFAULT_THEME / FOLDER).glob("*.po"))
each_catalog = pytest.mark.parametrize("path", CATALOGS, ids=lambda path: path.name)


def messages_in(path):
    return [message for message in read_catalog(path) if message.id]


@each_catalog
def test_no_message_is_missing_fuzzy_or_obsolete(path, tmp_path):
    (tmp_path / FOLDER).mkdir()
    updated = shutil.copy(path, tmp_path / FOLDER / path.name)
    update_catalog(updated)
    gaps = [each.id for each in messages_in(updated) if each.fuzzy or not all(forms_of(each.string))]
    advice = f"Run `sitegen docs messages themes/default/locales/{path.name}`, and translate what is new."
    assert gaps == [], advice
    assert updated.read_text("utf-8").splitlines() == path.read_text("utf-8").splitlines(), advice


@each_catalog
def test_a_translation_keeps_the_placeholders_and_tags(path):
    def parts(text):
        return set(PLACEHOLDER.findall(text)), sorted(TAG.findall(text)), text.count("`")

    assert [
        (message.id, form)
        for message in messages_in(path)
        for form in forms_of(message.string)
        if form and parts(form) != parts(forms_of(message.id)[-1])
    ] == []


def test_no_korean_particle_depends_on_how_an_argument_ends():
    particle = re.compile(r"\}(</\w+>|\")?(은|는|이|가|을|를|과|와|으로|로|이나|나|이라는|라는)\b")
    texts = [form for each in messages_in(DEFAULT_THEME / FOLDER / "ko.po") for form in forms_of(each.string)]
    assert list(filter(particle.search, texts)) == []


def test_no_branch_of_a_template_has_unmarked_text():
    found, not_text = {}, re.compile(r"\{% set (style|script|attributes) %\}.*?\{% endset %\}", re.S)
    for path in (DEFAULT_THEME / "templates").rglob("*.html"):
        source = not_text.sub("", path.read_text("utf-8"))
        pieces = [text if kind == "data" else " " for _, kind, text in jinja2.Environment().lex(source)]
        page = Html(re.sub(r"<code[ >].*?</code>", "", "".join(pieces)))
        read = ("title", "aria-label", "placeholder", "alt", "data-label")
        texts = [*page.words, *(attributes.get(name) or "" for _, attributes in page.tags for name in read)]
        found[path.name] = stray_english(" ".join(texts)) - {"YOUR-SITE", "https"}
    assert {name: words for name, words in found.items() if words} == {}
