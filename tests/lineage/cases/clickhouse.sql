-- # names are matched exactly
select id, ID, id + 1 as Id from q;
-- id: q.id; ID: q.ID; Id: q.id

-- # an alias wins over a column
select b + 1 as a, a * 2 as z from t;
-- a: t.b; z: t.b

-- # an alias wins in WHERE
select id, b + 1 as a from t where a > 3;
-- id: t.id; a: t.b; (filter): t.b

-- # an alias is not seen inside itself
select a + b as a, a * 2 as z from t;
-- a: t.a t.b; z: t.a t.b

-- # a qualified name is the column
select b as a, t.a as z from t;
-- a: t.b; z: t.a

-- # an alias before its definition
select a * 2 as z, b + 1 as a from t;
-- z: t.b; a: t.b

-- # an alias inside an expression
select (a + 1 as x) * 2 as y, x + b as z from t;
-- y: t.a; z: t.a t.b

-- # an alias defined in WHERE
select x as z from t where (a + b as x) > 5;
-- z: t.a t.b; (filter): t.a t.b

-- # an alias inside an aggregate
select b + 1 as a, sum(a) as z from t group by a;
-- a: t.b; z: t.b; (group): t.b

-- # an alias in ON
select b + 1 as k, c from t join u on k = u.id;
-- k: t.b; c: u.c; (join): t.b u.id

-- # a subquery does not see an alias as its column
select b as c, (select max(c) from u) as z from t;
-- c: t.b; z: u.c

-- # WITH names a constant
with 10 as n select a * n as z from t;
-- z: t.a

-- # WITH names an expression
with a + 1 as x, x * b as y select y as z from t;
-- z: t.a t.b

-- # WITH names a subquery
with (select max(c) from u) as top select a / top as z from t;
-- z: t.a u.c

-- # WITH is seen by subqueries and CTEs
with (select max(c) from u) as top, x as (select a + top as y from t) select y as z from x;
-- z: t.a u.c

-- # an unused WITH
with b + 1 as unused select a from t;
-- a: t.a

-- # FINAL
select x.a from t as x final join u final on x.id = u.id;
-- a: t.a; (join): t.id u.id

-- # PREWHERE, SAMPLE and SETTINGS
select a from t sample 0.9 prewhere b > 1 where id > 1 settings max_threads = 1;
-- a: t.a; (filter): t.b t.id

-- # ARRAY JOIN
select id, tag, item.sku as sku from e array join tags as tag array join items as item;
-- id: e.id; tag: e.tags; sku: e.items

-- # ARRAY JOIN of several, and of an expression
select tag, place from e left array join tags as tag, arrayMap(x -> id, tags) as place;
-- tag: e.tags; place: e.id e.tags

-- # ARRAY JOIN without an alias
select * except (geo, items, attrs) from e array join tags;
-- id: e.id; tags: e.tags; (reads): e.attrs e.geo e.items

-- # ARRAY JOIN before a join
select c from t array join [a, b] as k join u on u.id = k;
-- c: u.c; (join): t.a t.b u.id

-- # a Nested column
select visits.page as page, n.visits.ms as ms from n;
-- page: n.visits.page; ms: n.visits.ms

-- # ARRAY JOIN of a Nested column
select visit.page as page from n array join visits as visit;
-- page: n.visits.page; (reads): n.visits.ms

-- # arrayJoin
select arrayJoin(tags) as tag from e;
-- tag: e.tags

-- # tuples and maps
select geo.1 as x, geo.zip as y, attrs[tags[1]] as z, tupleElement(geo, 'city') as w from e;
-- x: e.geo; y: e.geo; z: e.attrs e.tags; w: e.geo

-- # lambdas
select arrayMap((id, x) -> concat(id, x, geo.city), tags, tags) as z from e;
-- z: e.geo e.tags

-- # parameters and combinators of aggregates
select quantileExact(0.5)(a) as x, sumIf(a, b > 2) as y, argMax(id, (a, b, id)) as z from t;
-- x: t.a; y: t.a t.b; z: t.a t.b t.id

-- # the conditional operator
select a > 2 ? b : id as z from t;
-- z: t.a t.b t.id

-- # EXCEPT and REPLACE
select * except (id) replace (a + b as a) from t;
-- a: t.a t.b; b: t.b; (reads): t.id

-- # EXCEPT by a pattern
select * except ('^i') from t;
-- a: t.a; b: t.b

-- # COLUMNS
select columns('^[ab]$') from t;
-- a: t.a; b: t.b

-- # COLUMNS as arguments
select plus(columns('^[ab]$')) as z from t;
-- z: t.a t.b

