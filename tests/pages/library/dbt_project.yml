# A project with one of every kind of trouble. No word that starts with LEAK may reach its site,
# and no markup in it may set `window.ran`.
name: library
version: "1.0"
profile: library
asset-paths: [assets]
on-run-start: ["select 'LEAKhook'"]
vars:
  branch_code: "{{ env_var('LIBRARY_VAR') }}"
models:
  library:
    +materialized: table
    staging: {+materialized: view}
    private: {+docs: {show: false}}
