import pytest

from sitegen.catalog.privacy.pii_markers import Markers
from tests.pages.support import generate

SOURCE = "sources: [{{name: app, schema: main, tables: [{{name: people, columns: [{columns}]}}]}}]"
MARKED = SOURCE.format(columns="{name: email, config: {tags: [pii]}}")
TABLE = "{{ config(materialized='table') }}"
HIDDEN = "{{ config(docs={'show': false}) }}"
GROWING = "{{ config(materialized='incremental') }} select * from {{ ref('staged') }}"


@pytest.mark.parametrize(
    ("tags", "meta", "said"),
    [
        *[
            ([tag], {}, True)
            for tag in ("PHI", "sensitive", "personal_data", "개인정보", "個人情報", "ＰＩＩ")
        ],
        *[([tag], {}, True) for tag in ("고객개인정보", "개인 정보", "要配慮個人情報", "pii_do_not_share")],
        *[([tag], {}, True) for tag in ("GDPR", "do-not-export", "DoNotExport", "기밀")],
        *[([tag], {}, False) for tag in ("non_pii", "pii-free", "비개인정보", "非個人情報", "個人情報なし")],
        *[([tag], {}, None) for tag in ("graphics", "personalised", "case_sensitive", "export", "개인")],
        ([], {"개인정보": "예"}, True),
        ([], {"개인정보": "없음"}, False),
        ([], {"gdpr": {"basis": "consent"}}, True),
        ([], {"is_sensitive": False}, False),
        ([], {"classification": "Sensitive"}, True),
        (["non_pii"], {"phi": True}, True),
    ],
)
def test_markers(tags, meta, said):
    assert Markers(["gdpr", "do_not_export", "기밀"]).say(tags, meta) is said


@pytest.fixture
def people(project):
    project.rows("create table people as select 1 id, 'LEAKmail' email")
    return project.write(
        {
            "models/sources.yml": MARKED,
            "models/staged.sql": TABLE + "select id, email as contact from {{ source('app', 'people') }}",
        }
    )


def test_a_teams_own_marker(people):
    people.write({"models/sources.yml": MARKED.replace("pii", "restricted")})
    site = generate(people, "--column-stats")
    assert site.holding("LEAK") and "personal-data.html" not in site.files()
    site = generate(people.write({"sitegen.yml": "pii_markers: [restricted]"}), "--column-stats")
    assert site.holding("LEAK") == [] and site.column("models/staged", "contact")["pii"]
    people.write({"sitegen.yml": "title: Shop\npii_markers: {restricted: true}"})
    output = people.run("docs", "generate", code=2).output
    assert "must be a list of names" in output and "sitegen.yml" in output


@pytest.mark.parametrize("flags", [(), ("--no-build",)])
def test_a_mark_outlives_its_column_with_no_history(people, flags):
    people.write(
        {
            "models/copied.sql": GROWING.replace("ref('staged')", "source('app', 'people')"),
            "models/below.sql": TABLE + "select upper(contact) as loud from {{ ref('staged') }}",
        }
    )
    people.run("run")
    people.rows("alter table people drop column email")
    site = generate(people, "--column-stats", *flags, code=None)
    assert site.holding("LEAK") == []
    for name, column in (("staged", "contact"), ("copied", "email"), ("below", "loud")):
        assert site.column(f"models/{name}", column)["pii"], name
    assert not site.column("models/staged", "id")["pii"]
    assert "Gone, but still held below" in site.text("personal-data.html")


def test_a_mark_outlives_every_trace_of_its_column_in_a_table_that_keeps_its_rows(people):
    generate(people.write({"models/growing.sql": GROWING}), "--build")
    people.rows("alter table people drop column email")
    people.write(
        {
            "models/sources.yml": SOURCE.format(columns=""),
            "models/staged.sql": TABLE + "select id, '' as contact from {{ source('app', 'people') }}",
        }
    )
    for _ in range(2):
        site = generate(people, "--build", "--column-stats")
        assert site.holding("LEAK") == []
        assert [site.column(f"models/{n}", "contact")["pii"] for n in ("staged", "growing")] == [False, True]
    assert "app.people email Gone, but still held below" in site.text("personal-data.html")
    assert site.broken_links() == []
    people.write({"models/g.yml": "models: [{name: growing, columns: [{name: contact, tags: [non_pii]}]}]"})
    assert not generate(people).column("models/growing", "contact")["pii"]


def test_taking_a_mistaken_mark_off_clears_it_everywhere(people):
    generate(people.write({"models/growing.sql": GROWING}))
    site = generate(people.write({"models/sources.yml": SOURCE.format(columns="")}))
    assert not site.column("models/growing", "contact")["pii"]


def test_the_page_follows_each_origin_to_exposures_and_owners(people):
    people.write(
        {
            "models/hashed.sql": "select id, md5(contact) as digest from {{ ref('staged') }}",
            "models/clean.sql": "select id from {{ ref('staged') }}",
            "models/secret.sql": HIDDEN + "select contact as LEAKname from {{ ref('staged') }}",
            "models/ends.yml": """
                models: [{name: hashed, meta: {owner: Growth}, columns: [{name: digest, tags: pii}]}]
                semantic_models:
                  - name: contacts
                    model: ref('staged')
                    entities: [{name: person, type: primary, expr: id}]
                    dimensions: [{name: address, type: categorical, expr: contact}]
                    measures: [{name: heads, agg: count, expr: id}]
                metrics: [{name: heads, label: Heads, type: simple, type_params: {measure: heads}}]
                exposures:
                  - {name: mailer, type: application, owner: {name: CRM}, depends_on: [ref('hashed')]}
                  - {name: counts, type: dashboard, owner: {name: Board}, depends_on: [ref('clean')]}
                  - {name: unsure, type: dashboard, owner: {name: Payroll}, depends_on: [ref('secret')]}
            """,
        }
    )
    site = generate(people)
    text = site.text("personal-data.html").partition("app.people email")[2]
    for part in (
        "staged contact",
        "hashed digest",
        "contacts Semantic model address",
        "Heads Can be grouped by it",
    ):
        assert part in text
    assert "through secret" in text and "Exposures mailer" in text and "may reach unsure" in text
    assert text.endswith("Owners CRM Payroll Growth")
    assert "clean" not in text and "counts" not in text
    assert (site.holding("LEAK"), site.broken_links()) == ([], [])


def test_a_template_that_copies_rows_may_pass_them_on(people):
    first = "run_query('select contact from ' ~ staged)[0][0] if execute"
    model = "{% set staged = ref('staged') %} select '{{ " + first + " }}' as first_contact"
    site = generate(people.write({"models/copied.sql": model}))
    assert "Not followed through copied" in site.text("personal-data.html")
    assert site.holding("LEAK") == []
