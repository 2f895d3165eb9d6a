"""Codes and their words."""

import ast
import json
import re
from pathlib import Path
from typing import get_args

import pytest

import sitegen
from sitegen.catalog.entries import Reason
from sitegen.phrases import phrase, quoted_in
from sitegen.site.text.phrase_words import WORDS, said
from sitegen.site.text.result_words import DOUBTS
from tests.support import PROFILES, PROJECT_FILE, Project


def phrases_in_the_source():
    for path in Path(sitegen.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(text)) if "phrase(" in (text := path.read_text()) else ():
            is_phrase = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "phrase"
            if is_phrase and isinstance(node.args[0], ast.Constant):
                yield node.args[0].value, {keyword.arg for keyword in node.keywords}


def test_every_code_has_words_for_its_arguments():
    words = WORDS | {"as_clause": "{sentence}"}
    found = list(phrases_in_the_source())
    assert len(found) > 80
    assert [(code, set(re.findall(r"\{(\w+)\}", words[code]))) for code, _ in found] == found
    assert set(DOUBTS) == set(get_args(Reason)) - {""} - set(WORDS)


@pytest.mark.parametrize("name", ["{line}", 'a"b\\', "\x1e[", "매출\n"])
def test_a_name_stays_text(name):
    coded = phrase("test_fail", test=phrase("test_on_column", kind="unique", column=name))
    assert said(coded) == f"Test unique on {name} fails"
    assert list(quoted_in(coded)) == ["unique", name]


def test_a_note_that_an_earlier_release_stored_is_shown_before_a_phrase():
    assert said("A number was divided by zero.") == "A number was divided by zero."
    doubt = phrase("empty", result="trouble", subject="")
    assert said("A row broke a constraint." + doubt) == "A row broke a constraint. That was under --empty."


def test_pages_are_translated_and_what_programs_read_is_english(tmp_path):
    Project(tmp_path).write(
        {
            "dbt_project.yml": PROJECT_FILE,
            "profiles.yml": PROFILES,
            "sitegen.yml": "{language: ja, theme: own}",
            "own/locales/ja.po": 'msgid "Its SQL could not be parsed at line {line}."\n'
            'msgstr "解析不能{line}"\n\n'
            'msgid "The SQL has a syntax error."\nmsgstr "文法違反"\n',
            "models/broken.sql": "select from from (",
        }
    )
    site = sitegen.generate(sitegen.Options(project_dir=tmp_path)).site
    page = (site.folder / "models/broken.html").read_text()
    assert "解析不能1" in page and "文法違反" in page
    reason = "Its SQL could not be parsed at line 1."
    node = json.loads((site.folder / "models/broken.json").read_text())["node"]
    assert (node["lineage_reason"], node["build"]["note"]) == (reason, "The SQL has a syntax error.")
    assert node["health"]["problems"][0]["summary"] == site.catalog.problems[0].summary == "Build failed"
    assert site.lineage[node["id"]].reason == reason
    for path in (site.folder / "baseline.json", tmp_path / "target/lineage.json"):
        assert json.loads(path.read_text())["nodes"][node["id"]]["reason"] == reason
    files = [path for path in site.folder.rglob("*.*") if path.suffix not in (".xlsx", ".gz")]
    assert [path.name for path in files if re.search("\x1e|u001e", path.read_text())] == []
