"""What needs every node at once: edges, fingerprints and primary keys."""
