"""File names are UTF-8 whatever the locale, and one that is not is refused by name."""

import os
import sys

import pytest

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
NOT_UTF8 = {
    b"models/caf\xe9.sql": "select 1 as id",
    b"models/caf\xe9/a.sql": "select 1 as id",
    b"models/caf\xe9.yml": "version: 2",
    b"models/caf\xe9.md": "{% docs a %}A{% enddocs %}",
    b"macros/caf\xe9.sql": "{% macro a() %}{% endmacro %}",
    b"seeds/caf\xe9.csv": "id\n1\n",
}


@pytest.mark.parametrize("name", NOT_UTF8)
def test_a_name_that_is_not_utf8_is_refused(project, name):
    output = project.write({os.fsdecode(name): NOT_UTF8[name]}).run("parse", code=2).output
    assert name.decode(errors="backslashreplace") in output and "not UTF-8" in output


def test_a_file_that_is_not_read_may_have_any_name(project):
    project.write({os.fsdecode(b"models/caf\xe9.png"): b"", "models/a.sql": "select 1 as id"}).run("parse")


def test_a_python_caller_in_an_ascii_locale_is_told_what_to_set(project):
    script = "import sitegen\ntry: sitegen.parse()\nexcept sitegen.SitegenError as error: print(error.hint)"
    project.write({"models/café.sql": "select 1 as id"})
    assert "PYTHONUTF8=1" in project.run(env=ASCII_LOCALE, command=(sys.executable, "-c", script)).output


def test_an_ascii_locale_gives_the_same_names(project):
    project.write({"seeds/thé.csv": "id\n1\n", "models/été/café.sql": "from {{ ref('thé') }}"})
    project.run("docs", "generate", "--build", "--select", "+café", env=ASCII_LOCALE)
    assert project.statuses() == {"thé": "success", "café": "success"}
    assert project.rows("from café") == [(1,)]
    assert (project.root / "target/compiled/shop/models/été/café.sql").is_file()
