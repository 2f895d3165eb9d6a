"""Parsing and compiling only what has changed gives what doing everything at once gives."""

import pickle
import random
import shutil
import textwrap
import time
from pathlib import Path

import pytest
import yaml

import sitegen
from sitegen.cache import Cache
from sitegen.parallel import Workers
from sitegen.project import families, yaml_parts
from sitegen.project.nodes import declarations
from sitegen.runner.compiler import Compiler
from tests.stages import read_facts

EDITS = yaml.safe_load((Path(__file__).parent / "edits.yml").read_text("utf-8"))
FORMS = {(kind, name): forms for kind, parts in EDITS.items() for name, forms in parts.items()}


class Heard(sitegen.Progress):
    def __init__(self):
        self.messages = []
        self.note = self.output = self.warn = self.messages.append


class Edited:
    def __init__(self, project, monkeypatch):
        self.project, self.monkeypatch, self.options = project, monkeypatch, {}
        for part, forms in FORMS.items():
            self.set(part, forms[0])

    def set(self, part, form):
        kind, name = part
        if kind == "options":
            self.options[name] = form
        elif kind == "environment":
            self.monkeypatch.delenv(name, False) if form is None else self.monkeypatch.setenv(name, form)
            time.tzset()
        elif form is not None or (self.project.root / name).exists():
            self.project.write({name: form})

    def parse(self, command=sitegen.parse):
        heard = Heard()
        try:
            made = repr(command(sitegen.Options(project_dir=self.project.root, **self.options), heard))
        except sitegen.SitegenError as error:
            made = sorted(map(str, getattr(error, "errors", [error])))
        return made, sorted(heard.messages)

    def parse_as_one_family_with_no_cache(self, command=sitegen.parse):
        with self.monkeypatch.context() as patch:
            patch.setattr(families, "_leaders", lambda names: [0] * len(names))
            patch.setattr(Cache, "get", lambda *_: None)
            patch.setattr(Cache, "save", lambda *_: None)
            return self.parse(command)


@pytest.fixture
def edited(project):
    with pytest.MonkeyPatch.context() as monkeypatch:
        yield Edited(project, monkeypatch)
    time.tzset()


@pytest.fixture
def parsed(monkeypatch):
    """The names of the nodes that were really parsed."""
    names, parse = set(), declarations.FamilyParser.parse

    def spy(parser, family):
        found = parse(parser, family)
        names.update(node.name for node in found.nodes)
        return found

    monkeypatch.setattr(declarations.FamilyParser, "parse", spy)
    return names


@pytest.mark.slow
def test_after_any_edits_a_warm_parse_equals_a_cold_one(edited, project):
    chance, cache, sound = random.Random(11), project.root / "target/sitegen-cache/parse", 0
    settings = [part for part in FORMS if part[0] != "files"]
    for part, form in [(part, form) for part, forms in FORMS.items() for form in forms[1:]]:
        others = [*chance.sample(settings, 2), *chance.sample(list(FORMS), 2)]
        for changed, new in [(part, form), *((other, chance.choice(FORMS[other])) for other in others)]:
            edited.set(changed, new)
            warm = edited.parse()
            assert warm == edited.parse_as_one_family_with_no_cache(), (changed, new)
            sound += isinstance(warm[0], str)
        for changed in (part, *others):
            edited.set(changed, FORMS[changed][0])
        if chance.random() < 0.2:
            content = bytearray(cache.read_bytes())
            content[chance.randrange(len(content))] ^= 1
            cache.write_bytes(content[: chance.choice([40, len(content)])])
        assert edited.parse() == edited.parse_as_one_family_with_no_cache()
    assert sound > 150


def in_any_order(options, progress):
    manifest = sitegen.parse(options, progress)
    return sorted(map(repr, [*manifest.nodes.values(), *manifest.disabled, *manifest.macros.values()]))


ENTRIES = [
    "- name: a\n  description: |+\n    Kept\n\n  columns:\n  - {name: id, tests: [unique]}\n",
    '- name: b\n  description: "One\n- name: c\n  string"\n',
    "- name: d\n  columns: [\n- x, {name: id}]\n",
    "-\n  name: e\n  descripton: Misspelt\n# - name: f\n",
    "- name: f\n  meta: &shared {k: 1}\n- name: g\n  meta: *shared\n",
    "- name: h\n  columns:\n  - name: id\n    description: >\n      - name: i\n    tests: [not_null]\n",
    '- name: i\n  description: "Two\u2028lines"\n',
    "- name: j\n  versions: [{v: 1, defined_in: j}]\n",
    "- name: a\n",
]
SECTIONS = [
    "version: 2\n",
    "# a comment\n\n",
    "sources:\n- name: s\n  tables:\n  - {name: t, columns: [{name: id, tests: [unique]}]}\n- name: r\n",
    "exposures: # all\n\n- {name: x, type: ml, owner: {name: K}}\n- {name: y, type: ml, owner: {name: K}}\n",
    "unit_tests:\n- {name: u, model: h, given: [], expect: {rows: []}}\n",
    "groups: [{name: g, owner: {name: K}}]\n",
    "note: 'Quoted\nseeds:\n- name: z\nend: text'\n",
    "models: [{name: c}]\n",
]


