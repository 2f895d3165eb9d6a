import colorsys
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegen.errors import SitegenError
from sitegen.site.colors import color_rules
from sitegen.site.settings import read_settings
from tests.pages.support import Site, generate

LOGO = '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"/>'


def test_settings_and_a_theme_shape_the_site(project, browser):
    project.write(
        {
            "models/orders.sql": "select 1 as id",
            "sitegen.yml": """
                title: 주문 <Catalog>
                logo: brand/logo.svg
                colors: {accent: {light: "#005f5a", dark: "#7fe0d6"}}
                extra_css: brand/extra.css
                theme: look
            """,
            "brand/logo.svg": LOGO,
            "brand/extra.css": "h1 { font-style: italic }",
            "look/templates/partials/facts.html": "<p id='ours'>{{ entry.name }} for {{ site.title }}</p>",
        }
    )
    site = generate(project)
    with browser.new_context(color_scheme="dark") as context:
        page = context.new_page()
        page.goto((site.folder / "models/orders.html").as_uri())
        assert page.inner_text("#ours") == "orders for 주문 <Catalog>"
        assert page.eval_on_selector(".more", "link => getComputedStyle(link).color") == "rgb(127, 224, 214)"
        assert page.eval_on_selector("h1", "title => getComputedStyle(title).fontStyle") == "italic"
        assert page.eval_on_selector(".brand img", "logo => logo.naturalWidth") == 20

    project.write({"look/templates/partials/facts.html": "Edited."})
    assert "Edited." in generate(project).text("models/orders.html")


@pytest.mark.parametrize(
    ("template", "said"),
    [
        ("\n{{ entry.nmae }}", "has no attribute 'nmae'"),
        ("\n{% if %}", "Expected an expression"),
        ("\n{{ draw.__globals__.keys() }}", "unsafe"),
    ],
)
def test_a_mistake_in_a_theme_is_explained(project, template, said):
    project.write(
        {
            "models/a.sql": "select 1",
            "sitegen.yml": "theme: look",
            "look/templates/partials/facts.html": template,
        }
    )
    output = project.run("docs", "generate", code=2).output
    assert "look/templates/partials/facts.html, line 2" in output
    assert said in output


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("title: x\ncolours: {}", "Did you mean 'colors'?"),
        ("colors:\n  accent: #123456", "in quotes"),
        ("colors:\n  accent: 'red; } body { display: none'", "not a color"),
        ("title: x\nlogo: gone.png", "There is no file gone.png"),
        ("title: x\nlogo: profiles.yml", "must be a file of type"),
        ("title: x\nlogo: https://example.com/logo.png", "inside the project"),
        ("title: x\nextra_css: [../other.css]", "inside the project"),
        ("title: x\ntheme: models", "has no templates/, static/ or locales/"),
        ("title: x\nrepository_url: javascript:alert(1)", "web address"),
        ("title: x\nrepository_url: https://token@example.com/a/b", "without credentials"),
        ("\ntitle: [a, b]", "one piece of text"),
    ],
)
def test_a_mistake_in_the_settings_is_explained(project, text, said):
    with pytest.raises(SitegenError) as raised:
        read_settings(project.write({"sitegen.yml": text}).root)
    assert str(raised.value).startswith("sitegen.yml, line 2: ")
    assert said in str(raised.value)


@pytest.mark.parametrize(
    ("given", "pattern"),
    [
        ("https://example.com/a/b.git", "https://example.com/a/b/blob/HEAD/shop/{path}"),
        ("https://example.com/a/b/-/tree/main/dbt/", "https://example.com/a/b/-/blob/main/dbt/{path}"),
        ("https://example.com/b?path=/{path}", "https://example.com/b?path=/{path}"),
    ],
)
def test_files_are_found_in_their_repository(project, given, pattern):
    (project.root.parent / ".git").mkdir()
    assert (
        read_settings(project.write({"sitegen.yml": f"\ufeffrepository_url: {given}\r\n"}).root).file_url
        == pattern
    )


def test_only_files_inside_asset_paths_are_published(project, tmp_path):
    (tmp_path / "outside.png").write_text("LEAKoutside")
    project.write(
        {
            "dbt_project.yml": "name: shop\nprofile: shop\nasset-paths: [assets]",
            "assets/도면 1.png": "drawing",
            "private.txt": "LEAKprivate",
            "models/a.sql": "select 1",
            "models/a.yml": """
                models:
                  - name: a
                    description: >
                      ![](<assets/도면 1.png>) ![](assets/link.png)
                      [a](assets/../private.txt) [b](../outside.png)
            """,
        }
    )
    (project.root / "assets/link.png").symlink_to(tmp_path / "outside.png")
    site = generate(project)
    assert [content for name, content in site.files().items() if name.startswith("files/")] == [b"drawing"]
    assert site.holding("LEAK") == site.broken_links() == []


