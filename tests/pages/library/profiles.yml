library:
  target: dev
  outputs:
    dev: {type: duckdb, path: db.duckdb, threads: 2}
