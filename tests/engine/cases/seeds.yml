values are kept:
  files:
    seeds/s.csv: |
      code,big,huge,at,price,empty
      00420,5000000000,123456789012345678901,2024-01-01T09:00:00+09:00,"$1,200.50",
      17,9007199254740993,1,2024-01-01T00:00:00Z,3,NULL
  run: seed
  rows:
    select code, big, huge, epoch("at"), price, empty from s:
      - 00420|5000000000|123456789012345678901|1704067200.0|1200.5|null
      - 17|9007199254740993|1|1704067200.0|3.0|null
column_types wins:
  files:
    seeds/s.csv: "id,Code\n1,007\n"
    seeds/s.yml: "seeds: [{name: s, config: {column_types: {id: varchar, code: integer}}}]"
  run: seed
  rows: {"select typeof(id), code from s": [VARCHAR|7]}
a BOM, CRLF, blank lines and CJK:
  files: {"seeds/표 [1].csv": "\uFEFF\r\n이름,値\r\n민아,1\r\n\r\n\"a\r\nb\",2\r\n\r\n"}
  run: seed
  rows: {'select length(이름), 値 from "표 [1]"': [2|1, 4|2]}
mixed line endings:
  files: {seeds/s.csv: "id,name\r\n1,a\n2,b\r\n"}
  run: seed
  exit: 1
  says: [mixes line endings]
only a header:
  files: {seeds/s.csv: "id,name\n"}
  run: seed
  rows: {select count(*) from s: ["0"]}
a ragged row is refused and the old table stays:
  - files: {seeds/tools.csv: "id,label\n1,saw\n"}
    run: seed
  - files: {seeds/tools.csv: "id,label\n1,saw\n2,drill\n3,hammer, large\n4,file\n"}
    run: seed
    exit: 1
    says: ["tools.csv, line 4", "3,hammer, large"]
    rows: {from tools: [1|saw]}
a value that does not fit its declared type:
  files:
    seeds/s.csv: "id,day\n1,2024-01-31\n2,01/02/2024\n"
    seeds/s.yml: "seeds: [{name: s, config: {column_types: {day: date}}}]"
  run: seed
  exit: 1
  says: ["s.csv, line 3", 01/02/2024]
semicolons need a delimiter, and then keep their commas:
  - files: {seeds/s.csv: "id;label;price\n1;bolt, long;1,200\n2;\"nut; small\";3,5\n"}
    run: seed
    exit: 1
    says: ['delimiter: ";"']
  - files: {seeds/s.yml: "seeds: [{name: s, config: {delimiter: ';'}}]"}
    run: seed
    says: ["column 'price'", stays text]
    rows: {from s: ["1|bolt, long|1,200", "2|nut; small|3,5"]}
a title row:
  files: {seeds/s.csv: "Sales report,,\nid,a,b\n1,2,3\n"}
  run: seed
  exit: 1
  says: ["s.csv, line 1", title]
day and month are never guessed:
  files: {seeds/s.csv: "day\n01/02/2024\n"}
  run: seed
  says: ["column 'day'", local format]
  rows: {from s: [01/02/2024]}
a seed that is not UTF-8:
  files: {seeds/s.csv: !!binary aWQsbmFtZQoxLGNy6G1lCg==}
  run: seed
  exit: 1
  says: ["s.csv, line 2", UTF-8]
a header that spans two rows:
  files: {seeds/s.csv: "Details,,Values\nid,name,amount\n1,Ana,2\n"}
  run: seed
  says: ["seeds/s.csv, line 1: the name of column 2 is empty"]
a row of spaces:
  files: {seeds/s.csv: !!binary aWQsbmFtZQoxLEFuYQogICAKMixCbwo=}  # the third line is three spaces
  run: seed
  exit: 1
  says: ["line 3: This row holds only spaces"]
