"""The data's part of the Changes page: the DAG by how much moved, and each model's figures."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from sitegen.catalog.data_diff.report import WORST_FIRST, DataReport, ModelData
from sitegen.catalog.entries import Entry
from sitegen.manifest.graph import reachable
from sitegen.site.drawing.diagram import Arrow, Box, Diagram
from sitegen.site.language.messages import _
from sitegen.site.links import Link, Links
from sitegen.site.text import data_words as words
from sitegen.site.text.formatting import join_sentences

MODELS_DRAWN = 40
MODELS_TOLD = 100
_FEW_MODELS = 12
_SHADES = ((0.5, "most"), (0.05, "some"), (0.0, "few"))  # by the least share of rows that moved


class ModelCard(Struct):
    link: Link
    anchor: str
    model: ModelData
    status: str
    shade: str
    rows: str
    remarks: str
    sample_columns: list[str]


class DataSection(Struct):
    tally: str
    method: str
    diagram: Diagram | None
    not_drawn: int
    cards: list[ModelCard]
    not_told: int
    identical: list[Link]
    failing_tests: list[tuple[Link | None, str, str]]


def data_section(data: DataReport, entries: Mapping[str, Entry], links: Links, url: str) -> DataSection:
    models = [model for model in data.models if model.id in entries]
    told = [model for model in models if words.is_worth_telling(model)]
    drawn = sorted(models, key=lambda m: (WORST_FIRST.index(m.status), -m.rows.share if m.rows else 0))
    if len(drawn) > _FEW_MODELS:  # a tall column of green boxes would push the findings out of sight
        drawn = [model for model in drawn if model.status != "same"]
    drawn = drawn[:MODELS_DRAWN]
    anchors = {model.id: f"data-{number}" for number, model in enumerate(told[:MODELS_TOLD], 1)}
    urls = {key: f"{url}#{anchor}" for key, anchor in anchors.items()}
    return DataSection(
        tally=words.tally(data).capitalize(),
        method=join_sentences(words.method(data, str)),
        diagram=_diagram(drawn, entries, links, urls) if drawn else None,
        not_drawn=len(models) - len(drawn),
        cards=[_card(model, links[model.id], anchors[model.id]) for model in told[:MODELS_TOLD]],
        not_told=len(told[MODELS_TOLD:]),
        identical=[links[model.id] for model in models if not words.is_worth_telling(model)],
        failing_tests=[
            (links.get(test.node), test.name, words.test_failure(test)) for test in data.failing_tests
        ],
    )


def _card(model: ModelData, link: Link, anchor: str) -> ModelCard:
    return ModelCard(
        link=link,
        anchor=anchor,
        model=model,
        status=words.STATUSES[model.status],
        shade=_shade(model),
        rows=words.row_changes(model.rows) if model.rows else "",
        remarks=join_sentences(words.remarks(model, str)),
        sample_columns=list(dict.fromkeys(name for row in model.samples for name in row.before | row.after)),
    )


def _shade(model: ModelData) -> str:
    share = model.rows.share if model.rows else 0
    return (
        next(name for least, name in _SHADES if share >= least) if model.status == "changed" else model.status
    )


def _diagram(
    models: list[ModelData], entries: Mapping[str, Entry], links: Links, urls: Mapping[str, str]
) -> Diagram:
    """The compared models, and the exposures that read what differs. An arrow passes over any other node."""
    boxes = {model.id: _box(model, links[model.id], urls.get(model.id)) for model in models}
    children = {key: entry.children for key, entry in entries.items()}
    below = reachable(children, [model.id for model in models if model.status in ("changed", "failed")])
    exposures = [key for key in entries if key in below and entries[key].type == "exposure"]
    boxes |= {key: replace(links[key].box(), status="", state="") for key in exposures[: MODELS_DRAWN // 4]}
    places = {key: place for place, key in enumerate(boxes)}
    passing = {key: [] if key in places else entry.parents for key, entry in entries.items()}
    arrows = []
    for key, place in places.items():
        above = {*entries[key].parents, *reachable(passing, entries[key].parents)}
        arrows += [Arrow(start, place) for start in sorted(places[each] for each in above & places.keys())]
    return Diagram(list(boxes.values()), arrows)


def _box(model: ModelData, link: Link, figures_url: str | None) -> Box:
    caption = words.STATUSES[model.status]
    if model.status == "changed" and model.rows and model.rows.share:
        caption = _("{share} of rows", share=words.share(model.rows.share))
    return Box(
        title=link.name, caption=caption, url=figures_url or link.url, layer=link.layer, shade=_shade(model)
    )
