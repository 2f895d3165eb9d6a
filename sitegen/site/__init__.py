"""A Catalog to files; serving; publishing."""
