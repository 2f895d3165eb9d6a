# This file is committed, so take any password from the environment, with env_var().
@@name@@:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: dev.duckdb
      threads: 4
