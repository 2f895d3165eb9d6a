"""Name resolution: scopes, the values that names resolve to, and their formulas."""
