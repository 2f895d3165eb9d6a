-- # fields at depth
select s.y.p, n.s.y.q, main.n.s.y.p as again, (s).x as x, struct_extract(s, 'x') as third from n;
-- p: n.s; q: n.s; again: n.s; x: n.s; third: n.s

-- # a field of a struct built in a CTE
with x as (select {'one': a, 'two': struct_pack(b, z := id)} as s from t) select s.one, s['two'].z as z from x;
-- one: t.a; z: t.id; (reads): t.b

-- # the star of a struct built in a CTE
with x as (select {'one': a, 'two': b} as s from t) select s.* from x;
-- one: t.a; two: t.b

-- # the star of a row that an aggregate picked
select best.* from (select arg_max(v, id * 100 + d) as best from v);
-- id: v.d v.id; d: v.d v.id

-- # subscripts and slices from columns
select l[id] as item, l[1:id] as part, k[2:] as tail, map {k: id} as m from n;
-- item: n.id n.l; part: n.id n.l; tail: n.k; m: n.id n.k

-- # the arrow is JSON unless the function takes a lambda
select coalesce(j -> 'a', '1') as one, json_type(j -> 'a') as two, typeof(j -> k) as three from n;
-- one: n.j; two: n.j; three: n.j n.k

-- # JSON by dots and from a column's path
select j.a as one, j ->> k as two from n;
-- one: n.j; two: n.j n.k

-- # nested lambdas
select list_transform(l, lambda ID: list_filter(l, lambda k: k > id + s.x)) as z from n;
-- z: n.l n.s

-- # a lambda's parameter with a field and an index
select list_transform(ls, lambda e, id: e.m + id) as z, l.list_reduce(lambda x, y: x + y, id) as total from n;
-- z: n.ls; total: n.id n.l

-- # a column's field wins over a parameter's
select list_transform(ls, lambda s: s.x) as z, [n.m for n in ls] as y from n;
-- z: n.ls n.s; y: n.ls

-- # a call chained on a lambda's parameter
select list_transform(l, lambda k: k.abs()) as z from n;
-- z: n.l

-- # a comprehension
select [k + id for k in l if k > s.x] as z, [id for x, id in l] as places from n;
-- z: n.id n.l n.s; places: n.l

-- # a comprehension over a list with its parameter's name
select [l + 1 for l in l] as z from n;
-- z: n.l

-- # membership of a list
select id from n where id in l;
-- id: n.id; (filter): n.id n.l

-- # a struct unnested
select id, unnest(s) from n;
-- id: n.id; x: n.s; y: n.s

-- # a struct unnested recursively
select unnest(s, recursive := true), unnest(ls, recursive := true) from n;
-- x: n.s; p: n.s; q: n.s; m: n.ls; o: n.ls

-- # a struct unnested with its path
select unnest(s, recursive := true, keep_parent_names := true) from n;
-- x: n.s; y.p: n.s; y.q: n.s

-- # a list unnested to a depth
select unnest(ls, max_depth := 1) as item, unnest(ls, max_depth := 2) from n;
-- item: n.ls; m: n.ls; o: n.ls

-- # a list of built structs unnested
select unnest([{'z': a, 'y': 1}, {'z': b, 'y': id}], recursive := true) from t;
-- z: t.a t.b; y: t.id

-- # a struct from a cast unnested
select unnest(j::struct(a int)) from n;
-- a: n.j

-- # a struct of unknown fields takes the relation's columns
select id, unnest(from_json(j, '{"a": "int", "b": "int"}')) from n;
-- id: n.id; a: n.j; b: n.j

-- # a struct that went through COALESCE
select z.* from (select coalesce(s, s) as z from n);
-- x: n.s; y: n.s

-- # an item's field
select unnest(ls).m as m, generate_subscripts(l, 1) as i from n;
-- m: n.ls; i: n.l

-- # UNNEST in FROM without an alias
select unnest as item, ordinality from n, unnest(l) with ordinality;
-- item: n.l; ordinality: n.l

-- # UNNEST in FROM with only a table's name
select item, item.unnest as again from n cross join unnest(l) as item;
-- item: n.l; again: n.l

-- # UNNEST in FROM with a short column list
select z.* from n, unnest(l) with ordinality as z(item);
-- item: n.l; ordinality: n.l

-- # UNNEST of structs in a left join
select item.m, item.* from n left join lateral unnest(ls) as z(item) on item.o > id;
-- m: n.ls; m_1: n.ls; o: n.ls; (join): n.id n.ls

-- # a list that is only unnested is read
select id from n, unnest(l);
-- id: n.id; (reads): n.l

-- # UNNEST inside a subquery in the select list
select (select sum(x) from unnest(l) as z(x) where x > id) as total from n;
-- total: n.l; (filter): n.id n.l

-- # json_each
select e.key, value from n, json_each(j) as e;
-- key: n.j; value: n.j

-- # a slice with no start, and the other names of the list functions
select l[:id] as head, apply(l, lambda x: x + id) as more, reduce(l, lambda x, y: x + y) as total from n;
-- head: n.id n.l; more: n.id n.l; total: n.l
