-- # a qualified exclusion
select * exclude (u.a, v.id, u.id) from u, v;
-- c: u.c; d: v.d; (reads): u.a u.id v.id

-- # an unqualified exclusion removes every such column
select * exclude id from t, v;
-- a: t.a; b: t.b; d: v.d; (reads): t.id v.id

-- # all modifiers at once
select * exclude (id) replace (a + id as a) rename (b as z) from t;
-- a: t.a t.id; z: t.b

-- # a replacement need not use the column
select * replace (0 as a) from t;
-- id: t.id; a:; b: t.b; (reads): t.a

-- # two names swapped
select * rename (a as b, b as a) from t;
-- id: t.id; b: t.a; a: t.b

-- # a qualified rename
select * rename (v.id as v_id) from t, v;
-- id: t.id; a: t.a; b: t.b; v_id: v.id; d: v.d

-- # a later item sees the column, not its replacement
select * replace (b as a), a + 1 as next from t;
-- id: t.id; a: t.b; b: t.b; next: t.a

-- # a replaced column in ORDER BY
select * replace (b as a) from t order by a, id limit 2;
-- id: t.id; a: t.b; b: t.b; (sort): t.b t.id; (reads): t.a

-- # columns that a star brings into a CTE but nothing uses are not read
with imported as (select * from t) select a from imported;
-- a: t.a

-- # a named column that nothing uses is read
with imported as (select a, b from t) select a from imported;
-- a: t.a; (reads): t.b

-- # DISTINCT reads all that a star brings
select a from (select distinct * from t);
-- a: t.a; (reads): t.b t.id

-- # patterns
select * like 'q%', * glob 'r[2]', w.* ilike 'ID' from w;
-- q1: w.q1; q2: w.q2; r2: w.r2; id: w.id

-- # negated patterns
select * not like '_1' from (select * not similar to 'q.' from w);
-- id: w.id; r2: w.r2; (reads): w.r1

-- # a pattern after an exclusion, with an escape
select * exclude (q2) like 'q_' escape '!' from w;
-- q1: w.q1; (reads): w.q2

-- # a pattern with an alias
select * similar to 'q(.)' as 'quarter_\1' from w;
-- quarter_1: w.q1; quarter_2: w.q2

-- # COLUMNS in an expression with another column
select columns('q') + id from w;
-- q1: w.id w.q1; q2: w.id w.q2

-- # COLUMNS twice in one expression
select columns('r') * columns('r') as 'square_\0' from w;
-- square_r1: w.r1; square_r2: w.r2

-- # COLUMNS with capture groups
select max(columns('(.)(2)')) as "\2_\1" from w;
-- 2_q: w.q2; 2_r: w.r2

-- # COLUMNS from a list keeps the table's order
select columns(['R1', 'id']) from w;
-- id: w.id; r1: w.r1

-- # COLUMNS from a lambda
select columns(lambda c: c like '%1' and c not in ('r1') or starts_with(upper(c), 'I')) from w;
-- id: w.id; q1: w.q1

-- # COLUMNS from a lambda with the position
select columns(lambda c, i: i > 3) from w;
-- r1: w.r1; r2: w.r2; (reads): w.id w.q1 w.q2

-- # COLUMNS from a lambda that slices
select columns(lambda c: c[1] = 'q' and c[-1:] <> '1' or substr(c, 1, 2) = 'id') from w;
-- id: w.id; q2: w.q2

-- # COLUMNS with a replacement
select columns(* replace (a + id as a)) from t;
-- id: t.id; a: t.a t.id; b: t.b

-- # COLUMNS with a replacement in an aggregate
select min(columns(* replace (a + id as a))) from t;
-- id: t.id; min((a + id)): t.a t.id; b: t.b

-- # COLUMNS of one table
select columns(v.*) + 1 from t, v;
-- id: v.id; d: v.d

-- # COLUMNS unpacked
select coalesce(*columns('q')) as q, greatest(unpack(columns('r') + id)) as r, [*columns('1')] as l from w;
-- q: w.q1 w.q2; r: w.id w.r1 w.r2; l: w.q1 w.r1

-- # COLUMNS packed into a struct
select packed.q2 from (select struct_pack(*columns('q')) as packed from w);
-- q2: w.q2; (reads): w.q1

-- # COLUMNS in WHERE, DISTINCT ON and ORDER BY
select distinct on (columns('r')) id from w where columns('q') > 0 order by columns('id');
-- id: w.id; (filter): w.q1 w.q2; (group): w.r1 w.r2; (sort): w.id

-- # COLUMNS with GROUP BY ALL
select columns('q'), sum(columns('r')) from w group by all;
-- q1: w.q1; q2: w.q2; r1: w.r1; r2: w.r2; (group): w.q1 w.q2

-- # COLUMNS in a window
select sum(columns('q')) over (order by id) from w;
-- q1: w.id w.q1; q2: w.id w.q2

-- # COLUMNS after USING sees the key once
select max(columns(*)) from t full join v using (id);
-- id: t.id v.id; a: t.a; b: t.b; d: v.d; (join): t.id v.id

-- # COLUMNS inside a subquery is that subquery's
select (select max(columns('^d$')) from v) + columns('^[ab]$') from t;
-- a: t.a v.d; b: t.b v.d

-- # a star with GROUP BY ALL
select * exclude (id), count(*) as n from t group by all;
-- a: t.a; b: t.b; n:; (group): t.a t.b; (reads): t.id

-- # a position counts the columns of a star
select *, count(*) as n from v group by 2, 1;
-- id: v.id; d: v.d; n:; (group): v.d v.id

-- # a struct's star with modifiers
select s.* exclude (y), id from n;
-- x: n.s; id: n.id

-- # count of a star and of nothing
select count() as n, count(*) filter (a > 1) as m from t;
-- n:; m: t.a
