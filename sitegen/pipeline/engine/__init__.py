"""The stages that use the warehouse: running nodes, compiling, and reading the tables."""
