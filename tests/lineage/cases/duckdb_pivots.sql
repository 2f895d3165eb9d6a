-- # the data names the columns
pivot p on k using sum(x) group by g;
-- g: p.g; a: p.k p.x; b: p.k p.x; (group): p.g

-- # the other columns are the groups
pivot p on k in ('a') using sum(x);
-- g: p.g; y: p.y; a: p.k p.x; (group): p.g p.y

-- # no aggregate counts rows
pivot p on k group by g;
-- g: p.g; a: p.k; b: p.k; (group): p.g

-- # no ON only groups
pivot p using sum(x) as total group by g;
-- g: p.g; total: p.x; (group): p.g

-- # two aggregates with aliases, named by the data
pivot p on k using sum(x) as total, max(y) as sub_total group by g;
-- g: p.g; a_total: p.k p.x; a_sub_total: p.k p.y; b_total: p.k p.x; b_sub_total: p.k p.y; (group): p.g

-- # two aggregates without aliases
pivot p on k in ('a') using sum(x + 1), count(*) group by g;
-- g: p.g; a_sum((x + 1)): p.k p.x; a_count_star(): p.k; (group): p.g

-- # two aggregates without aliases, named by the data
pivot (from p where k = 'a') on k using list(x + 1 order by x), mean(y) group by g;
-- g: p.g; a_list((x + 1) ORDER BY x): p.k p.x; a_mean(y): p.k p.y; (filter): p.k; (group): p.g

-- # two ON columns
pivot p on k in ('a'), g in (1, 2) using sum(x) as total;
-- y: p.y; a_1_total: p.g p.k p.x; a_2_total: p.g p.k p.x; (group): p.y

-- # an expression after ON
pivot p on k || (g > 0) using sum(x);
-- y: p.y; atrue: p.g p.k p.x; btrue: p.g p.k p.x; (group): p.y

-- # aliases in IN, and an expression after USING
pivot p on k in ('a' as first, 'b') using sum(x + y) / 2 as ratio group by g;
-- g: p.g; first_ratio: p.k p.x p.y; b_ratio: p.k p.x p.y; (group): p.g

-- # ORDER BY and LIMIT
pivot_wider p on k in ('a') using sum(x) group by g order by a, g limit 2;
-- g: p.g; a: p.k p.x; (group): p.g; (sort): p.g p.k p.x

-- # in a CTE, read by name
with wide as (pivot p on k using sum(x) group by g order by g) select a + b as both_kinds from wide where g > 1;
-- both_kinds: p.k p.x; (filter): p.g; (group): p.g

-- # after a CTE
with narrow as (select g, k, x from p where y > 1) pivot narrow on k in ('a') using sum(x);
-- g: p.g; a: p.k p.x; (filter): p.y; (group): p.g

-- # named by the data and joined
select * exclude (b) from (pivot p on k using sum(x) group by g) as wide join v on v.id = wide.g;
-- g: p.g; a: p.k p.x; id: v.id; d: v.d; (group): p.g; (join): p.g v.id

-- # two of them joined
select one.a, two.a as other from (pivot p on k using sum(x) group by g) one join (pivot p on k using sum(y) group by g) two using (g);
-- a: p.k p.x; other: p.k p.y; (group): p.g; (join): p.g

-- # two of them joined under a star
from (pivot p on k using sum(x) as xs group by g) join (pivot p on k using sum(y) as ys group by g) using (g);
-- g: p.g; a_xs: p.k p.x; b_xs: p.k p.x; a_ys: p.k p.y; b_ys: p.k p.y; (group): p.g; (join): p.g

-- # COLUMNS over columns named by the data
select g, coalesce(columns(* exclude (g)), 0) from (pivot p on k using sum(x) group by g);
-- g: p.g; a: p.k p.x; b: p.k p.x; (group): p.g

-- # named by the data and unpivoted again
unpivot (pivot p on k using sum(x) group by g) on columns(* exclude (g));
-- g: p.g; name:; value: p.k p.x; (group): p.g

-- # of a join
pivot p join v on v.id = p.g on k in ('a') using sum(d) group by g;
-- g: p.g; a: p.k v.d; (group): p.g; (join): p.g v.id

-- # the standard form with groups, two columns and aliases
from p pivot (sum(x) as total, count(*) as n for k in ('a' as first) y in (1) group by g) as wide;
-- g: p.g; first_1_total: p.k p.x p.y; first_1_n: p.k p.y; (group): p.g

-- # the standard form with a tuple and a column list
select wide.cell from p pivot (sum(x) for (k, y) in (('a', 1))) as wide(key, cell);
-- cell: p.k p.x p.y; (group): p.g

-- # the standard form with bare words for values
from p pivot (sum(x) for k in (a, b) group by g);
-- g: p.g; a: p.k p.x; b: p.k p.x; (group): p.g

-- # the standard form on a subquery with an alias, then a join
select wide.a, d from (select g, k, x from p) as narrow pivot (sum(x) for k in ('a')) as wide join v on id = g;
-- a: p.k p.x; d: v.d; (group): p.g; (join): p.g v.id

-- # the standard form after a join
from p join v on id = g pivot (sum(d) for k in ('a') group by g);
-- g: p.g; a: p.k v.d; (group): p.g; (join): p.g v.id

-- # unpivot with the default names
unpivot t on a, b;
-- id: t.id; name:; value: t.a t.b

-- # unpivot with COLUMNS, an order and a limit
pivot_longer w on columns('q') into name quarter value goal order by goal, id, quarter, r1, r2 limit 3;
-- id: w.id; r1: w.r1; r2: w.r2; quarter:; goal: w.q1 w.q2; (sort): w.id w.q1 w.q2 w.r1 w.r2

-- # unpivot into two values
unpivot w on (q1, r1) as first, (q2, r2) as second into name half value q, r;
-- id: w.id; half:; q: w.q1 w.q2; r: w.r1 w.r2

-- # unpivot of expressions with aliases
unpivot t on (a * 2)::varchar as twice, b::varchar;
-- id: t.id; name:; value: t.a t.b

-- # unpivot of a cast of COLUMNS
unpivot t on columns(* exclude (id))::varchar;
-- id: t.id; name:; value: t.a t.b

-- # the standard unpivot into two values, filtered
select id, q from w unpivot ((q, r) for half in ((q1, r1) as first, (q2, r2) as second)) where r > 1;
-- id: w.id; q: w.q1 w.q2; (filter): w.r1 w.r2

-- # the standard unpivot of a star
from v unpivot (value for name in (*));
-- name:; value: v.d v.id

-- # the standard unpivot with strings for names
from t unpivot (value for name in ('a', b as 'second'));
-- id: t.id; name:; value: t.a t.b

-- # unpivot, then pivot
from t unpivot (x for k in (a, b)) pivot (sum(x) for k in ('a'));
-- id: t.id; a: t.a t.b; (group): t.id

-- # unpivot in a union
(unpivot t on a, b) union all by name (unpivot v on d);
-- id: t.id v.id; name:; value: t.a t.b v.d

-- # unpivot into VALUES
unpivot t on a, b into name kind values amount;
-- id: t.id; kind:; amount: t.a t.b
