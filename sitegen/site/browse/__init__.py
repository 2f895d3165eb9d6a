"""The data behind search, the sidebar tree and the lineage explorer. All of it comes from the Catalog."""

from functools import cache

from sitegen.catalog.entries import Catalog
from sitegen.site.browse.graph import graph_files
from sitegen.site.browse.search import search_files
from sitegen.site.browse.tree import tree_files
from sitegen.site.text.markdown import plain_text
from sitegen.site.urls import node_urls


def data_files(catalog: Catalog) -> dict[str, bytes]:
    """Return the content of each data file, by its path in the site."""
    urls = node_urls(catalog)
    plain = cache(plain_text)  # many columns share a description
    return search_files(catalog, urls, plain) | tree_files(catalog, urls) | graph_files(catalog, urls, plain)
