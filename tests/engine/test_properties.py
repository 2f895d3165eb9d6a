"""Seeded property tests of the parsers that are our own."""

import jinja2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitegen.errors import SitegenError
from sitegen.manifest.nodes import DependsOn, Manifest, Node
from sitegen.manifest.selection import named_selector, parse_arguments, select_nodes
from sitegen.runner.scheduling.ordering import waits_for
from sitegen.sqltext import with_ctes, without_final_semicolon
from sitegen.templating.jinja.blocks import find_blocks
from sitegen.templating.jinja.templates import Templates
from sitegen.yamlfile import parse_yaml


def texts_of(*fragments):
    return st.lists(st.sampled_from(fragments), max_size=12).map("".join)


JINJA = texts_of(
    *("a ", "\n", "  \n ", "'", '"', "-", "}", "{ ", "%}", "}}", "{{", "{%", "{#", "#}"),
    *("{{ x }}", "{{- x -}}", "{{+ x }}", "{{ 'a}}' ~ \"b'\" }}", "{{ 'a' 'b' }}", "{{ '\\n' }}", "{{ '' }}"),
    *(
        "{{ {'k': {'j': 1}} }}",
        "{{ 'a\nb'|upper }}",
        "{{ x if'y'in'xy' }}",
        "{{ -1 }}",
        "{# c #}",
        "{#- c -#}",
    ),
    *("{% if x -%}", "{%- else %}", "{% endif %}", "{%- endif -%}", "{% for x in 'pq' %}", "{% endfor %}"),
    *("{% set x = 2 %}", "{% raw %}", "{% endraw %}", "{% do x.append(1) %}", "{% filter upper %}"),
    *("{% endfilter %}", "{% break %}", "{#-#}"),
)


@settings(max_examples=1500)
@given(JINJA)
@pytest.mark.slow
def test_rendering_in_pieces_is_rendering_whole(text):
    environment = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
    try:
        whole = environment.from_string(text).render(x=[0])
    except Exception:
        with pytest.raises(SitegenError):
            Templates().render(text, {"x": [0]})
    else:
        # Text with no tag at all is not a template, and keeps its last newline.
        assert Templates().render(text, {"x": [0]}) in (whole, text if text == whole + "\n" else whole)


@given(
    st.lists(st.one_of(JINJA, st.sampled_from(["{% docs a %}", "{%- enddocs -%}", "{% docs %}"])), max_size=6)
)
def test_blocks_are_found_or_refused_with_a_line(parts):
    text = "".join(parts)
    try:
        blocks = find_blocks(text, ["docs"], "f.md")
    except SitegenError as error:
        assert error.path == "f.md"
        assert 1 <= error.line <= text.count("\n") + 1
    else:
        assert all(
            "docs a" in text.split("\n")[block.line - 1] and block.body in block.text for block in blocks
        )


@st.composite
def manifests(draw):
    nodes = {}
    for number in range(draw(st.integers(1, 12))):
        models = [key for key in nodes if key.startswith("model")]
        kind = draw(st.sampled_from(["model", "model", "test"])) if models else "model"
        parents = (
            draw(st.lists(st.sampled_from(models), min_size=kind == "test", max_size=3, unique=True))
            if models
            else []
        )
        name = f"n{number}"
        node = Node(
            unique_id=f"{kind}.p.{name}", resource_type=kind, name=name, package_name="p", fqn=["p", name]
        )
        node.depends_on = DependsOn(parents)
        nodes[node.unique_id] = node
    return Manifest(project_name="p", adapter_type="duckdb", nodes=nodes)


def above(edges, key):
    return {found for parent in edges[key] for found in (parent, *above(edges, parent))}


@given(manifests())
def test_a_test_holds_back_exactly_the_nodes_below_all_that_it_tests(manifest):
    parents = {key: node.depends_on.nodes for key, node in manifest.nodes.items()}
    edges = waits_for(manifest, set(parents), tests_block=True)
    for model in manifest.of_type("model"):
        ancestors = above(parents, model.unique_id)
        blocking = {
            test.unique_id for test in manifest.of_type("test") if ancestors >= set(test.depends_on.nodes)
        }
        assert above(edges, model.unique_id) == ancestors | blocking


SELECTORS = texts_of(
    "n1",
    "n",
    "p",
    ".",
    "+",
    "@",
    "2",
    "*",
    "[",
    ",",
    " ",
    ":",
    "tag",
    "path",
    "state",
    "config.",
    "/",
    "²",
    "주",
)
DEFINITIONS = st.recursive(
    SELECTORS | st.none() | st.booleans(),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(
                [
                    "union",
                    "intersection",
                    "exclude",
                    "method",
                    "value",
                    "parents",
                    "parents_depth",
                    "indirect_selection",
                ]
            ),
            inner | st.sampled_from(["selector", "fqn", "s"]),
            max_size=3,
        )
    ),
    max_leaves=6,
)


@settings(max_examples=400)
@given(manifests(), SELECTORS, DEFINITIONS)
@pytest.mark.slow
def test_any_selector_chooses_nodes_or_is_refused(manifest, text, definition):
    for parse in (
        lambda: parse_arguments([text]),
        lambda: named_selector("s", {"s": {"definition": definition}}),
    ):
        try:
            assert select_nodes(manifest, parse()).ids <= manifest.nodes.keys()
        except SitegenError as error:
            assert error.cause


@settings(max_examples=400)
@given(
    texts_of(
        "a",
        ": ",
        "- ",
        "\n",
        "  ",
        "&x ",
        "*x",
        "<<: ",
        "[",
        "]",
        "{",
        "}",
        ",",
        "? ",
        "!!int ",
        "!!set ",
        "!y ",
        "2024-13-01",
        "\x00",
        "'",
    )
)
def test_any_yaml_is_read_or_refused_with_its_file(text):
    try:
        parse_yaml(text, "f.yml")
    except SitegenError as error:
        assert (error.path, bool(error.line)) == ("f.yml", True)


@given(
    texts_of("-- with ;'\n", "/* with; */", " ", "\n"),
    st.sampled_from(["", "with b as (select 2) "]),
    texts_of(";", " ", "-- ;\n", "/* ' */"),
)
def test_edited_sql_still_means_the_same(before, ctes, after):
    import duckdb

    sql = with_ctes(
        without_final_semicolon(f"{before}{ctes}select ';--', n from a{after}"), {"a": "select 1 as n -- x"}
    )
    assert duckdb.sql(f"select * from (\n{sql}\n)").fetchall() == [(";--", 1)]
