"""Files and YAML entries to nodes, one module for each kind."""
