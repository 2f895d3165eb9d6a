"""Commands in awkward surroundings: closed streams, narrow encodings, read-only folders, damaged records."""

import os
import shlex
import subprocess
import sys

import pytest

from sitegen.confinement import can_confine, confined_thread
from tests.parts import unavailable

SITEGEN = f"{shlex.quote(sys.executable)} -m sitegen"
CHAIN = {"models/m0.sql": "select 1 as id"} | {
    f"models/m{n}.sql": f"from {{{{ ref('m{n - 1}') }}}}" for n in range(1, 30)
}


def shell(project, line, **settings):
    return project.run(line, command=["bash", "-o", "pipefail", "-c"], **settings)


@pytest.mark.parametrize("redirection", ["| head -1", "2>&1 | true", ">&-", ">&- 2>&- <&-"])
def test_a_build_finishes_when_nobody_reads_its_output(project, redirection):
    shell(project.write(CHAIN), f"{SITEGEN} build {redirection}")
    assert project.rows("from m29") == [(1,)]


@pytest.mark.parametrize("command", ["build", "ls", "show -s 주문", "lineage 주문.값", "docs generate"])
def test_a_latin_1_terminal_gets_escapes(project, command):
    project.write({"models/주문.sql": "select '한' as 값"})
    assert "\\u" in shell(project, f"{SITEGEN} {command}", env={"PYTHONIOENCODING": "latin-1"}).output


def test_lineage_works_where_nothing_can_be_written(project):
    if not can_confine():
        unavailable("This system cannot make a folder read-only for root")
    project.write(CHAIN).rows("select 1")
    with confined_thread([]) as read_only:
        assert "m0.id" in read_only.submit(project.run, "lineage", "m29.id").result().output
    assert sorted(os.listdir(project.root)) == ["db.duckdb", "dbt_project.yml", "models", "profiles.yml"]  # noqa: PTH208


DAMAGE = {
    "emptied": lambda content: b"",
    "not text": lambda content: b"\xff\xfe" + content,
    "cut in its first line": lambda content: content[:40],
    "a result overwritten": lambda content: content.replace(b'"status":"success"', b"\0\0\0"),
    "a flag of the wrong type": lambda content: content.replace(b'"select":[]', b'"select":7'),
    "an unknown command": lambda content: content.replace(b'"command":"run"', b'"command":"rum"'),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_retry_refuses_a_damaged_record(project, damage):
    ticks = "{{ config(materialized='incremental') }} select 1 as id"
    project.write({"models/ticks.sql": ticks, "models/broken.sql": "select nope"}).run("run", code=1)
    [record] = project.root.glob(".sitegen/results/*/*.jsonl")
    record.write_bytes(DAMAGE[damage](record.read_bytes()))
    assert "damaged" in project.run("retry", code=2).output
    assert project.rows("from ticks") == [(1,)]
    project.run("docs", "generate", "--no-build")


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_kill_around_a_commit_never_repeats_rows(project, moment):
    """The process dies at a statement of the second build: the one before its commit, or just after it."""
    ticks = "{{ config(materialized='incremental') }} select {{ var('day') }} as day"
    project.write({"models/ticks.sql": ticks}).run("run", "--vars", "{day: 1}")
    script = f"""if True:
        import os, sitegen
        from sitegen.warehouse.duckdb.connection import DuckDBConnection as Connection
        def execute(self, sql, *rest, usual=Connection.execute):
            reply = usual(self, sql, *rest)
            if sql.strip().startswith({"insert" if moment == "before" else "commit"!r}):
                os._exit(9)
            return reply
        Connection.execute = execute
        sitegen.run(sitegen.Options(vars={{"day": 2}}))
    """
    assert subprocess.run([sys.executable, "-c", script], cwd=project.root).returncode == 9
    if moment == "after":
        project.run("docs", "generate", "--no-build", "--strict", "--vars", "{day: 2}", code=1)
        assert "may have committed ticks" in project.run("retry", code=2).output
        project.run("retry", "--in-doubt", "skip")
    else:
        project.run("retry")
    assert project.rows("from ticks order by 1") == [(1,), (2,)]
