-- # lateral views
select tag, place, item.sku from e lateral view outer posexplode(tags) x as place, tag lateral view explode(items) y as item;
-- tag: e.tags; place: e.tags; sku: e.items

-- # a map exploded
select k, v from e lateral view explode(attrs) x as k, v;
-- k: e.attrs; v: e.attrs

-- # generators in the select list
select id, explode(attrs) as (k, v) from e;
-- id: e.id; k: e.attrs; v: e.attrs

-- # structs inlined
select inline(items) from e;
-- sku: e.items; n: e.items

-- # an exploded struct under a star
select item.* from (select explode(items) as item from e);
-- sku: e.items; n: e.items

-- # a lateral function
select col from e, lateral explode(tags);
-- col: e.tags

-- # except, and fields
select * except (items, tags, attrs, raw, geo), geo.* from `memory`.`main`.`e`;
-- id: e.id; city: e.geo; zip: e.geo; (reads): e.attrs e.items e.raw e.tags

-- # excepting a field keeps its struct
select * except (geo.zip, items, tags, attrs, raw) from e;
-- id: e.id; geo: e.geo; (reads): e.attrs e.items e.raw e.tags

-- # paths into JSON text, and lambdas
select raw:owner.name as name, transform(items, id -> id.n) as ns, exists(tags, x -> x = geo.city) as found from e;
-- name: e.raw; ns: e.items; found: e.geo e.tags

-- # a left semi join, and clauses that only distribute
select * from t left semi join u on t.id = u.id distribute by a sort by b;
-- id: t.id; a: t.a; b: t.b; (join): t.id u.id

-- # pivot
select * from p pivot (sum(x) as total for k in ('a', 'b' as second));
-- g: p.g; a: p.k p.x; second: p.k p.x; (group): p.g

-- # double quotes make a string
select "a" as text, named_struct('y', a, 'z', b).z as z from t;
-- text:; z: t.b; (reads): t.a
