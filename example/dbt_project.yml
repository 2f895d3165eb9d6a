name: taxi
version: "1.0.0"
profile: taxi

# Stands in for a loading tool: it makes up the raw tables that the sources describe.
on-run-start:
  - "{{ load_raw_tables() }}"

clean-targets: [target]

vars:
  longest_trip_minutes: 180
  driver_share: 0.7

models:
  taxi:
    staging:
      +materialized: view
      +group: platform
      +tags: [staging]
    intermediate:
      +materialized: view
      +group: platform
    marts:
      +materialized: table
      core:
        +group: platform
        +access: public
        +tags: [core]
      finance:
        +group: finance
        +tags: [finance]

seeds:
  taxi:
    +group: platform
    +tags: [reference]
