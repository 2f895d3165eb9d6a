"""A small SVG for each exposure, with its verdict. An image cannot age, so it always carries a date."""

from xml.etree.ElementTree import Element

from sitegen.catalog.entries import Catalog, Verdict
from sitegen.site.language.messages import _, current_language
from sitegen.site.links import Links
from sitegen.site.text.formatting import join_list, language_of, time_text
from sitegen.site.text.long_names import text_width
from sitegen.site.text.status_words import VERDICT_WORDS
from sitegen.site.text.xml import add, xml_file

_HEIGHT, _PADDING, _WIDEST_NAME = 20, 7, 240
_SCALE = 0.86  # from the generous widths of a diagram's labels to an 11-pixel font
_COLORS = {"pass": "#17764a", "warn": "#935a00", "fail": "#c1272d"}
_NEUTRAL, _NAME_COLOR, _DATE_COLOR = "#646b76", "#2f343c", "#454b55"


def badge_url(page_url: str) -> str:
    return page_url.removesuffix(".html") + ".svg"


def badge_files(catalog: Catalog, links: Links) -> dict[str, bytes]:
    return {
        badge_url(links[entry.id].url): _badge(links[entry.id].name, entry.verdict, catalog.generated_at)
        for entry in catalog.shown("exposure")
        if entry.verdict
    }


def _badge(name: str, verdict: Verdict, made_at: float) -> bytes:
    name, words = " ".join(name.split()), VERDICT_WORDS[verdict.status]
    date = (
        _("data as of {time}", time=time_text(verdict.data_as_of))
        if verdict.data_as_of
        else _("as of {time}, data age unknown", time=time_text(verdict.checked_at or made_at))
    )
    parts = [
        (_shortened(name), _NAME_COLOR),
        (words, _COLORS.get(verdict.status, _NEUTRAL)),
        (date, _DATE_COLOR),
    ]
    widths = [round(text_width(text) * _SCALE) for text, color in parts]
    total = sum(widths) + 2 * _PADDING * len(parts)
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img", viewBox=f"0 0 {total} {_HEIGHT}")
    svg.attrib |= {"width": str(total), "height": str(_HEIGHT)}
    add(svg, "title", f"{name}: {join_list([words, date])}")
    add(add(svg, "clipPath", id="corners"), "rect", width=total, height=_HEIGHT, rx=4)
    group = add(
        svg, "g", clip_path="url(#corners)", font_family="Verdana,DejaVu Sans,sans-serif", font_size=11
    )
    if (language := current_language().tag) != "en":
        svg.set("lang", language)
    left = 0
    for (text, color), width in zip(parts, widths, strict=True):
        add(group, "rect", x=left, width=width + 2 * _PADDING, height=_HEIGHT, fill=color)
        # The reader's font is unknown, so the text is told how wide to be.
        fit = {"textLength": width, "lengthAdjust": "spacingAndGlyphs"}
        label = add(group, "text", text, x=left + _PADDING, y=14, fill="#fff", **fit)
        if language := language_of(text):
            label.set("lang", language)
        left += width + 2 * _PADDING
    return xml_file(svg)


def _shortened(name: str) -> str:
    ends = (end for end in range(len(name)) if text_width(name[: end + 1]) > _WIDEST_NAME)
    end = next(ends, None)
    return name if end is None else name[:end].rstrip() + "…"
