"""What must hold of the picture and the tree for any project."""

import json
import random
import zlib
from collections import Counter
from itertools import combinations

import pytest

from sitegen.catalog.entries import Catalog, Entry
from sitegen.site.browse import data_files
from sitegen.site.browse.tree import MOST_ROWS
from sitegen.site.urls import node_urls

FOLDERS = ["models", "models/a", "models/a/b", "models/a/c", "models/d", "models/주문", "models/it's \\"]
# Opens a few folders, as a reader would, and returns the last picture.
PICTURE = """async ([script, changes, opens]) => {
  new Function(script)();
  const graph = new Graph(providedData.get("graph/index"));
  const state = { ...DEFAULT_STATE, ...changes, open: [] };
  for (const pick of [...opens, null]) {
    const scope = nodeScope(graph, state);
    const { cards, wires } = await makeScene(graph, scope, state);
    const folders = cards.filter((card) => card.nodes.length > 1);
    if (pick !== null && folders.length) state.open.push(folders[pick % folders.length].key);
    else return {
      scope: [...scope.lanes.keys()].map((node) => node.id),
      cards: cards.map(({ nodes, ...card }) => ({ ...card, ids: nodes.map((node) => node.id) })),
      wires: wires.map(({ from, to, path }) => [from.key, to.key, path]),
      width: BOX_WIDTH,
    };
  }
}"""


def random_catalog(seed, size, folders=FOLDERS):
    rng = random.Random(seed)
    entries = {}
    for number in range(size):
        earlier = list(entries)[-rng.choice([3, 50, size]) :]
        entry = Entry(id=f"model.p.m{number}", type="model", name=f"m{number}", package="p", layer="model")
        entry.path = f"{rng.choice(folders)}/m{number}.sql"
        entry.parents = rng.sample(earlier, min(len(earlier), rng.randrange(4)))
        entries[entry.id] = entry
    empty = {"tests": [], "macros": {}, "problems": [], "relationships": [], "runs": [], "overview": ""}
    return Catalog(
        project="p", adapter="duckdb", generated_at=0, warehouse_read=False, entries=entries, **empty
    )


def test_any_picture_holds_each_node_once_and_each_edge_with_no_overlap(visit, shop):
    page = visit(shop, "lineage.html", bypass_csp=True).page
    for seed in range(40):
        rng = random.Random(seed)
        catalog = random_catalog(seed, rng.choice([1, 10, 70, 400]))
        ids = list(catalog.entries)
        around = (
            {"around": rng.choice(ids), "up": rng.randrange(9), "down": rng.randrange(9)} if seed % 2 else {}
        )
        changes = {"node": rng.choice(ids), "outputs": ids[::25], **around}
        script = data_files(catalog)["data/graph/index.js"].decode()
        picture = page.evaluate(PICTURE, [script, changes, [rng.randrange(99) for _ in range(seed % 5)]])

        cards = picture["cards"]
        assert sorted(node_id for card in cards for node_id in card["ids"]) == sorted(picture["scope"]), seed
        assert len({card["key"] for card in cards}) == len(cards), seed
        home = {node_id: card["key"] for card in cards for node_id in card["ids"]}
        edges = {(home[p], home[c]) for c in home for p in catalog.entries[c].parents if p in home}
        assert {(start, end) for start, end, _ in picture["wires"]} == {(a, b) for a, b in edges if a != b}, (
            seed
        )
        assert not [path for *_, path in picture["wires"] if "NaN" in path], seed
        for a, b in combinations(cards, 2):
            beside = abs(a["x"] - b["x"]) >= picture["width"]
            assert beside or a["y"] + a["height"] <= b["y"] or b["y"] + b["height"] <= a["y"], seed


def read(script):
    text = script.decode().partition(",'")[2].removesuffix("');\n")
    return json.loads(text.replace("\\'", "'").replace("\\\\", "\\"))


@pytest.mark.parametrize("folders", [FOLDERS, ["models"], [f"models/f{n}" for n in range(500)]], ids=len)
@pytest.mark.slow
def test_the_tree_leads_to_every_page_through_short_folders(folders):
    catalog = random_catalog(1, 7000, folders)
    urls = node_urls(catalog)
    files = {path: read(script) for path, script in data_files(catalog).items() if "/tree/" in path}
    index = files.pop("data/tree/index.js")
    shards = {path: dict(pairs) for path, pairs in files.items()}

    def look_up(key):
        return shards[f"data/tree/{zlib.crc32(key.encode()) % index['shards']}.js"][key]

    reached = Counter()
    for node_id, url in urls.items():
        rows = index["views"]
        for key in look_up(node_id):
            assert key in [row.get("key") for row in rows]
            rows = look_up(key)
            assert len(rows) <= 2 * MOST_ROWS
        reached[url] = [row.get("url") for row in rows].count(url)
    assert set(reached.values()) == {1}


def test_a_crowded_folder_of_mixed_layers_is_divided():
    catalog = random_catalog(1, 100, ["models"])
    catalog.entries["model.p.m0"].layer = "staging"
    traits = read(data_files(catalog)["data/graph/index.js"])["traits"]
    assert [own["folder"] for own in traits] == [["models", "staging layer"], ["models", "model layer"]]
