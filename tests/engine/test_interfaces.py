"""The Python API, the terminal, the manual and the installed package."""

import contextlib
import gc
import os
import pty
import re
import shutil
import subprocess
import sys

import click
import pytest

import sitegen
from sitegen.cli.main import cli
from tests.support import REPOSITORY, Project


def test_the_api_builds_and_generates_from_any_folder(project, capfd):
    class Listener(sitegen.Progress):
        def finished(self, node, result):
            heard.append((node.name, result.status))

    heard = []
    project.write(
        {
            "models/a.sql": "select {{ var('n') }} as n",
            "models/b.sql": "select n + 1 as m from {{ ref('a') }}",
        }
    )
    options = sitegen.Options(project_dir=project.root, vars={"n": 2})
    assert sitegen.build(options, Listener()).succeeded
    assert heard == [("a", "success"), ("b", "success")]
    assert project.rows("from b") == [(3,)]
    site = sitegen.generate(options, build=False).site
    assert (site.folder / "index.html").exists()
    assert site.lineage["model.shop.b"].columns["m"].expression == "n + 1"
    with pytest.raises(sitegen.SitegenError) as raised:
        sitegen.parse(sitegen.Options(project_dir=project.write({"models/c.sql": "\n{{ ref('z') }}"}).root))
    assert (raised.value.path, raised.value.line) == ("models/c.sql", 2)
    assert capfd.readouterr() == ("", "")


def test_the_api_leaves_the_interpreter_and_the_database_as_it_found_them(project):
    options, before = sitegen.Options(project_dir=project.root), (gc.get_threshold(), sys.getswitchinterval())
    project.write({"models/a.sql": "select 1 as n"})
    sitegen.generate(options)
    project.write({"models/b.sql": "{{ ref('z') }}"})
    with pytest.raises(sitegen.SitegenError) as kept_with_its_traceback:
        sitegen.generate(options, build=False)
    assert kept_with_its_traceback.value.path == "models/b.sql"
    assert (gc.get_threshold(), sys.getswitchinterval()) == before
    assert project.rows("from a") == [(1,)]


def test_profiles_are_found_where_dbt_finds_them_and_then_in_the_project(project, tmp_path):
    def target(*flags, **env):
        done = elsewhere.run(
            "debug", "--project-dir", project.root, *flags, env={"HOME": str(tmp_path / "home")} | env
        )
        return re.search(r"target name +(\w+)", done.stdout)[1]

    def profile(name):
        return f"shop: {{target: {name}, outputs: {{{name}: {{type: duckdb}}}}}}"

    elsewhere = Project(tmp_path / "elsewhere").write(
        {"flag/profiles.yml": profile("flag"), "env/profiles.yml": profile("env")}
    )
    assert target() == "dev"
    Project(tmp_path).write({"home/.dbt/profiles.yml": profile("home")})
    assert target() == "home"
    elsewhere.write({"profiles.yml": profile("working")})
    assert target() == "working"
    assert target(DBT_PROFILES_DIR="env") == "env"
    assert target("--profiles-dir", "flag", DBT_PROFILES_DIR="env") == "flag"


def test_a_terminal_gets_a_bar_and_a_log_gets_lines(project):
    project.write({"models/fine.sql": "select 1", "models/broken.sql": "select nope"})
    ours, theirs = pty.openpty()
    command, env = [sys.executable, "-m", "sitegen", "run"], os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, cwd=project.root, stdout=theirs, stderr=theirs, env=env):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    assert "━" in shown.decode()
    assert b"model broken" in shown
    assert b"model fine" not in shown
    logged = project.run("run", code=1).output
    assert "model fine" in logged
    assert "\x1b" not in logged


def test_help_imports_no_heavy_library():
    script = (
        "import sys; from sitegen.cli.main import cli\n"
        "cli(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    )
    for args in (["--help"], ["docs", "--help"], ["docs", "generate", "--help"]):
        modules = subprocess.check_output([sys.executable, "-c", script, *args], text=True).split()
        assert not {"duckdb", "jinja2", "sqlglot", "rich", "yaml", "msgspec", "agate"} & set(modules)


def commands(group, prefix):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield from (
            commands(command, f"{prefix} {name}")
            if isinstance(command, click.Group)
            else [(f"{prefix} {name}", command)]
        )


def test_the_manual_names_every_command_flag_and_function():
    manual = "".join(page.read_text("utf-8") for page in (REPOSITORY / "docs").glob("*.md"))
    wanted = {f"sitegen.{name}" for name in sitegen.__all__}
    for name, command in commands(cli, "sitegen"):
        wanted |= {
            name,
            *(
                option.opts[0]
                for option in command.params
                if isinstance(option, click.Option) and not option.hidden
            ),
        }
    assert sorted(text for text in wanted if not re.search(rf"{re.escape(text)}(?![\w-])", manual)) == []


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_manuals_links_lead_somewhere():
    pages, broken = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")], []
    for page in pages:
        text = re.sub(r"`[^`\n]*`", "", prose_of(page))
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / (name or page.name)
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    readme = prose_of(REPOSITORY / "README.md")
    assert [page.name for page in REPOSITORY.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_files_that_the_manual_names_exist():
    manual = "".join(map(prose_of, REPOSITORY.glob("docs/*.md")))
    named = re.findall(r"`((?:sitegen|tests|themes|benchmarks)/[\w./-]+)`", manual)
    assert [
        name for name in named if "/sizes." not in name and not (REPOSITORY / name).exists()
    ] == []  # an example


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(tmp_path, source):
    clone = tmp_path / "clone"
    for name in ("sitegen", "themes", "example"):
        shutil.copytree(
            REPOSITORY / name, clone / name, ignore=shutil.ignore_patterns("target", "*.duckdb", ".sitegen")
        )
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(REPOSITORY / name, clone)
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    if source == "wheel":
        subprocess.run([*pip, "wheel", *offline, "--wheel-dir", tmp_path, clone], check=True)
        requirement = next(tmp_path.glob("*.whl"))
    else:
        for args in (
            ["init", "-q"],
            ["add", "."],
            ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "x"],
        ):
            subprocess.run(["git", "-C", clone, *args], check=True)
        requirement = f"git+{clone.as_uri()}"
    subprocess.run([*pip, "install", *offline, "--target", tmp_path / "installed", requirement], check=True)
    example = Project(shutil.move(clone / "example", tmp_path))
    shutil.rmtree(clone)
    env = {"PYTHONPATH": str(tmp_path / "installed")}
    origin = example.run(
        "-c", "import sitegen.site.theme as t; print(t.__file__)", command=[sys.executable], env=env
    )
    assert origin.stdout.startswith(env["PYTHONPATH"])
    output = example.run("docs", "generate", env=env, command=[tmp_path / "installed/bin/sitegen"]).output
    assert "1 warned" in output
    assert "1 stale" in output
    assert list(example.root.glob("target/site/**/*.css"))
    Project(tmp_path).run("init", "starter", env=env)
    Project(tmp_path / "starter").run("build", env=env)
