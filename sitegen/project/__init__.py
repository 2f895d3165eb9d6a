"""Files on disk to a Manifest: config precedence, properties, profiles and packages."""
