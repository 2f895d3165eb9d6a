"""Compiled SQL and known columns to column edges. No I/O."""
