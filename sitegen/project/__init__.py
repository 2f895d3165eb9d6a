"""Parsing a project's files into a Manifest: config precedence, properties, profiles and packages."""
