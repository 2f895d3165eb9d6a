tea_house:
  target: dev_box
  outputs:
    dev_box: {type: duckdb, path: tea_db.duckdb, schema: tea_main, threads: 2}