def test_a_yaml_file_read_in_parts_gives_what_it_gives_whole(project, monkeypatch):
    chance, edited, cut = random.Random(5), Edited.__new__(Edited), 0
    edited.project, edited.monkeypatch, edited.options = project, monkeypatch, {}
    project.write({f"models/{name}.sql": "select 1 as id" for name in "abcdefghij"})
    for _ in range(60):
        entries = textwrap.indent("".join(chance.sample(ENTRIES, 3)), chance.choice(["", "  "]))
        sections = [*chance.sample(SECTIONS, 3), f"models:\n{entries}"]
        text = chance.choice(["", "---\n"]) + "".join(chance.sample(sections, 4))
        project.write({"models/all.yml": text})
        whole = edited.parse_as_one_family_with_no_cache(in_any_order)
        with monkeypatch.context() as patch:
            patch.setattr(yaml_parts, "SMALLEST_CUT", 0)
            assert edited.parse(in_any_order) == whole, text
            cut += bool(yaml_parts.yaml_parts(text))
    assert cut > 15


def test_only_the_edited_entry_of_a_large_file_is_parsed_again(project, parsed):
    entries = [f"  - name: m{n}\n    description: {'word ' * 1000}\n" for n in range(5)]
    project.write({f"models/m{n}.sql": "select 1" for n in range(5)})
    options = sitegen.Options(
        project_dir=project.write({"models/all.yml": "models:\n" + "".join(entries)}).root
    )
    sitegen.parse(options)
    entries[1] += "    columns: [{name: id}]\n"
    project.write({"models/all.yml": "models:\n" + "".join(entries)})
    parsed.clear()
    assert [node.patch_line for node in sitegen.parse(options).nodes.values()] == [2, 4, 7, 9, 11]
    assert parsed == {"m1"}


@pytest.mark.parametrize(
    ("file", "number"),
    [*(("models/orders.sql", n) for n in range(3, 10)), ("dbt_project.yml", 4), ("macros/naming.sql", 1)],
)
def test_a_file_sees_every_setting_that_it_reads(edited, file, number):
    edited.set(("files", file), FORMS["files", file][number])
    edited.parse()
    for part in (part for part in FORMS if part[0] != "files"):
        for value in reversed(FORMS[part][:2]):
            edited.set(part, value)
            assert edited.parse() == edited.parse_as_one_family_with_no_cache(), part


def described(options, progress):
    return read_facts(options, progress).manifest


@pytest.mark.parametrize(
    "files",
    [
        {"models/new.sql": "select {{ env_var('SHOP_LIMIT') }} from {{ ref('other', 'orders') }}"},
        {"models/new.sql": "{{ config(tags=var('alias')) }} select 1"},
        {"models/new.yml": "exposures: [{name: e, type: ml, url: \"{{ env_var('SHOP_LIMIT') }}\"}]"},
        {"dbt_project.yml": "{name: shop, profile: shop, models: {+tags: \"{{ env_var('SHOP_LIMIT') }}\"}}"},
    ],
)
def test_strict_and_describing_parses_share_the_cache(edited, files):
    edited.project.write(files)
    for limit in (None, "5", None):
        edited.set(("environment", "SHOP_LIMIT"), limit)
        for command in (sitegen.parse, described, sitegen.parse):
            assert edited.parse(command) == edited.parse_as_one_family_with_no_cache(command)


def compiled(options, progress):
    facts = read_facts(options, progress)
    return sorted(facts.compiled.items()), sorted(facts.not_compiled.items())


@pytest.mark.parametrize("child", [0, 2, 3, 4, 5, 6])
def test_after_any_edit_warm_compiling_equals_cold(edited, child):
    reader = ("files", "models/child.sql")
    near = [("files", name) for name in ("models/orders.sql", "models/sources.yml", "models/again.yml")]
    near += [("environment", "SHOP_LIMIT"), ("environment", "SHOP_SCHEMA"), ("options", "vars")]
    near += [("options", "fail_fast")]
    edited.set(reader, FORMS[reader][child])
    for part in near if child else FORMS:
        for form in FORMS[part][1 : 4 if child else None]:
            edited.parse(compiled)
            edited.set(part, form)
            assert edited.parse(compiled) == edited.parse_as_one_family_with_no_cache(compiled), (part, form)
            edited.set(part, FORMS[part][0])


