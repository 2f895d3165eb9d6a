"""Caches and worker processes change nothing but the time."""

import os
import random
import re
import shutil
import subprocess
import sys
from functools import partial

import msgspec
import pytest

from sitegen.manifest.facts import Facts
from sitegen.manifest.history.adding import with_runs
from sitegen.manifest.results import Result, Run, TableColumn
from sitegen.parallel import Workers
from sitegen.pipeline import trace
from sitegen.pipeline.options import Options
from sitegen.site.language.messages import ENGLISH
from sitegen.site.rendering import environment
from sitegen.site.settings import DEFAULT_THEME
from sitegen.site.text import markdown
from sitegen.site.text.highlight import Highlighter
from tests.pages.support import Site
from tests.stages import read_facts, render_site


@pytest.fixture
def facts(example):
    return read_facts(Options(project_dir=example.folder.parent.parent))


def render(facts, folder, **options):
    return render_site(facts, folder, **options)


def everything(folder):
    return Site(folder / "site").files() | {"lineage": (folder / "lineage.json").read_bytes()}


def edit(facts: Facts, chance):
    node = chance.choice(facts.manifest.of_type("model"))
    node_id, word = node.unique_id, f"word{chance.randrange(1000)}"
    test = chance.choice(facts.manifest.of_type("test"))
    failure = Result(unique_id=test.unique_id, status="fail", started_at=2e9, fingerprint=test.fingerprint)
    compiled = facts.compiled[node_id]
    edits = [
        lambda: setattr(node, "description", f"[{word}](#!/model/model.taxi.fct_trips)"),
        lambda: [setattr(column, "description", word) for column in node.columns.values()],
        lambda: node.tags.append(word),
        lambda: node.config.update(docs={"show": node.is_hidden}),
        lambda: setattr(node, "fingerprint", word),
        lambda: setattr(compiled, "sql", f"select *, 1 as {word} from ({compiled.sql}\n)"),
        lambda: setattr(compiled, "read_environment", True),
        lambda: chance.choice(list(facts.tables.values())).columns.append(TableColumn(word, "TEXT")),
        lambda: setattr(
            facts,
            "history",
            with_runs(facts.history, [Run(run_id=word, command="test", started_at=2e9, results=[failure])]),
        ),
        lambda: facts.manifest.nodes.pop(test.unique_id),
    ]
    chance.choice(edits)()


def damage(folder, chance):
    path = chance.choice(sorted([*(folder / "sitegen-cache").iterdir()] * 30 + [*folder.glob("site/*/*.*")]))
    content = bytearray(path.read_bytes() or b" ")
    content[chance.randrange(len(content))] ^= 1
    chance.choice([path.unlink, lambda: path.write_bytes(content), lambda: path.write_bytes(content[:40])])()


@pytest.mark.slow
def test_after_any_edits_a_warm_site_equals_a_cold_one(facts, tmp_path):
    chance = random.Random(7)
    with Workers(0) as workers:
        render(facts, tmp_path / "warm", workers=workers)
        for turn in range(16):
            for _ in range(chance.randint(1, 3)):
                edit(facts, chance)
            if turn % 2:
                damage(tmp_path / "warm", chance)
            render(facts, tmp_path / "warm", workers=workers)
            render(facts, tmp_path / str(turn))
            assert everything(tmp_path / "warm") == everything(tmp_path / str(turn))
    assert Site(tmp_path / "warm/site").broken_links() == []


def test_a_new_description_traces_nothing_and_renders_only_the_pages_that_show_it(
    facts, tmp_path, monkeypatch
):
    render(facts, tmp_path)
    before = {path: path.stat().st_ino for path in (tmp_path / "site").rglob("*.html")}
    monkeypatch.setattr(trace, "load_tracer", None)
    facts.manifest.nodes["model.taxi.dim_dates"].description = "The calendar."
    facts.generated_at += 600
    report = render(facts, tmp_path)
    changed = [path for path, inode in before.items() if path.stat().st_ino != inode]
    assert report.rendered == len(changed)
    assert [path.name for path in changed if "The calendar." not in path.read_text("utf-8")] == ["index.html"]


def test_workers_write_the_same_site_and_small_projects_start_none(facts, tmp_path):
    with Workers(2) as workers:
        render(facts, tmp_path / "alone", workers=workers)
        assert workers.running == 0
        workers.start_for("render", 10_000)
        assert set(_until_a_worker_helps(workers)) > {os.getpid()}
        render(facts, tmp_path / "helped", workers=workers)
    assert everything(tmp_path / "alone") == everything(tmp_path / "helped")


def _outputs(project):
    """Every file of the target folder but the caches, less the times and ids of the command itself."""
    varying = re.compile(rb'"(generated_at|invocation_id)":"[^"]*"|"seen_at":[\d.]+|<time .*?</time>')
    target = project.root / "target"
    files = (path for path in target.rglob("*") if path.is_file() and "sitegen-cache" not in path.parts)
    return {str(path.relative_to(target)): varying.sub(b"", path.read_bytes()) for path in files}


