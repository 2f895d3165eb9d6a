"""`docs scaffold`, with and without a dictionary."""

import datetime
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest
import yaml

from tests.support import PROFILES, PROJECT_FILE, Project

pytestmark = pytest.mark.slow

CASES = yaml.safe_load((Path(__file__).parent / "scaffold_cases.yml").read_text())
TABLES = """create schema raw; create table raw.persons (id int); create table raw.주문 (no int);
    create schema landing; create table landing."new events" (day date); create table left_over (id int);
    create schema loads; create table loads.dated (loaded date); create table loads.undated (id int)"""
ENVIRONMENT = {"NAME": "zqname"}


def yaml_of(project):
    files = (path for path in (project.root / "models").rglob("*") if path.suffix in (".yml", ".yaml"))
    return {path.relative_to(project.root / "models").as_posix(): path.read_text() for path in files}


@pytest.fixture(scope="module")
def untouched(tmp_path_factory):
    files = {"dbt_project.yml": PROJECT_FILE, "profiles.yml": PROFILES}
    for folder, case in CASES.items():
        own = {f"{name}.sql": "select 1 as id, 'a' as name" for name in case.get("models", ())}
        files |= {f"models/{folder}/{name}": text for name, text in (own | case.get("files", {})).items()}
    project = Project(tmp_path_factory.mktemp("before") / "shop").write(files)
    project.rows(TABLES)
    project.run("run", env=ENVIRONMENT)
    return project


@pytest.fixture(scope="module")
def written(untouched, tmp_path_factory):
    project = Project(shutil.copytree(untouched.root, tmp_path_factory.mktemp("after") / "shop"))
    (project.root / "models/sources/schema.yml").chmod(0o640)
    project.said = project.run("docs", "scaffold", "--write", env=ENVIRONMENT).stderr
    return project


@pytest.mark.parametrize("folder", CASES)
def test_what_is_written(untouched, written, folder):
    before, case = yaml_of(untouched), CASES[folder]
    changed = {path: text for path, text in yaml_of(written).items() if text != before.get(path)}
    own = {
        path.removeprefix(f"{folder}/"): changed[path] for path in changed if path.startswith(f"{folder}/")
    }
    assert own == case.get("after", {})
    assert [note for note in case.get("notes", ()) if note not in written.said] == []


def test_a_second_run_changes_nothing(written):
    again = written.run("docs", "scaffold", env=ENVIRONMENT)
    assert (again.stdout, again.stderr.splitlines()[-1]) == ("", "There is nothing to add.")
    assert (written.root / "models/sources/schema.yml").stat().st_mode & 0o777 == 0o640


def test_dbt_parses_the_result(written, dbt):
    written.run("parse", "--target-path", "theirs", command=dbt, env=ENVIRONMENT)


def test_the_diff_is_a_patch_of_what_write_does(untouched, written, tmp_path):
    project = Project(shutil.copytree(untouched.root, tmp_path / "shop"))
    before = project.users_files()
    patch = project.run("docs", "scaffold", env=ENVIRONMENT).stdout
    assert project.users_files() == before
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=project.root, check=True)
    assert yaml_of(project) == yaml_of(written)


@pytest.mark.parametrize(
    ("selector", "names"),
    [
        ("fresh", ["fresh", "id", "name"]),
        ("source:raw.people", ["id"]),
        ("source:empty", ["new events", "day"]),
        ("source:beside_the_models", ["left_over", "id"]),
    ],
)
def test_only_what_is_selected_is_added(untouched, selector, names):
    done = untouched.run("docs", "scaffold", "--select", selector, env=ENVIRONMENT)
    added = [line for line in done.stdout.splitlines() if line.startswith("+") and "- name: " in line]
    assert [line.partition("- name: ")[2] for line in added] == names
    assert "Warning" not in done.stderr


def test_a_file_that_cannot_be_read_stops_it(project):
    project.write({"models/a.sql": "select 1 as id", "models/schema.yml": "models:\n  - name: a\n bad"})
    before = project.users_files()
    assert "models/schema.yml, line 3" in project.run("docs", "scaffold", "--write", code=2).stderr
    assert project.users_files() == before


DESCRIBED = """\
models:
  - name: a
    columns:
      - name: id
        description: "{{ doc('key') }}"  # shared
      - name: note
        description: Old words
"""


