"""Markers are planted wherever a secret could come from, and every file of the site is searched."""

import shutil

import pytest

from sitegen.catalog.privacy.safe_errors import safe_error
from sitegen.site.text import phrase_words
from tests.pages.support import ENVIRONMENT, LIBRARY, Site, generate
from tests.support import Project


def test_no_marker_reaches_any_file(library):
    assert library.holding("LEAK") == []
    assert [library.holding(value) for value in ("ROWnorth", "ROWsouth", "ROWlost")] == [[], [], []]


def test_the_markers_were_there_to_leak(library):
    target = Site(library.folder.parent)
    for marker in [*ENVIRONMENT.values(), "LEAKname1", "LEAKinlined", "LEAKhiddencolumn", "LEAKhook"]:
        assert target.holding(marker), marker


def test_no_marker_reaches_a_site_made_from_dbts_artifacts(dbt, tmp_path):
    project = Project(shutil.copytree(LIBRARY, tmp_path / "LEAKpath"))
    project.run("build", "--exclude", "resource_type:test", command=dbt, env=ENVIRONMENT, code=1)
    site = generate(project, "--from-artifacts", "target")
    assert site.node("models/broken")["build"]["status"] == "error"
    assert site.holding("LEAK") == []


def test_masked_sql_keeps_its_shape_and_its_source(library):
    code = library.node("models/tenant_members")["code"]
    assert "select member_id, '…' as tenant" in code["compiled"]
    assert "environment variables" in code["note"]
    assert "env_var('LIBRARY_ALIAS')" in library.text("models/tenant_rows.html")
    assert library.column("models/first_member", "full_name")["formula"] == "'…'"


def test_what_holds_no_secret_is_left_alone(library):
    assert "where state <> 'out'" in library.node("models/fines")["code"]["compiled"]
    assert library.node("models/tenant_members")["meta"] == {"kept": "in plain sight"}
    assert [column["name"] for column in library.node("models/unaliased")["columns"]] == ["code"]


def test_a_hidden_node_is_a_stub_whose_trouble_still_travels(library):
    assert not [name for name in library.files() if "payroll" in name]
    staff = library.node("models/staff")
    assert "model.library.payroll" in staff["parents"]
    assert "hidden" in staff["code"]["note"]
    assert "payroll: A test did not pass" in library.text("models/staff.html")
    assert library.column("models/staff", "home")["inputs"] == [
        {"node": "model.library.payroll", "column": ""}
    ]


def test_samples_and_profiles_leave_out_personal_columns(library_with_rows):
    site = library_with_rows
    assert site.holding("LEAK") == []
    assert site.test("models/stg_members", "singular")["sample"]["columns"] == ["member_id", "branch"]
    assert "ROWnorth" in site.text("models/stg_members.html")
    assert site.column("models/stg_loans", "state")["profile"]["distinct"] == 3
    # Only the model marks it, but the source holds the same values.
    assert site.column("sources/desk.members", "email")["profile"] is None


def test_a_column_is_not_personal_for_being_mixed_with_one_that_is(project):
    project.write(
        {
            "seeds/people.csv": "id,email\n1,LEAKmail\n",
            "seeds/people.yml": "seeds: [{name: people, columns: [{name: email, config: {tags: [pii]}}]}]",
            "models/keys.sql": "select id, email || id as key from {{ ref('people') }}",
        }
    )
    site = generate(project, "--column-stats")
    assert site.column("models/keys", "id")["profile"]["maximum"] == "1"
    assert site.holding("LEAK") == []


