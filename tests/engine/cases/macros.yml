return ends the macro from wherever it stands:
  files:
    macros/m.sql: |
      {% macro first_even(all) %}{% for n in all %}{% if n is even %}{{ return(n) }}{% endif %}{% endfor %}none{% endmacro %}
      {% macro after_effects(seen) %}text {{ seen.append(1) }} {{ return(seen | length) }} {{ seen.append(2) }}{% endmacro %}
      {% macro wrap() %}[{{ caller() }}]{% endmacro %}
      {% macro from_a_block() %}{% call wrap() %}{{ return('3') }}{% endcall %}no{% endmacro %}
      {% macro from_a_helper() %}{% macro helper() %}{% do return(4) %}{% endmacro %}{{ helper() }}no{% endmacro %}
      {% macro from_recursion() %}{% for n in [[5]] recursive %}{{ return(n) if n is number else loop(n) }}{% endfor %}no{% endmacro %}
      {% macro from_a_set() %}{% set text %}{{ return(6) }}{% endset %}no{% endmacro %}
      {% macro shadowed(return) %}{{ return(7) }}0{% endmacro %}
      {% macro same(value) %}{% do return(value=value) %}{% endmacro %}
    models/m.sql: |
      {% set seen = [] %}
      select '{{ first_even([1, 2, 4]) }} {{ first_even([1]) }} {{ after_effects(seen) }} {{ seen }} {{ from_a_block() }}'
        || ' {{ from_a_helper() }} {{ from_recursion() }} {{ from_a_set() }} {{ shadowed(same) }}' as said
  run: run
  rows: {from m: ["2 none 1 [1] 3no 4 5 6 70"]}
arguments reach a macro by place, by name and by default:
  files:
    macros/m.sql: |
      {% macro few(a, b=a + 1, c=none) %}{{ a }}{{ b }}{{ c or '' }}{% endmacro %}
      {% macro any(a) %}{{ a is defined }}{{ varargs | length }}{{ kwargs | length }}{% endmacro %}
    models/m.sql: "select '{% for n in [1] %}{{ few(n) }} {{ few(1, c=5) }} {{ few(*[1, 3, 5]) }} {{ any() }} {{ any(1, 2, z=3) }}{% endfor %}' as said"
  run: run
  rows: {from m: ["12 125 135 False00 True11"]}
an error in what a macro returns, or in its arguments, names the line:
  - files:
      macros/m.sql: "{% macro broken() %}\n\n{{ return(1 / 0) }}\n{% endmacro %}"
      models/m.sql: "select {{ broken() }}"
    run: parse
    exit: 2
    says: ["macros/m.sql, line 3"]
  - {files: {models/m.sql: "select {{ broken(1) }}"}, run: parse, exit: 2, says: ["'broken' takes not more than 0"]}
