import httpx
from prometheus_client.parser import text_string_to_metric_families

TOKEN = "a token that only the operator knows"


async def get(url, path, **headers):
    async with httpx.AsyncClient(trust_env=False, verify=False) as http:
        return await http.get(url + path, headers=headers)


async def samples(url):
    response = await get(url, "/metrics", authorization=f"Bearer {TOKEN}")
    assert response.status_code == 200, response.text
    families = text_string_to_metric_families(response.text)
    return [sample for family in families for sample in family.samples]


async def scrape(url):
    """Values by the name without its prefix, and then the labels' values, with spaces between."""
    return {
        " ".join((one.name.removeprefix("spine_"), *one.labels.values())): one.value
        for one in await samples(url)
    }