def style(page, selector, name):
    return page.eval_on_selector(selector, f"element => getComputedStyle(element).{name}")


def test_the_logo_and_the_warning_colour_follow_the_settings_and_the_scheme(project, browser):
    project.write(
        {
            "models/a.sql": "select null as id",
            "models/a.yml": "models: [{name: a, columns: [{name: id, data_tests: [not_null]}]}]",
            "dbt_project.yml": "name: shop\nprofile: shop\ndata_tests: {+severity: warn}",
            "sitegen.yml": "logo: day.svg\nlogo_dark: night.svg\ncolors: {warn: '#0000ff'}",
            "day.svg": LOGO,
            "night.svg": LOGO,
        }
    )
    site = generate(project)
    for scheme, logos in (("light", ["logo", "logo-dark"]), ("dark", ["logo-dark", "logo"])):
        with browser.new_context(color_scheme=scheme) as context:
            page = context.new_page()
            page.goto((site.folder / "models/a.html").as_uri())
            for logo in logos:
                assert page.locator(".brand img:visible").get_attribute("src") == f"../static/{logo}.svg"
                red, _, blue = map(float, re.findall(r"[\d.]+", style(page, ".pill", "backgroundColor")))
                assert blue > red + 0.05
                page.get_by_label("Switch between light and dark").click()


def channels(color):
    return [byte / 255 for byte in bytes.fromhex(color[1:])]


def contrast(*colors):
    linear = [
        [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels(x)] for x in colors
    ]
    darker, lighter = sorted(0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05 for r, g, b in linear)
    return lighter / darker


@given(
    st.sampled_from(["#ff6600", "#f97316", "#ffffff"])
    | st.binary(min_size=3, max_size=3).map(lambda b: f"#{b.hex()}")
)
def test_any_colour_becomes_legible_and_keeps_its_hue(color):
    light, dark = re.findall(r"#\w+", color_rules("accent", [color])["--accent"])
    assert min(contrast(light, "#eff0f4"), contrast(dark, "#22242b")) > 4.5
    hue, _, saturation = colorsys.rgb_to_hls(*channels(color))
    for fitted in (light, dark) if saturation > 0.3 else ():
        assert abs((colorsys.rgb_to_hls(*channels(fitted))[0] - hue + 0.5) % 1 - 0.5) < 0.01


def test_what_extra_css_names_is_published_with_it(project, browser):
    project.write(
        {
            "models/a.sql": "select 1",
            "sitegen.yml": "extra_css: brand/css/site.css\ntheme: look",
            "brand/css/site.css": """
                @import "more.css";
                /* url(commented.png) */
                h1 { background: url( '../그림 1.svg?v=2' ); }
                h2 { background: url(../pattern.svg); }
                h3 { background: url(gone.png), url(../../profiles.yml), url(../../../outside.png); }
            """,
            "brand/css/more.css": "@import url(more.css); .top { background: URL(../그림%201.svg) }",
            "brand/그림 1.svg": LOGO,
            "look/static/pattern.svg": LOGO,
            "../outside.png": "LEAK",
        }
    )
    output, site = project.run("docs", "generate").output, Site(project.root / "target/site")
    assert re.findall(r"site.css, line \d: (\S+)", output) == [
        "gone.png",
        "../../profiles.yml",
        "../../../outside.png",
    ]
    assert site.holding("LEAK") == site.holding("db.duckdb") == []
    with browser.new_context() as context:
        page = context.new_page()
        page.goto((site.folder / "index.html").as_uri())
        for selector in ("h1", "main h2", ".top"):
            address = style(page, selector, "backgroundImage")[5:-2]
            loaded = "async src => { const i = new Image(); i.src = src; await i.decode(); return i.width; }"
            assert page.evaluate(loaded, address) == 20


@pytest.mark.parametrize("parent", ["base.html", "default/base.html"])
def test_a_theme_extends_the_templates_that_it_replaces(project, parent):
    base = f'{{% extends "{parent}" %}}{{% block footer %}}Ask us.{{% endblock %}}'
    project.write(
        {
            "models/a.sql": "select 1",
            "sitegen.yml": "theme: look",
            "look/templates/base.html": base,
            "look/templates/partials/facts.html": 'Ours, then {% include "partials/facts.html" %}',
        }
    )
    text = generate(project).text("models/a.html")
    assert re.search("Skip to content.*Ours, then Relation.*Ask us.", text)
