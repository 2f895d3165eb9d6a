the log masks the definition of a secret, and nothing else:
  - files:
      macros/m.sql: |
        {% macro define() %}
          {% do run_query("select 1 -- create secret if not exists \"my s3\" /* key */ (secret 'one')") %}
          {% do run_query("select 2 -- create secret db.s.login type = password password = 'two'") %}
          {% do run_query("select 3 -- create secret (secret 'it's three'); select 4") %}
          {% do run_query("select secret from (select 'shown' as secret)") %}
        {% endmacro %}
    run: run-operation define
    file_has: {logs/sql.log: "\"my s3\" /* key */ (*****)\n;"}
  - {run: parse, file_has: {logs/sql.log: "db.s.login type =*****\n;"}}
  - {run: parse, file_has: {logs/sql.log: "create secret (*****)\n;"}}
  - {run: parse, file_has: {logs/sql.log: "from (select 'shown' as secret)"}}
