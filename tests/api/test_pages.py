"""How the console and GraphiQL are served. tests/console opens the real ones."""

import re

import httpx
import pytest

from app.web import console


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    monkeypatch.setattr(console, "BUNDLE", tmp_path)
    return tmp_path


def browser_of(stack):
    return httpx.AsyncClient(base_url=stack.url, headers={"Accept": "text/html"}, trust_env=False)


def nonce_of(page):
    policy = page.headers["content-security-policy"]
    assert policy.startswith("default-src 'none';")
    [nonce] = re.findall(r"script-src 'nonce-([^']+)'; style-src 'nonce-\1';", policy)
    return nonce


async def test_each_page_has_its_own_nonce_and_only_its_files_are_free_and_kept(stack, bundle):
    (bundle / "index.html").write_text("console {{ nonce }}")
    (bundle / "graphiql.html").write_text("graphiql {{ nonce }}")
    (bundle / "assets").mkdir()
    (bundle / "assets/main.js").write_text("start()")

    async with stack.variant() as built, browser_of(built) as http:
        home, graphiql = await http.get("/"), await http.get("/graphql")
    async with stack.variant(requests_per_address=1) as strict, browser_of(strict) as http:
        pages = [await http.get("/") for _ in range(3)]
        file, missing = await http.get("/assets/main.js"), await http.get("/assets/other.js")

    assert home.text == f"console {nonce_of(home)}"
    assert graphiql.text == f"graphiql {nonce_of(graphiql)}"
    assert nonce_of(home) != nonce_of(graphiql)
    assert 429 in [page.status_code for page in pages]
    assert (file.text, missing.status_code) == ("start()", 404)
    assert "immutable" in file.headers["cache-control"]
    assert home.headers["cache-control"] == missing.headers["cache-control"] == "no-store"


async def test_without_a_console_the_page_says_why_and_graphiql_is_checked(stack, bundle):
    (bundle / "failure.txt").write_text("<npm> failed.\nin /home/private\n")

    async with browser_of(stack) as http:
        home, graphiql = await http.get("/"), await http.get("/graphql")

    assert "&lt;npm&gt; failed." in home.text
    assert "private" not in home.text
    assert 'href="graphql"' in home.text
    fetched = re.findall(r"<[^>]*https://[^>]*>", graphiql.text)
    nonce = nonce_of(graphiql)
    assert [nonce in tag and 'integrity="sha384-' in tag for tag in fetched] == [True] * 4
