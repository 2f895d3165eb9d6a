-- # unquoted names are lower case and quoted ones exact
select ID, "ID", Id + 1 as Next from q;
-- id: q.id; ID: q.ID; next: q.id

-- # an alias is not seen by a subquery's WHERE
select (select c as b from u where b = 1) as z from t;
-- z: u.c; (filter): t.b

-- # an alias in GROUP BY
select a + 1 as z, count(*) as n from t group by z;
-- z: t.a; n:; (group): t.a

-- # a subquery in FROM does not see its siblings
select (select z from u, (select a as z) as x) as y from t;
-- y: t.a

-- # JSON operators
select doc -> 'a' ->> 'b' as b, doc #>> '{a,b}' as c, coalesce(doc -> 'x', '1') as x from e where doc ? 'a';
-- b: e.doc; c: e.doc; x: e.doc; (filter): e.doc

-- # functions that return sets
select item ->> 'sku' as sku, item.value as whole, pair.key from e, jsonb_array_elements(doc) as item, lateral jsonb_each(item) as pair;
-- sku: e.doc; whole: e.doc; key: e.doc

-- # a record with a definition list
select r.* from e, jsonb_to_record(doc) as r(x int, y text);
-- x: e.doc; y: e.doc

-- # two arrays unnested side by side
select z.* from e, unnest(tags, nums) with ordinality as z(tag, num, place);
-- tag: e.tags; num: e.nums; place: e.nums e.tags

-- # a series and an array under their aliases
select i, tag from e, generate_series(1, id) as i, unnest(tags) as tag;
-- i: e.id; tag: e.tags

-- # a cast keeps its column's name
select a + 1 as z from (select a::bigint from t) as x;
-- z: t.a

-- # a function gives its name
select count, max from (select count(*), max(a) from t) as x;
-- count:; max: t.a

-- # a row and its fields
select (x).a, row_to_json(x) as whole from t as x;
-- a: t.a; whole: t.a t.b t.id

-- # ANY of an array
select id from e where id = any (nums);
-- id: e.id; (filter): e.id e.nums

-- # a later CTE under RECURSIVE
with recursive first as (select z from second), second as (select a as z from t) select z from first;
-- z: t.a

-- # keys come first after USING
select * from (select b, a from t) as x full join (select c, a from u) as y using (a);
-- a: t.a u.a; b: t.b; c: u.c; (join): t.a u.a

-- # a function of the user's, named like one that takes other arguments
select split_part(a, b, id, 1, 2, 3, 4) as z, levenshtein(a) as y from t;
-- z: t.a t.b t.id; y: t.a

-- # a unit of time from a column
select date_trunc(unit, now()) as z from e, unnest(tags) as unit;
-- z: e.tags
