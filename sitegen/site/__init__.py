"""Rendering a Catalog as a static site, and serving and publishing that site."""