def test_only_typed_descriptions_come_back(project):
    project.write(
        {
            "models/a.sql": "select 1 as id, 2 as note, 3 as 금액",
            "models/b.sql": "select note from {{ ref('a') }}",
            "models/schema.yml": DESCRIBED,
            "models/key.md": "{% docs key %}The key{% enddocs %}",
        }
    ).run("docs", "generate")
    book = openpyxl.load_workbook(project.root / "target/site/dictionary.xlsx")
    cells = {(row[0].value, row[1].value): row[3] for row in book["Columns"]}
    cells["a", "금액"].value, cells["a", "id"].value = "원 단위\n부가세 포함", "Another key"
    book["Tables"]["C2"] = "All of them"
    book["Columns"].append(["ａ", "nte", "", "Mistyped"])
    book.save(project.root / "typed.xlsx")
    edited = DESCRIBED.replace("Old words", "Newer words")  # the sheet still has the old ones, also for b
    project.write({"models/schema.yml": edited})

    said = project.run("docs", "scaffold", "--from", "typed.xlsx", "--write").stderr
    expected = edited.replace("name: a\n", "name: a\n    description: All of them\n")
    expected += "      - name: 금액\n        description: |-\n          원 단위\n          부가세 포함\n"
    assert yaml_of(project) == {"schema.yml": expected}
    assert "a.id keeps the description that it has" in said
    assert "sheet Columns, row 6: a has no known column 'nte'. Did you mean 'note'?" in said
    project.run("docs", "scaffold", "--from", "typed.xlsx", "--write", "--overwrite")
    assert yaml_of(project) == {"schema.yml": expected.replace("\"{{ doc('key') }}\"", "Another key")}


def described(project):
    (model,) = yaml.safe_load(yaml_of(project)["_models.yml"])["models"]
    return {column["name"]: column["description"] for column in model["columns"]}


def test_what_a_spreadsheet_computed_is_no_description(project):
    cells = {"error": "#N/A", "zero": 0, "day": datetime.date(2024, 1, 2), "truth": True, "code": "007"}
    project.write({"models/a.sql": "select " + ", ".join(f'1 as "{name}"' for name in cells)})
    book = openpyxl.Workbook()
    for row in [("Table", "Column", "Description"), *(("a", *each) for each in cells.items())]:
        book.active.append(row)
    book.save(project.root / "own.xlsx")
    said = project.run("docs", "scaffold", "--from", "own.xlsx", "--write", "--offline").stderr
    assert described(project) == {"code": "007"}
    assert said.count("is left out") == 4 and "row 2: #N/A is left out" in said


def test_rows_find_their_columns_under_merged_cells_and_by_width(project):
    sheet = "テーブル,カラム,説明\na,住所1,半角\n,住所１,全角\n,ＩＤ,番号\n,,\n,other,after a gap\n"
    project.write({"models/a.sql": "select 1 as 住所1, 2 as 住所１, 3 as id, 4 as other", "own.csv": sheet})
    said = project.run("docs", "scaffold", "--from", "own.csv", "--write", "--offline").stderr
    assert described(project) == {"住所1": "半角", "住所１": "全角", "id": "番号"}
    assert "row 6: No table is called" in said


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "d.csv",
            "Table,Column,Description\na,id,설명".encode("cp949"),
            "d.csv, line 2: The file is not UTF-8",
        ),
        ("d.csv", b"Table,Notes\na,b", "No row has the headings Table and Description"),
        ("d.csv", b"Table,Column,Description\na,id,one, two", "row 2: It has more cells than"),
        ("d.csv", b'Table,Column,Description\na,id,"open\na,b,c', "This is not valid CSV"),
        (
            "d.csv",
            b"Table;Column;Description\na;id;x\nA;ID;y",
            "row 3: a.ID has another description in d.csv, row 2",
        ),
        ("d.xlsx", b"Table,Column,Description", "This is not a workbook that can be read"),
        ("d.xls", b"", "Only .xlsx and .csv files are read"),
    ],
)
def test_a_bad_dictionary_is_refused(project, name, content, message):
    project.write({"models/a.sql": "select 1 as id", name: content})
    assert message in project.run("docs", "scaffold", "--from", name, "--write", code=2).stderr
    assert yaml_of(project) == {}
