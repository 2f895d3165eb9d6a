-- # a prefix alias
select total: a + b from x: t where x.id > 1;
-- total: t.a t.b; (filter): t.id

-- # names in any case, spelled as the table spells them
select A, "B", T.ID as "Key" from T;
-- a: t.a; b: t.b; Key: t.id

-- # a column under its schema and database
select main.t.a, memory.main.t.b, memory.t.id from memory.t;
-- a: t.a; b: t.b; id: t.id

-- # a column wins over an alias in the select list
select b as a, a + 1 as next from t;
-- a: t.b; next: t.a

-- # the later of two aliases wins
select a as z, b as z, z + 1 as y from t;
-- z: t.a; z_1: t.b; y: t.b

-- # an alias by force
select b as a, alias.a + 1 as next from t;
-- a: t.b; next: t.b

-- # an alias in WHERE and GROUP BY
select a % 2 as parity, sum(b) as total from t where parity < 5 group by parity;
-- parity: t.a; total: t.b; (filter): t.a; (group): t.a

-- # an alias inside a subquery
select a + 1 as z, (select max(d) from v where d < z) as below from t;
-- z: t.a; below: v.d; (filter): t.a v.d

-- # an inner alias wins over an outer column
select (select sum(z) from (select d + 1 as b, b as z from v)) as x from t;
-- x: v.d

-- # an alias wins in HAVING over a column that is not grouped
select id, sum(b) as a from t group by id having a > 2;
-- id: t.id; a: t.b; (filter): t.b; (group): t.id

-- # a grouped column wins in HAVING
select sum(b) as a from t group by t.a having a > 2;
-- a: t.b; (filter): t.a; (group): t.a

-- # a column wins inside an aggregate in HAVING
select sum(b) as a from t group by id having sum(a) > 2;
-- a: t.b; (filter): t.a; (group): t.id

-- # a column wins in QUALIFY
select b as a from t qualify rank() over (order by id) > a;
-- a: t.b; (filter): t.a t.id

-- # the alias of a window in QUALIFY
select id, rank() over (partition by a order by b) as place from t qualify place = 1;
-- id: t.id; place: t.a t.b; (filter): t.a t.b

-- # the alias of a window wins in QUALIFY only if no column has its name
select rank() over (order by b) as a from t qualify a = 1;
-- a: t.b; (filter): t.a

-- # an alias wins in ORDER BY
select b as a from t order by a limit 2;
-- a: t.b; (sort): t.b

-- # a column wins in an expression in ORDER BY
select b as a from t order by a + 0, b limit 2;
-- a: t.b; (sort): t.a t.b

-- # an alias wins in DISTINCT ON
select distinct on (a) b as a, id from t order by a, id;
-- a: t.b; id: t.id; (group): t.b; (sort): t.b t.id

-- # DISTINCT ON by position and without an order
select distinct on (1) a from t;
-- a: t.a; (group): t.a

-- # ORDER BY alone only reads
select a from t order by b;
-- a: t.a; (reads): t.b

-- # ORDER BY ALL with an offset
select a, b from t order by all offset 2;
-- a: t.a; b: t.b; (sort): t.a t.b

-- # LIMIT ALL limits nothing
select a from t order by b limit all;
-- a: t.a; (reads): t.b

-- # FETCH FIRST
select a from t order by b, 1 fetch first 2 rows only;
-- a: t.a; (sort): t.a t.b

-- # a limit outside the parentheses
(select a from t order by b, a) limit 2;
-- a: t.a; (sort): t.a t.b

-- # a limit on a CTE that is ordered
with sorted as (select a from t order by b, a) select a from sorted limit 3;
-- a: t.a; (sort): t.a t.b

-- # a limit from a subquery
select a from t order by a limit (select max(d) from v);
-- a: t.a; (filter): v.d; (sort): t.a

-- # columns by position
select #2 as first, #5 as second from t, v;
-- first: t.a; second: v.d; (reads): t.b t.id v.id

-- # a table as a whole row
select x as whole, to_json(x) as text from v as x;
-- whole: v.d v.id; text: v.d v.id

-- # a column wins over a table of the same name
select a from t as a;
-- a: t.a

-- # a table wins over a struct of the same name
select s.x from n, (select d as x from v) as s;
-- x: v.d

-- # a struct is tried when the table lacks the column
select s.x from n, v as s;
-- x: n.s

-- # unaliased expressions take the names that the relation has
select a + 1, max(b) over (), (id) from t;
-- (a + 1): t.a; max(b) OVER (): t.b; id: t.id

-- # an unaliased aggregate can be named from outside
select "sum(a)" as total, "count_star()" as n from (select sum(a), count(*) from t);
-- total: t.a; n:

-- # a repeated name in a subquery
select a_1 as theirs from (select t.a, u.a from t, u);
-- theirs: u.a; (reads): t.a

-- # a repeated name needs the column that it repeats
select id_1 from (from t, v);
-- id_1: v.id; (reads): t.id

-- # a column list comes before the renaming of repeats
with x(z) as (select t.id, v.id from t, v) select id from x;
-- id: v.id; (reads): t.id

-- # a repeated name that collides again
select id as a_1, a, b as a from t;
-- a_1: t.id; a: t.a; a_2: t.b

-- # function chaining
select k.upper().replace('A', id::varchar) as shout, n.k.lower() as whisper, s.x.abs() as size from n;
-- shout: n.id n.k; whisper: n.k; size: n.s

-- # a function in a schema is not a column
select main.abs(a) as size, current_schema as place, current_date as today from t;
-- size: t.a; place:; today:

-- # words that look like columns
select date '2024-01-01' + interval (a) day as later, extract(year from date '2024-01-01' + b) as y from t;
-- later: t.a; y: t.b

-- # IS DISTINCT FROM, BETWEEN and COLLATE
select a is distinct from b as differs, id between a and 5 as inside, 'x' collate nocase as k from t;
-- differs: t.a t.b; inside: t.a t.id; k:

-- # trailing commas and comments
select a, /* b, */ id, -- b
from t;
-- a: t.a; id: t.id

-- # a table named by a string
select a from query_table('t');
-- a: t.a

-- # a query given as a string
select z from query('select a + b as z from t where id > 1');
-- z: t.a t.b; (filter): t.id

-- # the TABLE statement
table v;
-- id: v.id; d: v.d

-- # a sample
select a from t using sample 100 percent (bernoulli);
-- a: t.a

-- # a unit of time from a column
select date_trunc(unit, d) as x, date_diff(unit, d, date '2025-01-01') as y from (select if(a > 3, 'month', 'day') as unit, date '2024-01-01' + b as d from t);
-- x: t.a t.b; y: t.a t.b

-- # a column named like a function without parentheses
select current_date as z from (select b as "current_date" from t);
-- z: t.b

-- # words that only the parser reserves
select map, install + 1 as next, map {1: force} as m from (select a as map, b as install, id as force from t);
-- map: t.a; next: t.b; m: t.id
