import gzip
import socket
import sys
import threading
from contextlib import ExitStack
from urllib.parse import quote

import pytest

from tests.serving.support import serve
from tests.support import Project

PAGE = "<!doctype html><title>주문</title>" + "<p>orders</p>" * 100
SITE = {
    "index.html": PAGE,
    "404.html": "<h1>No such page</h1>",
    "models/index.html": "all models",
    "models/주문 1.html": "one model",
    "static/core.js": "let a;",
    "static/logo.png": b"\x89PNG" + bytes(1000),
    ".git/config": "SECRET",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A working folder with no project in it, as `--from-artifacts` leaves it."""
    folder = Project(tmp_path_factory.mktemp("serve"))
    folder.write({f"target/site/{name}": content for name, content in SITE.items()})
    folder.write({"target/manifest.json": "SECRET", "target/site-old/index.html": "SECRET"})
    site = folder.root / "target/site"
    (site / "out.json").symlink_to("../manifest.json")
    (site / "up").symlink_to("..")
    (site / "loop").symlink_to("loop")
    (site / "alias.html").symlink_to("index.html")
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with serve(folder.root) as server:
        yield server


def test_listens_on_loopback_alone_by_default(server):
    assert server.address[0] == "127.0.0.1"


@pytest.mark.parametrize(
    ("path", "name", "media_type"),
    [
        ("/", "index.html", "text/html; charset=utf-8"),
        ("/alias.html", "index.html", "text/html; charset=utf-8"),
        ("/models/?q=1", "models/index.html", "text/html; charset=utf-8"),
        (quote("/models/주문 1.html"), "models/주문 1.html", "text/html; charset=utf-8"),
        ("/static/core.js?v2", "static/core.js", "javascript; charset=utf-8"),
        ("/static/logo.png", "static/logo.png", "image/png"),
    ],
)
def test_serves_files_as_they_are(server, folder, path, name, media_type):
    response = server.get(path)
    assert (response.status, response.body) == (200, (folder.root / "target/site" / name).read_bytes())
    assert response.headers["Content-Type"].endswith(media_type)
    assert response.headers["Cross-Origin-Resource-Policy"] == "same-origin"


def test_head_has_the_length_and_no_body(server):
    response = server.get("/", method="HEAD")
    assert (response.body, int(response.headers["Content-Length"])) == (b"", len(PAGE.encode()))


def test_a_folder_redirects_within_the_site(server):
    assert server.get("/models").headers["Location"] == "./models/"


@pytest.mark.parametrize(
    "path",
    [
        "/nothing.html",
        "/static/",
        "/../manifest.json",
        "/%2e%2e/manifest.json",
        "/models/..%2f..%2fmanifest.json",
        "/..%5cmanifest.json",
        "/../site-old/index.html",
        "/out.json",
        "/up/manifest.json",
        "/loop",
        "/.git/config",
        "/index.html%00",
        "/%ff",
        "/" + "a" * 5000,
        "/.live/live.js",
        "/{root}/target/manifest.json",
    ],
    ids=lambda path: path[:40],
)
def test_anything_else_gets_the_sites_404_page(server, folder, path):
    response = server.get(path.format(root=quote(str(folder.root))))
    assert (response.status, response.body) == (404, SITE["404.html"].encode())


@pytest.mark.parametrize(
    ("accepted", "path", "compressed"),
    [
        ("gzip, deflate, br", "/", True),
        ("br, GZIP;q=0.5", "/", True),
        ("gzip; q=0.0", "/", False),
        ("identity", "/", False),
        ("gzip", "/static/logo.png", False),
    ],
)
def test_compresses_text_for_those_who_ask(server, accepted, path, compressed):
    response = server.get(path, Accept_Encoding=accepted)
    assert response.headers["Content-Encoding"] == ("gzip" if compressed else None)
    assert (gzip.decompress(response.body) if compressed else response.body) == server.get(path).body


def test_etags_follow_content(server, folder):
    folder.write({"target/site/changing.html": "one"})
    tag = server.get("/changing.html").headers["ETag"]
    folder.write({"target/site/changing.html": "one"})
    unchanged = server.get("/changing.html", If_None_Match=f'"other", {tag}')
    assert (unchanged.status, unchanged.body) == (304, b"")
    folder.write({"target/site/changing.html": "two"})
    assert server.get("/changing.html", If_None_Match=tag).body == b"two"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8080", 200),
        ("LOCALHOST.", 200),
        ("docs.localhost:1", 200),
        ("[::1]:8080", 200),
        ("example.com", 403),
        ("localhost.example.com:8080", 403),
        ("127.0.0.1.example.com", 403),
        ("", 403),
    ],
)
def test_refuses_foreign_host_headers(server, host, status):
    response = server.get("/", Host=host)
    assert (response.status, b"orders" in response.body) == (status, status == 200)


def test_answers_with_200_idle_connections_open(server):
    with ExitStack() as stack:
        idle = [stack.enter_context(socket.create_connection(server.address)) for _ in range(200)]
        for connection in idle[::2]:
            connection.sendall(b"GET / HT")
        assert server.get("/").status == 200


def test_every_request_succeeds_while_the_folder_is_swapped(tmp_path):
    Project(tmp_path).write({"site/index.html": "old", "next/index.html": "new"})
    site, other, aside = (tmp_path / name for name in ("site", "next", "aside"))
    done = threading.Event()

    def swap():
        while not done.wait(0.02):
            site.rename(aside)
            done.wait(0.002)
            other.rename(site)
            aside.rename(other)

    with serve(tmp_path, "--output", "site") as server:
        swapper = threading.Thread(target=swap)
        swapper.start()
        try:
            answers = {(response.status, response.body) for response in (server.get("/") for _ in range(400))}
        finally:
            done.set()
            swapper.join()
    assert answers == {(200, b"old"), (200, b"new")}


def test_finds_the_site_under_the_projects_target_path(project, tmp_path):
    project.write({"dbt_project.yml": "name: shop\ntarget-path: built\n", "built/site/index.html": "here"})
    with serve(tmp_path, "--project-dir", project.root) as server:
        assert server.get("/").body == b"here"
        assert server.get("/nothing").status == 404


def test_opens_the_browser_when_asked(folder, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f"#!{sys.executable}\nimport sys\nprint('opened', sys.argv[1], flush=True)\n")
    browser.chmod(0o755)
    with serve(folder.root, "--browser", env={"BROWSER": str(browser)}) as server:
        assert server.wait_for(r"opened \S+") == f"opened {server.url}"


def test_explains_a_busy_port(server, folder):
    port = server.address[1]
    output = folder.run("docs", "serve", "--no-browser", "--port", port, code=2).output
    assert f"Port {port} is already in use" in output
    assert "--port" in output


def test_explains_a_site_that_was_not_generated(project):
    output = project.run("docs", "serve", "--no-browser", code=2).output
    assert "No site has been generated" in output
    assert "sitegen docs generate" in output


def test_explains_a_host_that_is_no_name(folder):
    output = folder.run("docs", "serve", "--no-browser", "--host", "a..b", code=2).output
    assert "'a..b' is not an address of this machine" in output
