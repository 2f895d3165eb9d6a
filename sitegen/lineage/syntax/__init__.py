"""SQL text to a sqlglot syntax tree, with workarounds for what sqlglot rejects or misreads."""
