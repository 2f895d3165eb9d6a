-- # case never matters, and aliases are used again
select "A" + 1 as z, z * B as y from t where z > 1;
-- z: t.a; y: t.a t.b; (filter): t.a

-- # paths into a super column
select e.doc.customer.name, doc.items[0].sku as sku from e;
-- name: e.doc; sku: e.doc

-- # unnesting by naming a path
select item.sku, place from e as x, x.doc.items as item at place;
-- sku: e.doc; place: e.doc

-- # unnesting without a position
select item.sku from e as x, x.doc as item;
-- sku: e.doc

-- # an object unpivoted
select name, val from e as x, unpivot x.doc as val at name;
-- name: e.doc; val: e.doc

-- # an exclusion from the whole list
select *, a + 1 as z exclude (b) from t;
-- id: t.id; a: t.a; z: t.a; (reads): t.b

-- # units, sysdate and listagg
select dateadd(day, a, sysdate) as d, listagg(b, ',') within group (order by id) as l from t group by 1;
-- d: t.a; l: t.b t.id; (group): t.a
