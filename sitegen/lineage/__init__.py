"""Column lineage: compiled SQL and known columns to column edges, with no I/O.

`project` builds a `request` for each node, and `trace` answers it with the values in `edges`. Below `trace`,
each subpackage imports only those after it: `queries`, `expressions`, `resolution`, `syntax`.
"""
