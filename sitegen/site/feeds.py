"""Atom feeds (RFC 4287) of the problems that began and ended: one for the project, and one for each owner."""

import uuid
from collections.abc import Sequence
from urllib.parse import quote
from xml.etree.ElementTree import Element

from sitegen.catalog.entries import Catalog
from sitegen.catalog.owners import all_owners, event_owners
from sitegen.catalog.past.entries import Event
from sitegen.site.language.messages import N_, _, current_language
from sitegen.site.links import Links
from sitegen.site.text.catalog_words import test_title
from sitegen.site.text.formatting import duration, full_stop, join_list, time_text, timestamp
from sitegen.site.text.xml import add, xml_file
from sitegen.site.urls import anchor_of_test, listing_url, root_of, slug

FEED = "feed.xml"
MOST_ENTRIES = 200
_ID_NAMESPACE = uuid.UUID("5b0c1f7e-6d0a-4a53-9c58-3f4e8a7d21b6")  # changing it would repeat every entry
_TROUBLES = {
    "build": {"warn": N_("Build warns"), "fail": N_("Build fails"), "error": N_("Build fails")},
    "test": {"warn": N_("Test warns"), "fail": N_("Test fails"), "error": N_("Test cannot run")},
    "freshness": {
        "warn": N_("Source is going stale"),
        "fail": N_("Source is stale"),
        "error": N_("Freshness check cannot run"),
    },
    "hook": {"warn": N_("Hook warns"), "fail": N_("Hook fails"), "error": N_("Hook fails")},
}
_RECOVERIES = {
    "build": N_("Builds again"),
    "test": N_("Test passes again"),
    "freshness": N_("Source is fresh again"),
    "hook": N_("Hook runs again"),
}


def feed_url(owner: str = "") -> str:
    return f"owners/{slug(owner)}.xml" if owner else FEED


def feed_files(catalog: Catalog, links: Links, title: str, address: str) -> dict[str, bytes]:
    """`address` is the site's. Without it, links are relative to the feed."""
    # Within one run, failures come first, so that the cap drops them last.
    events = sorted(catalog.events, key=lambda event: (-event.at, not event.began, event.status == "warn"))
    by_owner: dict[str, list[Event]] = {owner.name: [] for owner in all_owners(catalog)}
    owners_of = event_owners(catalog)
    for event in events:
        for owner in owners_of(event):
            if owner.name in by_owner:
                by_owner[owner.name].append(event)
    writer = _FeedWriter(catalog, links, title, address)
    feeds = by_owner | {"": events}
    return {feed_url(owner): writer.feed(owner, each[:MOST_ENTRIES]) for owner, each in feeds.items()}


class _FeedWriter:
    def __init__(self, catalog: Catalog, links: Links, title: str, address: str) -> None:
        self._catalog, self._links, self._title, self._address = catalog, links, title, address
        self._tests = {test.id: test for test in catalog.tests}

    def feed(self, owner: str, events: Sequence[Event]) -> bytes:
        url, runs = feed_url(owner), self._catalog.history.runs
        root = self._address or root_of(url)
        began = runs[0].started_at if runs else self._catalog.generated_at
        feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
        if (language := current_language().tag) != "en":
            feed.set("xml:lang", language)
        title = N_("{site}: problems for {owner}") if owner else N_("{site}: problems")
        add(feed, "id", self._id(url))
        add(feed, "title", _(title, site=self._title, owner=owner))
        add(feed, "updated", timestamp(events[0].at if events else began))
        add(add(feed, "author"), "name", self._title)
        add(feed, "generator", "sitegen")  # `--history` knows a site that had a history by this
        add(feed, "link", rel="self", type="application/atom+xml", href=root + quote(url))
        add(feed, "link", href=root + quote(listing_url("owners", owner) if owner else "index.html"))
        for event in events:
            self._add_entry(feed, event, root)
        return xml_file(feed)

    def _add_entry(self, feed: Element, event: Event, root: str) -> None:
        what = _(_TROUBLES[event.kind][event.status] if event.began else _RECOVERIES[event.kind])
        title, entry = ": ".join(filter(None, [what, self._subject(event)])), add(feed, "entry")
        when = _(
            N_("The problem began at {start}.")
            if event.began
            else N_("The problem began at {start} and ended at {end}, after {duration}."),
            start=time_text(event.since),
            end=time_text(event.at),
            duration=duration(event.at - event.since),
        )
        add(entry, "id", self._id(event.id))
        add(entry, "title", title)
        add(entry, "updated", timestamp(event.at))
        add(entry, "published", timestamp(event.at))
        add(entry, "link", href=root + quote(self._page(event), safe="/#"))
        add(entry, "category", term="began" if event.began else "ended")
        add(entry, "content", f"{full_stop(title)} {when}", type="text")

    def _subject(self, event: Event) -> str:
        nodes = join_list(self._links[node].name for node in event.nodes)
        check = test_title(self._tests[event.test]) if event.test in self._tests else ""
        if event.kind == "hook":
            return event.test
        return _("{test} in {nodes}", test=check, nodes=nodes) if check and nodes else check or nodes

    def _page(self, event: Event) -> str:
        page = next(filter(None, (self._links[node].url for node in event.nodes)), "")
        if event.test in self._tests:
            return f"{page}#{anchor_of_test(event.test)}" if page else "tests.html"
        return page + "#freshness" if page and event.kind == "freshness" else page or "index.html"

    def _id(self, name: str) -> str:
        """It does not depend on the site's address, so a move repeats no entry."""
        return uuid.uuid5(_ID_NAMESPACE, f"{self._catalog.project}/{name}").urn
