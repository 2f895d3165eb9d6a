-- # unquoted names are upper case and quoted ones exact
select id, "id", "Mixed Case" as "Kept", id + 1 as next from q;
-- ID: Q.ID; id: Q.id; Kept: Q.Mixed Case; NEXT: Q.ID

-- # variant paths
select v:user.name::string as name, v['tags'][id] as tag, get_path(e.v, 'a.b') as b from e;
-- NAME: E.V; TAG: E.ID E.V; B: E.V

-- # lateral flatten, twice
select f.index, g.value:sku::string as sku from e, lateral flatten(input => v:orders) f, lateral flatten(f.value, outer => true) g where key = 'a';
-- INDEX: E.V; SKU: E.V; (filter): E.V

-- # flatten as a table, under a star
select * exclude (seq, path, this, v, tags, day) from e, table(flatten(v));
-- ID: E.ID; KEY: E.V; INDEX: E.V; VALUE: E.V; (reads): E.DAY E.TAGS

-- # split_to_table
select trim(value) as tag from e, lateral split_to_table(tags, ',');
-- TAG: E.TAGS

-- # a generator
select dateadd(day, seq4(), current_date) as d from table(generator(rowcount => 10));
-- D:

-- # units of time are not columns
select datediff(day, day, current_date) as age, date_trunc(month, day) as m, last_day(day, year) as y from e;
-- AGE: E.DAY; M: E.DAY; Y: E.DAY

-- # star modifiers
select * exclude id replace (a + b as a) rename b as z from t;
-- A: T.A T.B; Z: T.B; (reads): T.ID

-- # a star by pattern
select * ilike '%d' from t;
-- ID: T.ID

-- # keys come first after USING
select * from t join u using (a);
-- A: T.A; ID: T.ID; B: T.B; ID_1: U.ID; C: U.C; (join): T.A U.A

-- # a whole row in a function
select object_construct(*) as o, hash(* exclude (id)) as h from t;
-- O: T.A T.B T.ID; H: T.A T.B

-- # an alias used again, and in QUALIFY
select a + b as total, total * 2 as twice from t qualify row_number() over (partition by total order by id) = 1;
-- TOTAL: T.A T.B; TWICE: T.A T.B; (filter): T.A T.B T.ID

-- # pivot names keep their quotes
select g, "'a'" as a, second from p pivot (sum(x) for k in ('a', 'b' as second));
-- G: P.G; A: P.K P.X; SECOND: P.K P.X; (group): P.G

-- # a pivot over any value
select "'a'" as a from p pivot (sum(x) for k in (any order by k));
-- A: P.K P.X; (group): P.G

-- # unpivot
select * from t unpivot (amount for kind in (a, b));
-- ID: T.ID; KIND:; AMOUNT: T.A T.B

-- # positions and values
select $2 as a, column1 as one from t, (values (1));
-- A: T.A; ONE:; (reads): T.ID

-- # identifier()
select identifier('a') as z from identifier('t');
-- Z: T.A

-- # recursion needs no keyword
with r as (select id, a from t union all select u.id, r.a + c from r join u on u.a = r.id) select a from r;
-- A: T.A U.C; (join): T.ID U.A U.ID

-- # a hierarchy
select id, level as depth from t start with a is null connect by a = prior id;
-- ID: T.ID; DEPTH:; (join): T.A T.ID

-- # an as-of join and TOP
select top 3 c from t asof join u match_condition (t.a >= u.a) on t.id = u.id order by b;
-- C: U.C; (join): T.A T.ID U.A U.ID; (sort): T.B

-- # MINUS
select a from t minus select c from u;
-- A: T.A; (filter): U.C

-- # a pattern of rows
select * from p match_recognize (partition by g order by k measures max(up.x) as peak one row per match pattern (up+) define up as x > lag(x));
-- G: P.G; PEAK: P.X; (filter): P.X; (group): P.G; (sort): P.K

-- # a lambda
select filter(v, id -> id > length(tags)) as kept from e;
-- KEPT: E.TAGS E.V
