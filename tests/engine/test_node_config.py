"""Configs and flags that sitegen does not know survive, and fingerprints stay as 0.2.0 recorded them."""

import sitegen
from tests.gitsupport import contents
from tests.support import PROFILES, PROJECT_FILE

FILES = {
    "dbt_project.yml": PROJECT_FILE + "\nflags: {house_style: terse}\nmodels: {+zone: eu}\n",
    "macros/all.sql": """
        {% macro outer() %}{{ adapter.dispatch('inner', 'shop')() }}
            {{ pair('day', 'latest(at)') }}{% endmacro %}
        {% macro default__inner() %}1{% endmacro %}
        {% macro pair(a, b) %}{% endmacro %}
        {% macro latest(a) %}{% endmacro %}
    """,
    "seeds/codes.csv": "id\n1\n",
    "models/orders.sql": """
        {{ config(materialized='table', items=['a'], enforces_contract=true) }}
        {{ config(post_hook='select 1', gone=none) }}
        select {{ outer() }} as id
    """,
    "models/shop.yml": "models: [{name: orders, columns: [{name: id, data_tests: [unique]}]}]",
}
FINGERPRINTS = {
    "orders": "cbf725a6593bf9658f5334e3",
    "codes": "7face55ffc6056ca08cb6f16",
    "unique_orders_id": "c05efbc17454978d433f7e69",
}


def test_fingerprints_are_those_of_earlier_releases(project):
    manifest = sitegen.parse(sitegen.Options(project_dir=project.write(FILES).root))
    assert {node.name: node.fingerprint for node in manifest.nodes.values()} == FINGERPRINTS


def test_templates_see_custom_keys_even_under_the_name_of_an_attribute(project):
    probe = """
        {% macro probe() %}
            {% set config = graph.nodes['model.shop.orders'].config %}
            {{ print([config.zone, config['items'], config.enforces_contract, flags.HOUSE_STYLE]) }}
            {{ print([config.get('gone', 'unset'), config.get('severity', 'unset')]) }}
            {{ print(config.pre_hooks is defined) }}
        {% endmacro %}
    """
    project.write(FILES | {"macros/probe.sql": probe})
    for _ in ("parsed", "from the cache"):
        output = project.run("run-operation", "probe").stdout
        assert "['eu', ['a'], True, 'terse']\n[None, 'unset']\nFalse" in output


def test_a_path_from_an_adapter_method_is_not_published(project):
    profiles = PROFILES.replace("type: duckdb", "type: duckdb, external_root: MARKER")
    project.write({"profiles.yml": profiles, "models/a.sql": "select '{{ adapter.external_root() }}' as a"})
    project.run("docs", "generate", "--build")
    assert project.rows("from a") == [("MARKER",)]
    assert not [
        path for path, content in contents(project.root / "target/site").items() if b"MARKER" in content
    ]
