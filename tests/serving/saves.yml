# A project with slots, written <like_this>. Each has its choices, of which the first is the one to start with.
files:
  dbt_project.yml: "{name: shop, profile: shop, vars: {limit: <limit>}}"
  sitegen.yml: <settings>
  macros/cents.sql: "{% macro cents(x) %}{{ x }} * <factor>{% endmacro %}"
  seeds/regions.csv: "id,region\n1,<region>\n"
  models/docs.md: |
    {% docs email %}<doc_block>{% enddocs %}
    {% docs __overview__ %}<overview>{% enddocs %}
  models/people.sql: "{{ config(materialized='table') }} select id, email<extra_column> from {{ source('raw', 'users') }} <filter>"
  models/contacts.sql: "select id, email as address, {{ cents('id') }} as cents from {{ ref('people') }} limit {{ var('limit') }}"
  models/mailing.sql: "select address from {{ ref('contacts') }} <reads_descriptions>"
  models/schema.yml: |
    version: 2
    <comment>
    sources:
      - name: raw
        schema: main
        description: <source>
        tables:
          - name: users
            columns:
              - name: email
                description: <source_column>
    models:
      - name: people
        description: <model>
        config: {docs: {show: <shown>}, meta: <meta>}
        columns:
          - name: id
            data_tests: [<tests>]
          - name: EMAIL
            description: <column>
            tags: [<tag>]
      - name: contacts
        <key>: Ways to reach [people](#!/model/model.shop.people)
        columns: [{name: <documented>, description: "{{ doc('email') }}"}]
      - name: mailing
        description: <last_model>
    unit_tests:
      - name: copies
        model: mailing
        given: [{input: "ref('contacts')", rows: [{address: a}]}]
        expect: {rows: [{address: a}]}
    exposures:
      - {name: letter, type: ml, owner: {name: Kim}, depends_on: ["ref('mailing')"], description: <exposure>}
    macros:
      - {name: cents, description: <macro>}
descriptions:
  comment: ["", "# one\n# two"]
  source: [Loaded nightly, ""]
  source_column: [As typed, "", 입력한 그대로]
  model: [One row per person, "", "|\n      Two\n      lines", "\"{{ env_var('SHOP_NOTE') }}\"", "\"{{ doc('gone') }}\""]
  column: ["", Where to write, ">\n          Folded\n          text"]
  last_model: [For the printer, Who gets a letter]
  exposure: [Monthly, Weekly]
  doc_block: [An address, "A **bold** address"]
  overview: [Welcome, Hello]
others:
  macro: [To cents, In cents]
  shown: ["true", "false"]
  tag: ["", pii, secret]
  meta: ["{a: 1, b: 2}", "{b: 2, a: 1}", "{a: true, b: 2}"]
  tests: [not_null, "not_null, unique", ""]
  key: [description, descripton]
  documented: [address, cents, gone]
  extra_column: [", 1 as spare", ""]
  filter: ["", where id > 1, where misspelt]
  reads_descriptions:
    - ""
    - "where '{{ model.description }}' != ''"
    - "{% if execute %}where '{{ graph.nodes['exposure.shop.letter'] or graph.exposures['exposure.shop.letter'].description }}' != ''{% endif %}"
  factor: ["100", "1000"]
  limit: ["5", "1"]
  region: [north, south]
  settings: ["{}", "{pii_markers: [secret]}", "{title: Shop}"]