-- # APPLY
select * except (id) apply(sum) from t;
-- sum(a): t.a; sum(b): t.b; (reads): t.id

-- # APPLY twice
select columns('^a$') apply(toString) apply(max) from t;
-- max(toString(a)): t.a

-- # IN a table
select a from t where b in v;
-- a: t.a; (filter): t.b v.d

-- # GLOBAL IN a CTE
with x as (select c from u) select a from t where b global in x;
-- a: t.a; (filter): t.b u.c

-- # ANY JOIN, and USING without brackets
select b, c from t any left join u using id, a;
-- b: t.b; c: u.c; (join): t.a t.id u.a u.id

-- # a semi join gives the right side's columns
select b, c from t left semi join u on t.id = u.id;
-- b: t.b; c: u.c; (join): t.id u.id

-- # ASOF JOIN
select b, c from t asof join u on t.id = u.id and t.a >= u.a;
-- b: t.b; c: u.c; (join): t.a t.id u.a u.id

-- # PASTE JOIN
select a, d from t paste join v;
-- a: t.a; d: v.d

-- # WITH TOTALS and WITH ROLLUP
select a, sum(b) as z from t group by a with rollup with totals;
-- a: t.a; z: t.b; (group): t.a

-- # LIMIT BY
select id from t order by b, id limit 1 by a;
-- id: t.id; (group): t.a; (sort): t.b t.id

-- # LIMIT BY with an offset, then LIMIT
select id from t order by b, id limit 1 offset 1 by a limit 3;
-- id: t.id; (group): t.a; (sort): t.b t.id

-- # DISTINCT ON
select distinct on (a) id from t order by b, id;
-- id: t.id; (group): t.a; (sort): t.b t.id

-- # WITH FILL
select a from t order by a with fill from 1 to 9;
-- a: t.a

-- # INTERPOLATE is not followed
select a, b, id from t order by a with fill interpolate (b as id + 1);
-- a: t.a; b: t.b; id: t.id; (status): partial

-- # QUALIFY and a named window
select sum(a) over w as z from t window w as (partition by b) qualify z > 3;
-- z: t.a t.b; (filter): t.a t.b

-- # numbers and view
select number + z as y from numbers(3) as x, view(select a as z from t) as w;
-- y: t.a

-- # a virtual column
select a, _part as z from t;
-- a: t.a; z:

-- # UNION DISTINCT
select a from t union distinct select c from u;
-- a: t.a u.c

-- # aliases defined by each other
select b + 1 as a, a + 1 as b from t;
-- a: t.a; b: t.a; (status): partial

-- # aliases defined by each other, through a subquery
select (select max(b) from u) as a, a as b from t;
-- a: u.a; b: u.a; (status): partial

-- # aliases defined by each other, through a WITH that one of them hides
with id as a select a as id, a as a from t;
-- id: t.a; a: t.a; (status): partial

-- # a subquery reads again an alias that names itself
select (select max(b) from u) as y, a + b as b from t;
-- y: t.a t.b u.a; b: t.a t.b; (status): partial

-- # an alias inside an expression has a WITH's name
with a as b select (b + id as b) as z from t;
-- z: t.b t.id; (status): partial

-- # a subquery names an alias from inside an expression
select (id as x) as y, (select max(x) from u) as z from t;
-- y: t.id; z: u.id; (status): partial

-- # an outer query's column wins over a WITH that is further out
with id as b select z from (select (select max(b + c) from u) as z from t);
-- z: t.b u.c

-- # a subquery's column wins over an outer WITH
with a as c select (select max(c) from u) as z, c as y from t;
-- z: u.c; y: t.a

-- # a subquery reads an outer alias again
select id as x, (select max(x) from u) as z from t;
-- x: t.id; z: u.id

-- # REPLACE defines an alias
select * replace (b + 1 as a), a * 2 as z from t where a > 3;
-- id: t.id; a: t.b; b: t.b; z: t.b; (filter): t.b; (reads): t.a

-- # a later table's column keeps its table's name
select u.a, t.a, u.c from t join u on t.id = u.id;
-- u.a: u.a; a: t.a; c: u.c; (join): t.id u.id

-- # the same under a star
select * from t join u using (id);
-- id: t.id; a: t.a; b: t.b; u.a: u.a; c: u.c; (join): t.id u.id

-- # an alias takes a column's name
select a as y, t.a as z from (select b as a, * from t) as t;
-- y: t.b; z: t.a

-- # a tuple's fields
select geo.* from e;
-- geo.city: e.geo; geo.zip: e.geo
