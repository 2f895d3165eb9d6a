"""Everything a reader may see, as plain values: health, coverage, impact and diff."""
