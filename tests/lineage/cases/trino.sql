-- # case never matters
select "ID", A from "memory"."main"."T";
-- id: t.id; a: t.a

-- # rows unnested into columns
select x.* from e cross join unnest(items) with ordinality as x(sku, n, place);
-- sku: e.items; n: e.items; place: e.items

-- # a map and an array unnested together
select k, v, tag from e cross join unnest(attrs, tags) as x(k, v, tag);
-- k: e.attrs; v: e.attrs; tag: e.tags

-- # a row's fields
select geo.city, e.geo.* from e;
-- city: e.geo; city_1: e.geo; zip: e.geo

-- # lambdas
select reduce(items, id, (id, x) -> id + x.n, s -> s) as total, element_at(attrs, geo.city) as z from e;
-- total: e.id e.items; z: e.attrs e.geo

-- # FETCH with ties
select a from t order by b fetch first 3 rows with ties;
-- a: t.a; (sort): t.b
