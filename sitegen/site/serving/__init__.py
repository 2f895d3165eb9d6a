"""Serving a site over HTTP, with live reload when the project is edited."""
