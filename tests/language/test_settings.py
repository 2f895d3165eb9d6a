"""Choosing a language, and adding one."""

import sys

import pytest

from tests.pages.support import generate

MODEL = {"models/one.sql": "select 1 as id"}
HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\n"\n\n'


@pytest.mark.parametrize("name", ["kr", "Korean", "no", "../ko"])
def test_an_unknown_language_is_refused(project, name):
    output = (
        project.write({"sitegen.yml": f"title: Shop\nlanguage: {name}"})
        .run("docs", "generate", code=2)
        .output
    )
    assert f"sitegen.yml, line 2: There is no translation for the language '{name}'" in output
    assert "The languages are en, ja, ko." in output


def test_english_reads_no_catalog(project):
    command = (sys.executable, "-X", "importtime", "-m", "sitegen")
    imports = project.write(MODEL).run("docs", "generate", "--offline", command=command).stderr
    assert "sitegen.site.language.messages" in imports
    assert "babel" not in imports
    assert not (project.root / "target/site/data/messages.js").exists()


def test_a_theme_adds_a_language_with_one_file(project):
    footer = (
        '{% extends "base.html" %}{% block footer %}{{ _("Ask <b>{team}</b>.", team="<i>") }}{% endblock %}'
    )
    project.write(
        {**MODEL, "sitegen.yml": "language: de-AT\ntheme: ours", "ours/templates/base.html": footer}
    )
    assert "to translate" in project.run("docs", "messages", "ours/locales/de.po").stdout
    catalog = project.root / "ours/locales/de.po"

    def translate(english, german):
        entry = f'msgid "{english}"\nmsgstr '
        catalog.write_text(catalog.read_text("utf-8").replace(f'{entry}""', f'{entry}"{german}"'), "utf-8")

    translate("Ask <b>{team}</b>.", "<b>{team}</b> <u>fragen</u>.")
    page = generate(project, "--offline").html("models/one.html")
    assert '<html lang="de"' in page
    assert "<b>&lt;i&gt;</b> &lt;u&gt;fragen&lt;/u&gt;." in page
    assert 'aria-label="Menu"' in page
    translate("Menu", '\\"Menü\\"')
    project.run("docs", "messages", "ours/locales/de.po")
    page = generate(project, "--offline").html("models/one.html")
    assert 'aria-label="&#34;Menü&#34;"' in page
    assert "fragen" in page


def test_a_theme_rewords_a_built_in_language(project):
    ours = f'{HEADER}msgid "Lineage"\nmsgstr "계보"\n\n#, fuzzy\nmsgid "Tests"\nmsgstr "시험"\n'
    project.write({**MODEL, "sitegen.yml": "language: ko\ntheme: ours", "ours/locales/ko.po": ours})
    text = generate(project, "--offline").text("index.html")
    assert "홈 계보 테스트" in text


@pytest.mark.parametrize(
    ("name", "text", "error"),
    [
        (
            "de",
            f'{HEADER}msgid "Since {{date}}"\nmsgstr "Seit {{datum}}"',
            "line 4: The translation has {datum}",
        ),
        ("de", f"{HEADER}Hallo", "line 4: This is not a line of a .po file."),
        ("de", 'msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=alert(1);\\n"', "cannot be read"),
        ("de", 'msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=n;\\n"', "beyond nplurals"),
        ("klingon", HEADER, "named after its language's code"),
    ],
)
def test_a_faulty_catalog_is_reported(project, name, text, error):
    project.write({**MODEL, "sitegen.yml": f"language: {name}\ntheme: ours", f"ours/locales/{name}.po": text})
    output = project.run("docs", "generate", "--offline", code=2).output
    assert f"ours/locales/{name}.po" in output
    assert error in output
