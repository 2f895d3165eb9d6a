"""Relations, columns, and one module per database."""
