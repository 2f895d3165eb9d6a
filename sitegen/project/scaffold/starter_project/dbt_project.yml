name: @@name@@
version: "1.0.0"
profile: @@name@@

clean-targets: [target, dbt_packages]

models:
  @@name@@:
    staging:
      +materialized: view
    marts:
      +materialized: table
