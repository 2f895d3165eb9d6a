"""Whatever a file's layout, scaffolding only adds to it, and a second run changes nothing."""

import csv
import os
import random
import re

import pytest
import yaml

import sitegen
from sitegen.site.dictionary.cells import guarded
from tests.support import PROFILES, PROJECT_FILE, Project
from tests.writing.layouts import COLUMNS, Layout

SEEDS = range(int(os.environ.get("SITEGEN_TEST_PROJECTS", "2")))
FILES, MODELS = 25, 3
TEXTS = [
    *[
        "no",
        "1e3",
        "2024-01-01",
        "~",
        "a: b # c",
        "- x",
        "=1+1",
        "'q' \"r\" \\n",
        "매출, 売上 [円]",
        "*a &b !c",
    ],
    *["two\nlines\n\n  # and more:", "tab\there\nx", "{{ env_var('HOME') }} {% if %} {# c", "a\u2028b\x85c"],
]


def is_kept(before, after):
    """Whether every line is still there, in order."""
    rest = iter(after)
    return all(line in rest for line in before)


def comments(text):
    return re.findall(r"# (?:why|none|to do|below|- name: old|the end|머리말)", text)


def plain_lines(text):
    """Those that no edit has a reason to change: not in brackets, and with no empty value to fill."""
    fillable = re.compile(r"[\[{]|(description|data_type|columns|models):\s*(\"\"|''|null|#|$)|^\s*''")
    return [line for line in text.lstrip("\ufeff").splitlines() if not fillable.search(line)]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_files_only_gain(tmp_path, seed):
    files = {"dbt_project.yml": PROJECT_FILE, "profiles.yml": PROFILES}
    files["models/note.md"] = "{% docs note %}A note{% enddocs %}"
    before, names = {}, []
    for number in range(FILES):
        own = [f"m{number}_{each}" for each in range(MODELS)]
        names += own
        before[f"models/f{number}/schema.yml"] = Layout(seed * FILES + number, own).text
        sql = "select " + ", ".join(f'1 as "{column}"' for column in COLUMNS)
        files |= {f"models/f{number}/{name}.sql": sql for name in own}
    project = Project(tmp_path).write(files | {path: text.encode() for path, text in before.items()})
    options, rng = sitegen.Options(project_dir=project.root), random.Random(seed)
    sitegen.run(options)
    old = {node.name: node for node in sitegen.parse(options).of_type("model")}
    typed = {(name, column): rng.choice(TEXTS) for name in names for column in rng.sample(["", *COLUMNS], 2)}
    with (tmp_path / "typed.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(*key, guarded(text)) for key, text in typed.items()]  # or `1e3` would be a number
        csv.writer(file).writerows([("Table", "Column", "Description"), *rows])

    def described(node, column):
        found = node.columns.get(column) if column else node
        return found.description.strip() if found else ""

    for steps in rng.sample([{}, {"from_dictionary": tmp_path / "typed.csv"}], 2):
        notes = sitegen.scaffold(options, write=True, **steps).notes
        assert [note for note in notes if "--overwrite" not in note] == []
        assert sitegen.scaffold(options, **steps).changes == []
    for node in sitegen.parse(options).of_type("model"):
        assert sorted(node.columns) == sorted(COLUMNS)
        assert all(column.data_type in ("integer", "text") for column in node.columns.values())
        for column in ("", *COLUMNS):
            expected = described(old[node.name], column) or typed.get((node.name, column), "")
            assert described(node, column) == expected
    for path, text in before.items():
        after = (project.root / path).read_bytes().decode()
        assert is_kept(plain_lines(text), after.lstrip("\ufeff").splitlines()), path
        assert comments(after) == comments(text)
        assert after.startswith("\ufeff") == text.startswith("\ufeff")
        assert "\r\n" not in text or after.count("\n") == after.count("\r\n")
        assert yaml.safe_load(after)["models"]

    steps = {"from_dictionary": tmp_path / "typed.csv", "overwrite": True}
    assert sitegen.scaffold(options, write=True, **steps).notes == []
    assert sitegen.scaffold(options, **steps).changes == []
    now = {node.name: node for node in sitegen.parse(options).of_type("model")}
    assert {key: described(now[key[0]], key[1]) for key in typed} == typed
