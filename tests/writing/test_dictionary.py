"""The site's dictionary.xlsx and dictionary.csv."""

import csv
import io

import openpyxl
import pytest

from sitegen.site.dictionary.reading import read_typed
from tests.support import PROFILES, PROJECT_FILE, Project

AWKWARD = {
    "formula": "=1+1",
    "listed": '- 하나\n- 二つ, "three"',
    "marked": "<b>&amp;</b> _x0041_ 😀",
    "rich": "<r>x</r>",
    "quoted": "'=already",
    "wide": "＝SUM(A1)",
    "zeros": "007",
    "month": "2024年1月",
    "truth": "true",
    "error": "#N/A",
}
FILES = {
    "dbt_project.yml": PROJECT_FILE,
    "profiles.yml": PROFILES,
    "seeds/people.csv": "id,이메일\n1,a@b\n",
    "models/users.sql": "select id, lower(이메일) || id as mail, 1 as one from {{ ref('people') }}",
    "models/texts.sql": "select " + ", ".join(f"1 as {name}" for name in AWKWARD),
    "models/secret.sql": "{{ config(docs={'show': false}) }} select 1 as kumquat",
    "models/below.sql": "select kumquat as k, 2 as {{ env_var('NAME') }} from {{ ref('secret') }}",
    "models/all.yml": f"""
        groups: [{{name: crm, owner: {{name: 김민수}}}}]
        seeds:
          - name: people
            columns: [{{name: id, description: 번호}}, {{name: 이메일, config: {{tags: [pii]}}}}]
        models:
          - name: users
            description: Those who signed up
            config: {{group: crm}}
            columns: [{{name: id, data_tests: [unique, not_null]}}, {{name: dropped}}]
          - name: texts
            columns: {[{"name": name, "description": text} for name, text in AWKWARD.items()]}
    """.replace("'- 하나\\n- 二つ, \"three\"'", '"- 하나\\n- 二つ, \\"three\\""'),
}
ENVIRONMENT = {"NAME": "zqname"}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("shop")).write(FILES)
    project.run("docs", "generate", env=ENVIRONMENT)
    return project


def csv_rows(path):
    return list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))


def test_each_published_column_has_a_row(shop):
    book = openpyxl.load_workbook(shop.root / "target/site/dictionary.xlsx")
    columns, tables = ([[cell or "" for cell in row] for row in sheet.values] for sheet in book)
    assert [row[:8] for row in columns if row[0] != "texts"] == [
        ["Table", "Column", "Type", "Description", "Origin", "Tests", "Owner", "Personal data"],
        ["below", "k", "INTEGER", "", "secret", "", "", ""],
        ["users", "id", "INTEGER", "번호", "people.id", "not_null, unique", "김민수", ""],
        ["users", "mail", "VARCHAR", "", "people.id, people.이메일", "", "김민수", "yes"],
        ["users", "one", "INTEGER", "", "", "", "김민수", ""],
        ["people", "id", "INTEGER", "번호", "people.id", "", "", ""],
        ["people", "이메일", "VARCHAR", "", "people.이메일", "", "", "yes"],
    ]
    assert [row[0] for row in tables] == ["Table", "below", "texts", "users", "people"]
    assert tables[3][:3] == ["users", "model", "Those who signed up"]
    in_csv = csv_rows(shop.root / "target/site/dictionary.csv")
    assert [row for row in in_csv if row[0] != "texts"] == [row for row in columns if row[0] != "texts"]
    assert {cell.data_type for row in book["Columns"] for cell in row if cell.value} == {"s"}


def test_the_workbook_keeps_text_as_text(shop):
    sheet = openpyxl.load_workbook(shop.root / "target/site/dictionary.xlsx")["Columns"]
    assert {row[1]: row[3] for row in sheet.values if row[0] == "texts"} == AWKWARD
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", f"A1:J{sheet.max_row}")
    assert sheet.column_dimensions["D"].number_format == "@" and sheet.column_dimensions["I"].hidden


def test_the_files_are_written_again_only_when_a_cell_changes(tmp_path):
    project = Project(tmp_path).write({"dbt_project.yml": PROJECT_FILE, "profiles.yml": PROFILES})

    def file_after(sql):
        project.write({"models/a.sql": sql}).run("docs", "generate", "--offline")
        found = (tmp_path / "target/site/dictionary.xlsx").stat()
        return found.st_ino, found.st_mtime_ns

    assert file_after("select 1 as id") == file_after("select 2 as id") != file_after("select 2 as n")


def test_no_cell_of_the_csv_becomes_a_formula_or_a_value(shop):
    path = shop.root / "target/site/dictionary.csv"
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert {row[1]: row[3] for row in csv_rows(path) if row[0] == "texts"} == {
        name: text if text[0] == "<" else f"'{text}" for name, text in AWKWARD.items()
    }


@pytest.mark.parametrize("name", ["dictionary.xlsx", "dictionary.csv"])
def test_the_files_are_linked_stable_and_hold_nothing_typed(shop, name):
    path = shop.root / "target/site" / name
    assert f'href="{name}"' in (path.parent / "index.html").read_text()
    assert read_typed(path, []) == []
    shop.run("docs", "generate", "--no-build", "--output", "again", env=ENVIRONMENT | {"TZ": "Asia/Seoul"})
    assert (shop.root / "again" / name).read_bytes() == path.read_bytes()


def test_the_csv_saved_as_a_workbook_holds_nothing_typed(shop, tmp_path):
    book = openpyxl.Workbook()
    for row in csv_rows(shop.root / "target/site/dictionary.csv"):
        book.active.append(row)
    book.active.append(["texts", "formula", "", "'=2+2"])
    book.save(tmp_path / "saved.xlsx")
    assert [typed.description for typed in read_typed(tmp_path / "saved.xlsx", [])] == ["=2+2"]
