"""Impact, and what columns inherit."""

import pytest

from sitegen.catalog.impact import ColumnGraph
from sitegen.catalog.inheritance import inherited_descriptions
from sitegen.catalog.privacy.pii import pii_columns
from sitegen.lineage.edges import ColumnRef, column_key
from sitegen.lineage.project import trace_project, trace_tests
from sitegen.manifest.nodes import GenericTest
from tests.lineage.facts import Shop, column
from tests.lineage.support import label


def short(node_ids):
    return [node_id.rpartition(".")[2] for node_id in node_ids]


def add_generic(shop, name, kind, on, column_name, parents=(), **kwargs):
    metadata = GenericTest(kind, kwargs)
    fields = {"attached_node": shop.ids[on], "column_name": column_name, "test_metadata": metadata}
    shop.add("test", name, parents=[*parents, on], **fields)


@pytest.fixture(scope="module")
def shop():
    shop = Shop()
    shop.add("seed", "orders", built="id Amount status")
    shop.model("priced", "select id, amount * 2 as price from @orders", meta={"owner": "Pricing"})
    shop.model("ids", "select id from @priced")
    shop.model("large", "select id from @priced where price > 1")
    shop.model("counted", "select count(*) as n from @large")
    shop.model("named", "select id from (select id, amount from @orders)")
    shop.model("merged", "select distinct id, amount from @orders")
    shop.model("merged_ids", "select id from @merged")
    shop.model("snake", "", language="python", parents=["priced"])
    shop.model("scored", "select score from @snake")
    shop.model("loose", "select amount from orders")
    shop.add(
        "semantic_model", "sales", parents=["priced"], details={"measures": [{"name": "m", "expr": "PRICE"}]}
    )
    shop.add("semantic_model", "keys", parents=["priced"], details={"entities": [{"name": "id"}]})
    shop.add("exposure", "board", parents=["counted"], owner={"name": "Finance", "email": "f@example.com"})
    shop.add("exposure", "unrelated", parents=["ids"])
    add_generic(shop, "price_set", "not_null", "priced", "PRICE")
    add_generic(shop, "id_set", "not_null", "priced", "id")
    add_generic(shop, "linked", "relationships", "ids", "id", parents=["priced"], field="price")
    add_generic(shop, "n_set", "not_null", "counted", "n")
    shop.add("test", "cheap", "select * from @priced where price < 0")
    shop.add("test", "odd_id", "select * from @priced where id < 0")
    return shop


def graph_of(shop, with_tests=True):
    lineage = trace_project(shop.facts)
    tests = [shop.ids["cheap"], shop.ids["odd_id"]] if with_tests else []
    return ColumnGraph(shop.facts.manifest, lineage, trace_tests(shop.facts, lineage, tests))


def test_impact_of_a_column(shop):
    impact = graph_of(shop).impact(ColumnRef(shop.ids["orders"], "amount"))
    assert set(map(label, impact.columns)) == {"priced.price", "merged.Amount", "loose.Amount"}
    assert dict(zip(short(impact.nodes), [touch.how for touch in impact.nodes.values()], strict=True)) == {
        **dict.fromkeys(["priced", "loose"], "value"),
        "large": "filter",
        **dict.fromkeys(["named", "merged", "sales"], "reads"),
        "snake": "unknown",
        **dict.fromkeys(["counted", "merged_ids", "scored"], "rows"),
    }
    assert set(short(impact.tests)) == {"price_set", "linked", "cheap", "n_set"}
    assert short(impact.exposures) == ["board"]
    owners = [(owner.name, owner.email, short(owner.nodes)) for owner in impact.owners]
    assert owners == [("Pricing", "", ["priced"]), ("Finance", "f@example.com", ["board"])]


def test_a_test_that_was_not_traced_counts_as_touched(shop):
    impact = graph_of(shop, with_tests=False).impact(ColumnRef(shop.ids["priced"], "price"))
    assert "odd_id" in short(impact.tests)