def test_only_what_changed_or_asked_the_database_is_compiled_again(project, monkeypatch):
    def spy(compiler, node, *rest):
        rendered.append(node.name)
        return render(compiler, node, *rest)

    rendered, render = [], Compiler.render
    monkeypatch.setattr(Compiler, "render", spy)
    asks = "{% if execute %}select {{ run_query('select count(*) from t').rows[0][0] }}{% endif %}"
    project.write(
        {"models/a.sql": "select 1", "models/b.sql": "from {{ ref('a') }}", "models/asks.sql": asks}
    )
    project.write({"models/c.sql": "select 3"}).rows("create table t as select 1")
    options = sitegen.Options(project_dir=project.root)
    sitegen.generate(options)
    project.write({"models/a.sql": "{{ config(alias='z') }} select 1"}).rows("insert into t select 2")
    rendered.clear()
    facts = sitegen.generate(options, build=False).facts
    assert sorted(rendered) == ["a", "asks", "b"]
    assert [facts.compiled[f"model.shop.{name}"].sql for name in ("asks", "b", "c")] == [
        "select 2",
        'from "db"."main"."z"',
        "select 3",
    ]


def test_what_another_process_parses_is_what_the_caller_would(edited, project, monkeypatch):
    def all_by_a_worker(workers, work, function, items, here):
        return map(pickle.loads(pickle.dumps(function)), items)

    for part, form in [(part, form) for part, forms in FORMS.items() for form in forms[1:]]:
        edited.set(part, form)
        shutil.rmtree(project.root / "target", ignore_errors=True)
        with monkeypatch.context() as patch:
            patch.setattr(Workers, "map", all_by_a_worker)
            helped = edited.parse()
        assert helped == edited.parse_as_one_family_with_no_cache(), (part, form)
        edited.set(part, FORMS[part][0])


def test_a_worker_takes_families_from_the_end(project, parsed, monkeypatch):
    def after_the_last_is_done(workers, *arguments, **keywords):
        given = usual_map(workers, *arguments, **keywords)
        yield next(given)
        while not workers._waiting.empty():
            time.sleep(0.01)
        yield from given

    usual_map = Workers.map
    monkeypatch.setattr(Workers, "map", after_the_last_is_done)
    monkeypatch.setattr("sitegen.parallel._cores", lambda: 2)
    project.write({f"models/m{n:03}.sql": f"{{{{ config(alias='a{n}') }}}} select 1" for n in range(320)})
    project.write({"models/m318.sql": "{{ print('Heard') }} select 1"})
    heard = Heard()
    nodes = sitegen.parse(sitegen.Options(project_dir=project.root), heard).nodes
    assert nodes["model.shop.m319"].alias == "a319"
    assert "m319" not in parsed
    assert heard.messages == ["Heard"]


def test_only_the_edited_family_is_parsed_again(project, parsed):
    described = "models: [{name: a, description: \"{{ doc('a') }}\", columns: [{name: id, tests: [unique]}]}]"
    docs = "{% docs a %}One{% enddocs %}"
    project.write({"models/a.sql": "select 1", "models/b.sql": "select * from {{ ref('a') }}"})
    project.write({"models/a.yml": described, "models/a.md": docs})
    for files, expected in [
        ({}, {"a", "b", "unique_a_id"}),
        ({}, set()),
        ({"models/b.sql": "select 2"}, {"b"}),
        ({"models/a.md": docs.replace("One", "Two")}, {"a", "unique_a_id"}),
        ({"models/a.yml": None}, {"a"}),
    ]:
        parsed.clear()
        sitegen.ls(sitegen.Options(project_dir=project.write(files).root))
        assert parsed == expected


@pytest.mark.parametrize(
    "value",
    [
        "invocation_id",
        "run_started_at | string",
        "modules.datetime.datetime.now() | string",
        "builtins.modules.datetime.datetime.now() | string",
        "py_current_timestring()",
        "make_temp_relation(this) | string",
        "range(99999) | random ~ range(99999) | random",
        "lipsum()",
    ],
)
def test_the_clock_and_chance_are_asked_afresh(project, value):
    project.write({"models/a.sql": "{{ config(meta={'made': " + value + "}) }} select 1"})
    first, second = (sitegen.parse(sitegen.Options(project_dir=project.root)) for _ in range(2))
    assert first.nodes["model.shop.a"].meta != second.nodes["model.shop.a"].meta


def test_no_secret_is_kept(project):
    secret = "select {% if true %}'hunter22'{% endif %}"
    project.write({"models/a.sql": secret, "models/b.sql": secret.replace("hunter22", "harmless")})
    project.run("docs", "generate", env={"DBT_ENV_SECRET_KEY": "hunter22"})
    for name in ("parse", "compile"):
        kept = (project.root / "target/sitegen-cache" / name).read_bytes()
        assert b"harmless" in kept and b"hunter22" not in kept
