# Each case: the dialects, and the tokens of one SQL text as `kind text`. The SQL is the texts with a space between.
words, numbers and operators:
  dialects: [duckdb, postgres, snowflake, bigquery, unknown]
  tokens: [word é_1, symbol ., word 한, "symbol ::", number 1.5e-3, number .5, number 0x1F, symbol ->>, symbol <=, symbol ;]
a backslash is an ordinary character:
  dialects: [duckdb, postgres, trino, sqlserver, oracle, sqlite, unknown]
  tokens: [string 'a\', string 'it''s', quoted_name "a\", quoted_name "a""b", string x'1f']
a backslash escapes:
  dialects: [snowflake, redshift, bigquery, databricks, mysql, clickhouse]
  tokens: [string 'it\'s', string 'a\\', unclosed 'a\' b]
E strings and dollar quotes:
  dialects: [duckdb, postgres, unknown]
  tokens: [string E'it\'s', string $a$ $$ $A$ $a$, word a$$, symbol $, number 1, unclosed $é$ $$]
an E string goes on after a line break:
  dialects: [postgres]
  tokens: ["string e'a' -- '\n 'b\\'c'", word d]
dollar quotes have no tag:
  dialects: [snowflake]
  tokens: [string $$ \' $$, symbol $, word a$, comment // ']
comments nest:
  dialects: [duckdb, postgres, databricks, sqlserver, unknown]
  tokens: [comment /* /* */ ' */, comment /*/ */, unclosed /* /* */]
comments do not nest:
  dialects: [snowflake, bigquery, mysql, trino, oracle, sqlite]
  tokens: [comment /* /* */, word a, comment /*/ */, unclosed /*/]
triple quotes, raw strings and backticks:
  dialects: [bigquery]
  tokens: ["string '''it's\n'''", string rb"\"", string '', quoted_name `a\`b`, "comment # '"]
an unclosed triple quote is not an empty string:
  dialects: [bigquery]
  tokens: [unclosed """a" b]
a raw string may end in a backslash:
  dialects: [spark, databricks]
  tokens: [string r'a\', string "b", quoted_name `a``b`]
comments start with a hash too:
  dialects: [mysql, starrocks, clickhouse]
  tokens: [symbol -, "comment # -- '"]
brackets quote a name:
  dialects: [sqlserver, tsql]
  tokens: ["quoted_name [a]]'b]", string N'a']
a string chooses its own quotes:
  dialects: [oracle]
  tokens: ["string q'[it's]'", string q'!a'b!', "unclosed q'[a' b"]
