import gzip

import httpx
import pytest
from pydantic import SecretStr

from app.deployment import Deployment
from tests.harness.stack import serving
from tests.harness.workspace import Workspace

SPA = "https://spa.example"


@pytest.fixture(scope="module")
async def configured(stack):
    changes = {
        "demo_token": SecretStr("the-demo-token"),
        "allowed_origins": [SPA],
        "max_upload_bytes": 2_000,
        "max_records": 3,
    }
    deployment = Deployment(stack.deployment.settings.model_copy(update=changes))
    async with serving(deployment) as url, httpx.AsyncClient(base_url=url, trust_env=False) as http:
        yield http


@pytest.fixture(scope="module")
async def member(stack):
    return await Workspace.create(stack)


@pytest.mark.parametrize(
    ("headers", "signed_in"),
    [({}, True), ({"Host": "rebound.example"}, False), ({"X-Forwarded-For": "127.0.0.1"}, False)],
)
async def test_the_demo_is_offered_on_loopback_only(configured, headers, signed_in):
    page = await configured.get("/graphql", headers={"Accept": "text/html", **headers})
    query = {"query": "{ signInOptions { demoToken } }"}
    options = await configured.post("/graphql", json=query, headers=headers)

    assert "query FindingsByRootCause" in page.text
    assert ("the-demo-token" in page.text) is signed_in
    token = options.json()["data"]["signInOptions"]["demoToken"]
    assert token == ("the-demo-token" if signed_in else None)


@pytest.mark.parametrize(("origin", "status"), [(SPA, 200), ("https://other.example", 400)])
async def test_only_listed_origins_may_call_from_a_browser(configured, origin, status):
    preflight = {"Origin": origin, "Access-Control-Request-Method": "POST"}

    assert (await configured.options("/graphql", headers=preflight)).status_code == status


@pytest.mark.parametrize(("header", "status"), [("Company,ARR", 202), ("Id,Name", 422)])
async def test_a_browser_can_upload_and_read_the_answer(configured, acme, header, status):
    headers = {"Origin": SPA, "Authorization": f"Bearer {acme.token}"}
    files = {"files[]": ("export.csv", f"{header}\nAlder,5")}

    answer = await configured.post(
        "/api/v1/imports", headers=headers, files=files, data={"type": ""}
    )

    assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (status, SPA)


@pytest.mark.parametrize(
    "content",
    [b"x" * 3_000, gzip.compress(b"x" * 100_000), b"id,name,domain\n" + b"1,a,a.example\n" * 4],
    ids=["bytes", "unpacked bytes", "records"],
)
async def test_an_upload_past_a_limit_is_refused(configured, member, content):
    files = {"files": ("companies.csv", content)}

    response = await configured.post("/api/v1/imports", files=files, headers=member.http.headers)

    assert response.status_code == 413
    assert await member.count("syncs") == 0


async def test_blank_rows_do_not_count_as_records(configured, member):
    files = {"files": ("companies.csv", "id,name,domain\n" + "1,a,a.example\n,,\n\n" * 3)}

    response = await configured.post(
        "/api/v1/imports?dryRun=true", files=files, headers=member.http.headers
    )

    assert (response.status_code, response.json()["refused"]) == (200, [])


@pytest.mark.parametrize("body", [b"{", b"[1]", b"7", b"{}", b'{"query": 7}', b"\xff"])
async def test_a_body_that_is_no_operation_is_a_bad_request(member, body):
    headers = {"Content-Type": "application/json"}

    assert (await member.http.post("/graphql", content=body, headers=headers)).status_code == 400


async def test_a_subscription_needs_a_transport_that_streams(member):
    code, message = await member.error("subscription { hitlFeed { cursor } }")

    assert (code, "WebSocket" in message) == ("INVALID", True)