def test_a_location_on_this_machine_is_not_published(project, tmp_path):
    (tmp_path / "LEAKfolder").mkdir()
    (tmp_path / "LEAKfolder/rows.csv").write_text("id\n1\n")
    location = f"{tmp_path}/LEAKfolder/{{name}}.csv"
    project.write(
        {
            "models/sources.yml": f"""
                sources:
                  - name: raw
                    config: {{meta: {{external_location: "{location}"}}}}
                    tables: [name: rows]
            """,
            "models/rows.sql": "select id from {{ source('raw', 'rows') }}",
            "models/moods.sql": "select cast(chr(76) || 'EAKenum' as moods) as mood",
            "dbt_project.yml": """
                name: shop
                profile: shop
                on-run-start: ["create type moods as enum (select 'LEAKenum')"]
            """,
        }
    )
    site = generate(project)
    assert site.column("models/rows", "id")["kind"] == "passthrough"
    assert site.column("models/moods", "mood")["type"] == "ENUM"
    assert site.holding("LEAK") == []


@pytest.mark.parametrize("flags", [(), ("--no-build",), ("--column-stats",)])
def test_a_column_that_the_environment_names_is_withheld_all_the_way_down(project, flags):
    project.write(
        {
            "models/named.sql": """
                select 1 as id, 2 as {{ env_var('TENANT') }}_fee
                {% for kind in ['card', 'cash'] %}, 3 as {{ kind }}_fee{% endfor %}
            """,
            "models/nested.sql": """
                select {'{{ env_var('TENANT') }}': 1, 'a-{{ env_var('TENANT') }}': 2, 'b': 3} as s
            """,
            "models/renamed.sql": "select s as t, s.* from {{ ref('nested') }}",
            "models/starred.sql": "select * from {{ ref('named') }}",
            "models/spelled.sql": """
                select 0 as zero {% for column in adapter.get_columns_in_relation(ref('starred')) %}
                , {{ column.name }} + 1 as next_{{ column.name }}{% endfor %} from {{ ref('starred') }}
            """,
            "models/total.sql": "select sum({{ env_var('TENANT') }}_fee) as total from {{ ref('starred') }}",
            "models/named.yml": """
                models:
                  - name: named
                    columns:
                      - {name: "{{ env_var('TENANT') }}_fee", description: A fee., data_tests: [not_null]}
            """,
        }
    )
    site = generate(project, *flags, env={"TENANT": "LEAKtenant"})
    assert Site(project.root / "target").holding("LEAKtenant")
    assert site.holding("LEAK") == []
    assert [column["name"] for column in site.node("models/starred")["columns"]] == [
        "id",
        "card_fee",
        "cash_fee",
    ]
    assert site.column("models/renamed", "b")["inputs"] == [{"node": "model.shop.nested", "column": "s"}]
    assert "1 column is left out" in site.text("models/starred.html")


def test_an_unbuilt_parents_columns_are_not_taken_for_secrets(project):
    project.write(
        {
            "models/parent.sql": "select 1 as parcel",
            "models/child.sql": "select *, '{{ env_var('HOME') }}' as home from {{ ref('parent') }}",
        }
    )
    site = generate(project, "--no-build")
    assert [column["name"] for column in site.node("models/child")["columns"]] == ["parcel", "home"]


@pytest.mark.parametrize(
    ("message", "said"),
    [
        (
            "Conversion Error: Could not convert string 'Kim' to INT32",
            "A value could not be converted to its type.",
        ),
        ('invalid input syntax for type integer: "Kim"', "A value could not be converted to its type."),
        ('Constraint Error: Duplicate key "id: Kim"', "A row broke a constraint."),
        ('column "t.fee" does not exist', "The SQL names a column that does not exist: fee."),
        (
            "SQL compilation error: invalid identifier 'FEE'",
            "The SQL names a column that does not exist: fee.",
        ),
        ("Unrecognized name: fee at [1:8]", "The SQL names a column that does not exist: fee."),
        ('Referenced column "Kim" not found in FROM clause!', "The SQL names a column that does not exist."),
        (
            'IO Error: No files found that match the pattern "/home/kim/a.csv"',
            "A file could not be read or written.",
        ),
        ("Invalid Input Error: Kim", "The error's text is in the run's log."),
    ],
)
def test_an_error_is_told_in_our_own_words(message, said):
    assert phrase_words.said(safe_error(message, "select fee from t")) == said
