"""The files that `sitegen init` writes: a starter project, and GitHub workflows."""
