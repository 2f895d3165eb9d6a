-- # a right join takes its key from the right
select * from t right join v using (id);
-- id: v.id; a: t.a; b: t.b; d: v.d; (join): t.id v.id

-- # a chain of full joins
select id, t.id as own from t full join u using (id) full join v using (id);
-- id: t.id u.id v.id; own: t.id; (join): t.id u.id v.id

-- # a natural full join
select * from t natural full join u;
-- id: t.id u.id; a: t.a u.a; b: t.b; c: u.c; (join): t.a t.id u.a u.id

-- # a key keeps its place in the left table
select * from t join u using (a);
-- id: t.id; a: t.a; b: t.b; id_1: u.id; c: u.c; (join): t.a u.a

-- # a qualified star keeps the key of its own table
select v.* from t left join v using (id);
-- id: v.id; d: v.d; (join): t.id v.id

-- # excluding one side of a key leaves the other
select * exclude (t.id) from t join v using (id);
-- a: t.a; b: t.b; id: v.id; d: v.d; (join): t.id v.id

-- # a merged key in WHERE
select d from t full join v using (id) where id > 1;
-- d: v.d; (filter): t.id v.id; (join): t.id v.id

-- # a comma binds more loosely than a join
select c from t, u join v using (id);
-- c: u.c; (join): u.id v.id

-- # a comma before a natural join
select c from t, u natural join v;
-- c: u.c; (join): u.id v.id

-- # a join in parentheses
select * from t join (u join v using (id)) on t.b = v.d;
-- id: t.id; a: t.a; b: t.b; id_1: u.id; a_1: u.a; c: u.c; d: v.d; (join): t.b u.id v.d v.id

-- # a join in parentheses on the right of USING
select id from t right join (u full join v using (id)) using (id);
-- id: u.id v.id; (join): t.id u.id v.id

-- # a join in parentheses with an alias
select j.z, j.d from (t join v using (id)) as j(z);
-- z: t.id; d: v.d; (join): t.id v.id

-- # joins nested without parentheses
select d from t join u join v on u.id = v.id on t.b = u.c;
-- d: v.d; (join): t.b u.c u.id v.id

-- # a subquery first in a join in parentheses
select x.z, d from ((select a as z, id from t) as x join v on x.id = v.id);
-- z: t.a; d: v.d; (join): t.id v.id

-- # a semi join hides its right side
select id, a from t semi join u using (id) anti join v on d = b;
-- id: t.id; a: t.a; (join): t.b t.id u.id v.d

-- # a natural anti join
select * from v natural anti join t;
-- id: v.id; d: v.d; (join): t.id v.id

-- # an as-of join with USING
select * from v asof left join (select distinct on (id) id, b from t order by b) using (id);
-- id: v.id; d: v.d; b: t.b; (group): t.id; (join): t.id v.id; (sort): t.b

-- # a positional join
select a, d from t positional join v;
-- a: t.a; d: v.d

-- # a column list on a table
select * from t as x(b, id) natural join v;
-- b: t.id; id: t.a; b_1: t.b; d: v.d; (join): t.a v.id

-- # a column list shifts if a column is dropped
select second from t as x(first, second);
-- second: t.a; (reads): t.id

-- # lateral without the word
select z from t, (select a + b as z);
-- z: t.a t.b

-- # a lateral union and lateral values
select z, y from t, lateral (select a union all select b) as x(z), lateral (values (id), (0)) as q(y);
-- z: t.a t.b; y: t.id

-- # an inner table hides a sibling's column
select z from t, (select a as z from u);
-- z: u.a

-- # a subquery without an alias
select unnamed_subquery.a from (from t);
-- a: t.a

-- # a condition with a subquery
select a from t join v on d = (select max(c) from u where u.id = t.id);
-- a: t.a; (filter): t.id u.id; (join): u.c v.d

-- # joins before SELECT
from t join v using (id) select d where b > 1;
-- d: v.d; (filter): t.b; (join): t.id v.id

-- # an alias used again inside a subquery
select (select max(x.a) from u as x) as inner_a, x.a from t as x;
-- inner_a: u.a; a: t.a

-- # a qualified name passes an inner table that lacks the column
select (select max(x.c + x.b) from u as x) as z from t as x;
-- z: t.b u.c

-- # correlation two levels down
select id from t where exists (from u where c > any (select d from v where v.id = b));
-- id: t.id; (filter): t.b u.c v.d v.id

-- # a tuple in a subquery
select id from t where (a, b) not in (select * from v);
-- id: t.id; (filter): t.a t.b v.d v.id

-- # the select list of EXISTS is only read
select id from t where exists (select c from u where u.a = t.a);
-- id: t.id; (filter): t.a u.a; (reads): u.c

-- # IN as a value
select a in (select d from v where id > 1) as listed from t;
-- listed: t.a v.d; (filter): v.id

-- # the latest row as a value
select (select c from u where u.id = t.id order by a, c limit 1) as latest from t;
-- latest: u.c; (filter): t.id u.id; (sort): u.a u.c

-- # a count as a value
select (select count(*) from u where u.id = t.id) as n from t;
-- n:; (filter): t.id u.id

-- # a list from a subquery
select array(select d from v order by d) as ds;
-- ds: v.d

-- # series with ordinality, and from a column
select * from v, range(d) with ordinality as r(i), generate_series(1, 2);
-- id: v.id; d: v.d; i: v.d; ordinality: v.d; generate_series:

-- # a series named by its alias
select r, g.generate_series as y from v, range(d) as r, generate_series(1, id) as g(generate_series);
-- r: v.d; y: v.id

-- # a series keeps its own name under an alias
select r.range as i from v, range(d) as r;
-- i: v.d
