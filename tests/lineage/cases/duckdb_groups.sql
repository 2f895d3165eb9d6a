-- # grouping sets, rollup and cube
select sum(r2) as total, grouping(q1, id) as level from w group by grouping sets ((id), ()), rollup (q1), cube ((q2, r1));
-- total: w.r2; level: w.id w.q1; (group): w.id w.q1 w.q2 w.r1

-- # a position and an alias in a rollup
select a as z, b, count(*) as n from t group by rollup (z, 2);
-- z: t.a; b: t.b; n:; (group): t.a t.b

-- # a column wins in GROUP BY
select max(b) as a from t group by a;
-- a: t.b; (group): t.a

-- # GROUP BY ALL knows the rarer aggregates
select id, product(a) as p, geomean(b) as g, histogram(a) as h, mode() within group (order by b) as m from t group by all;
-- id: t.id; p: t.a; g: t.b; h: t.a; m: t.b; (group): t.id

-- # GROUP BY ALL with an alias of an aggregate
select id, sum(a) as total, total * 2 as doubled from t group by all;
-- id: t.id; total: t.a; doubled: t.a; (group): t.id

-- # GROUP BY ALL over a column that a CTE aggregated
with sums as (select sum(a) as total, max(b) as top from t group by id) select total, min(top) as low from sums group by all;
-- total: t.a; low: t.b; (group): t.a t.id

-- # GROUP BY ALL with a filtered aggregate and an ordered one
select id, count(*) filter (where a > 1) as n, list(a order by b, a) as l from t group by all;
-- id: t.id; n: t.a; l: t.a t.b; (group): t.id

-- # a window over an aggregate
select id, sum(sum(a)) over (order by id) as running from t group by id;
-- id: t.id; running: t.a t.id; (group): t.id

-- # GROUP BY ALL with a subquery that aggregates
select (select max(d) from v where v.id = a) as top, sum(b) as total from t group by all;
-- top: v.d; total: t.b; (filter): t.a v.id; (group): v.d

-- # GROUP BY ALL with a lambda and a chained aggregate
select list_transform(l, lambda x: x + 1) as m, id.sum() as total from n group by all;
-- m: n.l; total: n.id; (group): n.l

-- # GROUP BY a star
select count(*) as n, d from v group by *;
-- n:; d: v.d; (group): v.d

-- # HAVING without groups
select count(*) as n from t having max(a) > 1;
-- n:; (filter): t.a

-- # a window built on another
select sum(a) over later as z from t window first as (partition by b), later as (first order by id);
-- z: t.a t.b t.id

-- # a named window extended in place
select sum(a) over (part order by id) as z from t window part as (partition by b);
-- z: t.a t.b t.id

-- # a named window in QUALIFY
select a from t window latest as (partition by b order by id) qualify rank() over latest = 1;
-- a: t.a; (filter): t.b t.id

-- # a named window that is never used
select a from t window unused as (partition by b);
-- a: t.a; (reads): t.b

-- # a frame from a column
select sum(a) over (order by id range between b preceding and current row exclude ties) as z from t;
-- z: t.a t.b t.id

-- # arguments ordered inside a window function
select first_value(a order by b, a ignore nulls) over () as z, rank(order by id) over () as y from t;
-- z: t.a t.b; y: t.id

-- # a window filtered in the next CTE
with ranked as (select *, rank() over (partition by a order by b) as place from t) select id from ranked where place = 1;
-- id: t.id; (filter): t.a t.b

-- # INTERSECT binds more tightly than EXCEPT
select a from t except select c from u intersect select d from v;
-- a: t.a; (filter): u.c v.d

-- # INTERSECT binds more tightly than UNION
select a from t union select c from u intersect select d from v except all select id from w;
-- a: t.a u.c v.d; (filter): w.id

-- # a union on the right of EXCEPT
select a from t except (select c from u where id > 1 union select d from v);
-- a: t.a; (filter): u.c u.id v.d

-- # a union after EXCEPT
select a from t except select c from u union all select d from v;
-- a: t.a v.d; (filter): u.c

-- # by position, then by name
select a, b from t union all select id, d from v union all by name select c as b, id from u;
-- a: t.a v.id; b: t.b u.c v.d; id: u.id

-- # by name with stars, in any case
select a, d from (from t union all by name select id as ID, d as A, d from v);
-- a: t.a v.d; d: v.d; (reads): v.id

-- # a union by position breaks without any of its columns
select a from (from t union all from u);
-- a: t.a u.a; (reads): t.b t.id u.c u.id

-- # a limit on a union
select a, b from t union select id, d from v order by b, 1 limit 3;
-- a: t.a v.id; b: t.b v.d; (sort): t.a t.b v.d v.id

-- # a limit on a union by the name in its second branch
select a from t union select d from v order by d limit 3;
-- a: t.a v.d; (sort): t.a v.d

-- # a limit on one branch
(select a from t order by b, a limit 1) union all (select d from v order by id);
-- a: t.a v.d; (sort): t.a t.b; (reads): v.id

-- # values in a union
values (1, 2) union all select id, d from v;
-- col0: v.id; col1: v.d

-- # a CTE that shadows its own table
with t as (select b as a from t) select a from t;
-- a: t.b

-- # a qualified name is never a CTE
with t as (select d as a from v) select a from main.t;
-- a: t.a; (reads): v.d

-- # a later CTE is not yet visible
with first as (select a from u), u as (select d as a from v) select a from first;
-- a: u.a; (reads): v.d

-- # an inner CTE shadows an outer one
with x as (select a from t where id > 1) select * from (with x as (select d from v) from x);
-- d: v.d; (reads): t.a t.id

-- # a CTE inside a CTE of the same name
with x as (with x as (select a from t) select a + 1 as z from x) from x;
-- z: t.a

-- # a CTE used only by an unused one
with x as (from t where a > 1), y as (from x where b > 1) select d from v;
-- d: v.d; (reads): t.a t.b

-- # a CTE used only in a filter
with x as materialized (select a from t where b > 1) select d from v where id in (from x);
-- d: v.d; (filter): t.a t.b v.id

-- # a CTE that refers to the outer query
select (with x as (select d + b as z from v) select max(z) from x) as top from t;
-- top: t.b v.d

-- # a short column list
with x(z) as (from t) from x;
-- z: t.id; a: t.a; b: t.b

-- # a CTE before VALUES
with x as (select max(a) as top from t) values ((from x), 1);
-- col0: t.a; col1:

-- # values rotate through a recursion
with recursive r(x, y, z, n) as (select id, a, b, 0 from t union all select y, z, x, n + 1 from r where n < 3) select x, n from r;
-- x: t.a t.b t.id; n:

-- # a value reaches a filter only after two rounds
with recursive r as (select 9 as x, 9 as y, a as z, 0 as n from t union all select y, z, z, n + 1 from r where x > 2 and n < 4) select n from r;
-- n:; (filter): t.a

-- # RECURSIVE without recursion, beside a CTE that recurses from values
with recursive t as (select b as a from t), r(i) as (values (1) union select i + 1 from r where i < 3) select a, i from t, r;
-- a: t.b; i:

-- # recursion with two anchors and a CTE inside
with recursive r as (select a, 0 as n from t union all select d, 0 from v union all (with step as (from r) select step.a + c, n + 1 from step, u where n < 1)) select a from r;
-- a: t.a u.c v.d

-- # recursion with a key
with recursive r(id, z) using key (id) as (select id, max(d) from v group by id union all select r.id, old.z + 1 from r join recurring.r as old using (id) where r.z < 7) select z from r;
-- z: v.d; (filter): v.d; (group): v.id; (join): v.id
