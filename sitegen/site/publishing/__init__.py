"""Committing a site to a git branch and pushing it.

Two rules protect what is already there. A file that sitegen did not write keeps its content (`ownership`),
and a publish builds only on what its own remote holds (`branch`).
"""

from sitegen.site.publishing.address import pages_address
from sitegen.site.publishing.branch import Destination
from sitegen.site.publishing.publish import Published, publish_site

__all__ = ["Destination", "Published", "pages_address", "publish_site"]
