"""Making nodes from files and YAML entries, with one module for each kind of node."""