def test_a_column_that_nothing_uses(shop):
    impact = graph_of(shop).impact(ColumnRef(shop.ids["orders"], "status"))
    assert not (impact.columns or impact.nodes or impact.tests or impact.exposures)


def test_impact_of_rows(shop):
    impact = graph_of(shop).impact_of_rows(shop.ids["large"])
    assert (short(impact.nodes), short(impact.tests), short(impact.exposures)) == (
        ["counted"],
        ["n_set"],
        ["board"],
    )


def test_a_ladder_of_diamonds_is_listed_once_a_rung():
    shop = Shop()
    shop.add("seed", "m0", built="a b")
    for number in range(1, 60):
        shop.model(f"m{number}", f"select a + b as a, a - b as b from @m{number - 1}")
    graph = ColumnGraph(shop.facts.manifest, trace_project(shop.facts))
    assert len(graph.upstream(ColumnRef(shop.ids["m59"], "a"))) < 4 * 60
    assert len(graph.impact(ColumnRef(shop.ids["m0"], "a")).columns) == 2 * 59


def test_descriptions_pass_only_through_copies_whose_inputs_agree():
    shop = Shop()
    shop.add(
        "seed", "one", built="a b c", columns=[column("A", "Same."), column("b", "One."), column("c", "C.")]
    )
    shop.add("seed", "two", built="a b c", columns=[column("a", "Same.\n"), column("b", "Two.")])
    shop.model("both", "select * from @one union all select * from @two")
    shop.model(
        "next", "select a as renamed, a + 1 as computed, a as own from @both", columns=[column("own", "Own.")]
    )
    shop.model("last", "select renamed, own from @next")
    inherited = inherited_descriptions(shop.facts.manifest, trace_project(shop.facts))
    assert {label(key): (found.description, label(found.origin)) for key, found in inherited.items()} == {
        **dict.fromkeys(["both.a", "next.renamed", "last.renamed"], ("Same.", "one.A")),
        "last.own": ("Own.", "next.own"),
    }


def test_a_hidden_nodes_description_is_not_inherited():
    shop = Shop()
    shop.add("seed", "secret", built="a", columns=[column("a", "Hidden.")], config={"docs": {"show": False}})
    shop.model("shown", "select a from @secret")
    assert not inherited_descriptions(shop.facts.manifest, trace_project(shop.facts))


@pytest.mark.parametrize(
    ("mark", "is_personal"),
    [
        ({"tags": ["PII"]}, True),
        ({"tags": ["pii:email"]}, True),
        ({"meta": {"contains_pii": True}}, True),
        ({"meta": {"isPii": "yes"}}, True),
        ({"meta": {"privacy": {"class": "pii"}}}, True),
        ({"tags": ["non_pii"]}, False),
        ({"tags": ["hawaii_piikoi"]}, False),
        ({"meta": {"pii": False}}, False),
        ({"meta": {"pii": "no"}}, False),
    ],
)
def test_the_mark_of_personal_data_follows_values(mark, is_personal):
    shop = Shop()
    shop.add("seed", "people", built="id email", columns=[column("Email", **mark)])
    shop.model("hashed", "select id, md5(email) as digest from @people where email <> ''")
    shop.model("last", "select max(digest) as top from @hashed")
    found = pii_columns(shop.facts, trace_project(shop.facts))
    expected = dict.fromkeys(["people.email", "hashed.digest", "last.top"], "people.Email")
    assert {label(key): label(origin) for key, [origin] in found.items()} == (expected if is_personal else {})


def test_a_mark_on_a_node_covers_its_columns_unless_they_say_which():
    shop = Shop()
    whole = shop.add("seed", "whole", built="a b", tags=["pii"])
    some = shop.add("seed", "some", built="a b", tags=["pii"], columns=[column("b", tags=["pii"])])
    found = pii_columns(shop.facts, {})
    assert set(found) == {column_key(whole, "a"), column_key(whole, "b"), column_key(some, "b")}
