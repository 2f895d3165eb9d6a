"""A site over HTTP, and its reloading as the project is edited."""
