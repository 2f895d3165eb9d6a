# Each case is a folder of models in one project. A model is `select 1 as id, 'a' as name` unless `files` gives
# its SQL. `after` has every YAML file that changes, and `notes` what the command must say of the folder.
a_new_file:
  models: [fresh]
  after:
    _models.yml: |
      version: 2

      models:
        - name: fresh
          description: ""
          columns:
            - name: id
              data_type: integer
              description: ""
            - name: name
              data_type: varchar
              description: ""
beside_the_others:
  models: [listed]
  files:
    unlisted.sql: select 1.5 as "Net Sales"
    schema.yml: |
      models:
      - name: listed  # ours
        columns:
        - name: ID
          description: The key
          # data_tests: [unique]
      # the end
  after:
    schema.yml: |
      models:
      - name: listed  # ours
        columns:
        - name: ID
          data_type: integer
          description: The key
          # data_tests: [unique]
        - name: name
          data_type: varchar
          description: ""

      - name: unlisted
        description: ""
        columns:
        - name: Net Sales
          quote: true
          data_type: decimal(2,1)
          description: ""
      # the end
a_file_for_each_model:
  files:
    one.sql: select 1 as id
    two.sql: select 1 as id
    one.yaml: "models: [{name: one, columns: [{name: id}, {name: gone}]}]\n"
  after:
    one.yaml: "models: [{name: one, columns: [{name: id, data_type: integer}, {name: gone}]}]\n"
    two.yaml: |
      version: 2

      models:
        - name: two
          description: ""
          columns:
            - name: id
              data_type: integer
              description: ""
anchors:
  models: [first, second, third]
  files:
    schema.yml: |
      models:
        - name: first
          columns: &both
            - &key {name: id}
        - name: second
          columns: *both
        - name: third
          columns:
            - *key
  after:
    schema.yml: |
      models:
        - name: first
          columns: &both
            - &key {name: id}
        - name: second
          columns: *both
        - name: third
          columns:
            - *key
            - name: name
              data_type: varchar
              description: ""
  notes: [first's columns is left as it is, second's columns is left as it is]
versions:
  models: [dim_v2]
  files:
    dim_v1.sql: select 1 as id
    schema.yml: |
      models:
        - name: dim
          columns: [{name: id}]
          versions:
            - v: 1
            - v: 2
  after:
    schema.yml: |
      models:
        - name: dim
          columns: [{name: id}]
          versions:
            - v: 1
            - v: 2
              columns:
                - name: name
                  data_type: varchar
                  description: ""
a_contract:
  files:
    agreed.sql: "select 1 as id {% if var('more', false) %}, 2 as extra {% endif %}"
    schema.yml: |
      models:
        - name: agreed
          config: {contract: {enforced: true}}
          columns: [{name: id, data_type: int}]
private_names:
  files:
    pivoted.sql: "select 1 as id, 'x'::enum('x', 'y') as kind, 2 as {{ env_var('NAME') }}"
    schema.yml: "models: [{name: pivoted}]\n"
  after:
    schema.yml: |
      models: [{name: pivoted, columns: [{name: id, data_type: integer, description: ""}, {name: kind, description: ""}]}]
  notes: ["pivoted: left out 1 column"]
sources:
  files:
    schema.yml: |
      sources:
        - name: raw
          tables:
            - name: people
              identifier: persons
        - name: empty
          schema: "{{ var('landing', 'landing') }}"
        - name: beside_the_models
          schema: main
  after:
    schema.yml: |
      sources:
        - name: raw
          tables:
            - name: people
              identifier: persons
              columns:
                - name: id
                  data_type: integer
                  description: ""
            - name: 주문
              description: ""
              columns:
                - name: "no"
                  data_type: integer
                  description: ""
        - name: empty
          schema: "{{ var('landing', 'landing') }}"
          tables:
            - name: new events
              description: ""
              quoting:
                identifier: true
              columns:
                - name: day
                  data_type: date
                  description: ""
        - name: beside_the_models
          schema: main
a_source_that_is_checked_for_freshness:
  files:
    schema.yml: |
      sources:
        - name: loads
          config:
            loaded_at_field: loaded::timestamp
            freshness: {warn_after: {count: 1, period: day}}
  after:
    schema.yml: |
      sources:
        - name: loads
          config:
            loaded_at_field: loaded::timestamp
            freshness: {warn_after: {count: 1, period: day}}
          tables:
            - name: dated
              description: ""
              columns:
                - name: loaded
                  data_type: date
                  description: ""

            - name: undated
              description: ""
              config:
                freshness: null
              columns:
                - name: id
                  data_type: integer
                  description: ""
  notes: ["loads.undated has no loaded::timestamp, so its freshness is not checked"]
