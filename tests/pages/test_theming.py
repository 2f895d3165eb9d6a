import pytest

from sitegen.errors import SitegenError
from sitegen.site.settings import read_settings
from tests.pages.support import generate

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
        ("title: x\ntheme: models", "has no templates/ or static/"),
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
