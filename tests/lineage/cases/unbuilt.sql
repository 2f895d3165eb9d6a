-- # the names that a query takes from an unknown table are its columns
with imported as (select * from raw) select id, lower(state) as status from imported where kind = 1;
-- id: raw.id; status: raw.state; (filter): raw.kind

-- # a star over an unknown table
select *, 1 as one from raw;
-- one:; (status): partial

-- # a known table beside an unknown one
select a, z from t join raw using (id);
-- a: t.a; z: raw.z; (join): raw.id t.id

-- # qualified names between two unknown tables
select raw.x, other.y from raw join other on raw.id = other.id;
-- x: raw.x; y: other.y; (join): other.id raw.id

-- # an unqualified name between two unknown tables
select x from raw, other;
-- x: other.x raw.x; (status): partial

-- # an alias that has the name of its own input
select lower(x) as x, x as original from raw;
-- x: raw.x; original: raw.x

-- # an alias that might be a column as well
select x + 1 as y, y * 2 as z from raw;
-- y: raw.x; z: raw.x; (status): partial

-- # modifiers on a star over an unknown table
select y, b from (select * exclude (z) replace (x + 1 as y) rename (a as b) from raw);
-- y: raw.x; b: raw.a; (reads): raw.y raw.z

-- # a name that may be correlated
select id from t where exists (select 1 from raw where x = a);
-- id: t.id; (filter): raw.x t.a; (status): partial

-- # a subquery in FROM takes names from its own table
select z from t, (select a as z from raw);
-- z: raw.a

-- # a name that may be an unknown table's or a pivot's
select x from raw, (pivot t on a using sum(b));
-- x: raw.x t.a t.b; (group): t.id; (status): partial

-- # a union of unknown tables
select x from (select * from raw union all select * from other);
-- x: other.x raw.x; (status): partial

-- # a natural join to an unknown table
select a from t natural join raw;
-- a: t.a; (status): partial

-- # a table that is no node
select x from legacy.accounts;
-- x: accounts.x

-- # a reader of files
select x, y from read_csv('/home/someone/secret.csv') as one join (select y from 'data/more.parquet') on x = y;
-- x: read_csv.x; y: file.y; (join): file.y read_csv.x

-- # the options of a reader are no columns
select id from read_csv('a.csv', skip=0, all_varchar=true);
-- id: read_csv.id

-- # a name that no table has
select a, missing from t;
-- a: t.a; missing:; (status): partial

-- # columns that only the data names
pivot t on a using sum(b);
-- id: t.id; (group): t.id; (reads): t.a t.b; (status): partial

-- # a pattern that only the database can match
select columns(lambda c: hash(c) % 2 = 0) from t;
-- id: t.id; a: t.a; b: t.b; (status): partial

-- # SQL that does not parse
select from where (;
-- (status): untraced

-- # a statement that is no query
delete from t;
-- (status): untraced
