"""The language of the site: gettext catalogs, and the functions that look messages up in them."""
