"""The steps that need every node at once: linking, fingerprints and primary keys."""