def test_edits_to_a_project_big_enough_for_workers_give_what_a_cold_run_on_one_core_gives(project):
    def model(number, column="id"):
        parent = f"{{{{ ref('m{number // 2}') }}}}" if number else "(select 1 as id)"
        return {f"models/m{number}.sql": f"select id, id + 1 as {column}_next from {parent}"}

    def described(number, text):
        meta = "{since: 2024-01-31, 7: seven}"
        column = f"{{name: id, description: {text}, tests: [unique]}}"
        return {f"models/m{number}.yml": f"models: [{{name: m{number}, meta: {meta}, columns: [{column}]}}]"}

    for number in range(130):
        project.write(model(number) | (described(number, "Key") if number % 9 == 0 else {}))
    project.run("docs", "generate")
    chance = random.Random(5)
    pin = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
    one_core = (sys.executable, "-c", f"{pin}; from sitegen.cli.main import main; main()")
    for word in ("주문", "one", "two"):
        project.write(described(chance.randrange(9), word) | model(chance.randrange(130), word))
        project.run("docs", "generate", "--no-build")
        warm = _outputs(project)
        for name in ("sitegen-cache", "site", "compiled"):
            shutil.rmtree(project.root / "target" / name)
        project.run("docs", "generate", "--no-build", command=one_core)
        assert warm == _outputs(project)
        assert word.encode() in warm["manifest.json"]


def test_the_theme_renders_the_same_in_the_sandbox(facts, tmp_path):
    shutil.copytree(DEFAULT_THEME / "templates", tmp_path / "theme/templates")
    (tmp_path / "sitegen.yml").write_text("theme: theme")
    render_site(facts, root=tmp_path, target=tmp_path / "sandboxed")
    (tmp_path / "sitegen.yml").unlink()
    render_site(facts, root=tmp_path, target=tmp_path / "direct")
    assert everything(tmp_path / "sandboxed") == everything(tmp_path / "direct")


def test_a_compiled_template_that_is_stale_or_damaged_is_not_used(tmp_path, monkeypatch):
    def rendered(source):
        return environment.theme_environment({"a": source}, True, ENGLISH).get_template("a").render(x="<")

    monkeypatch.setattr(sys, "pycache_prefix", str(tmp_path))
    assert [rendered("one{{ x }}"), rendered("two{{ x }}")] == ["one&lt;", "two&lt;"]
    [kept] = tmp_path.rglob("*.theme/en/*")
    kept.write_bytes(kept.read_bytes().replace(b"two", b"six"))
    assert rendered("two{{ x }}") == "two&lt;"


def test_a_simple_description_is_what_the_parser_would_make_of_it(monkeypatch):
    def both(text):
        return markdown.to_html(text, {}, 2, Highlighter()), markdown.plain_text(text)

    chance = random.Random(3)
    pieces = [
        *"ab1 ,.;?)(-'/、。_*`:@가",
        *"   ",
        "www",
        "**a**",
        "**a b**",
        "`a_b`",
        "`_`",
        "a_b",
        "x.com",
        "http",
    ]
    texts = ["".join(chance.choices(pieces, k=chance.randint(1, 7))) for _ in range(40_000)]
    quick = {text: both(text) for text in texts if markdown._SIMPLE.fullmatch(text)}
    monkeypatch.setattr(markdown, "_SIMPLE", re.compile("(?!)"))
    assert len(quick) > 500
    assert [text for text, made in quick.items() if made != both(text)] == []


def _process_id(_):
    return os.getpid()


def _fails_elsewhere(home, how, item):
    if os.getpid() != home:
        os._exit(1) if how == "dies" else 1 / 0
    return item + len(msgspec.json.encode(list(range(20_000))))


def _until_a_worker_helps(workers):
    while len(set(ids := list(workers.map("render", _process_id, range(400))))) < 2:
        pass
    return ids


@pytest.mark.parametrize("how", ["dies", "raises"])
def test_what_a_worker_fails_at_is_done_by_the_caller(how):
    with Workers(1) as workers:
        _until_a_worker_helps(workers)
        work = partial(_fails_elsewhere, os.getpid(), how)
        assert list(workers.map("render", work, range(300))) == list(map(work, range(300)))


def test_a_mistake_that_a_worker_meets_is_reported_as_itself(project):
    """The last page of all, so that a worker meets it after writing others."""
    page = (DEFAULT_THEME / "templates/node.html").read_text("utf-8")
    typo = "{% if entry.name == 'm299' %}{{ entry.nmae }}{% endif %}"
    project.write({f"models/m{n:03}.sql": f"select {n} as id" for n in range(300)})
    project.write({"theme/templates/node.html": page.replace("{% endblock %}", typo + "{% endblock %}")})
    output = (
        project.write({"sitegen.yml": "theme: theme"}).run("docs", "generate", "--no-build", code=2).output
    )
    assert "theme/templates/node.html" in output
    assert "nmae" in output


def test_a_script_needs_no_main_guard(project):
    script = """
        import sitegen
        from sitegen.parallel import Workers
        print("started")
        closing = Workers.close
        Workers.close = lambda pool: (print("workers:", pool.running), closing(pool))
        print("pages:", sitegen.generate(build=False).site.pages > 250)
    """
    project.write({f"models/m{n}.sql": f"select {n} as id" for n in range(250)} | {"script.py": script})
    done = subprocess.run([sys.executable, "script.py"], cwd=project.root, capture_output=True, text=True)
    workers = min(6, len(os.sched_getaffinity(0)) - 1)
    assert (done.stdout, done.stderr) == (f"started\nworkers: {workers}\npages: True\n", "")
