from datetime import UTC, datetime, timedelta

from standardwebhooks import Webhook

from domain.vendors.signed_webhook import new_signing_secret
from tests.harness.live import CONNECT, deliver, names

BODY = '[{"id": "a", "company name": "Alder", "arr": 1200}]'


def signed(secret, body, id, age=0):
    at = datetime.now(UTC) - timedelta(seconds=age)
    signature = Webhook(secret).sign(id, at, body)
    return {
        "webhook-id": id,
        "webhook-timestamp": str(int(at.timestamp())),
        "webhook-signature": signature,
    }


async def test_any_source_can_send_records_but_not_forged_stale_or_twice(acme, globex):
    made = await acme.query(CONNECT, input={"vendor": "webhook", "id": "billing"})
    url, secret = made["connector"]["webhookUrl"] + "?type=account", made["webhookSecret"]
    theirs = await globex.query(CONNECT, input={"vendor": "webhook", "id": "billing"})

    async def status(headers, body=BODY, to=url):
        return (await deliver(acme, to, body, headers)).status_code

    good = signed(secret, BODY, "m1")
    assert [
        await status({}),
        await status(signed(new_signing_secret(), BODY, "m1")),
        await status(good, BODY.replace("1200", "9999")),
        await status(good | {"webhook-signature": "junk"}),
        await status(signed(secret, BODY, "m1", age=400)),
        await status(good, to=theirs["connector"]["webhookUrl"]),
        await status(good, to=url.replace("billing", "unknown")),
    ] == [401] * 7
    assert await acme.count("syncs") == 0

    first = await deliver(acme, url, BODY, good)
    assert (first.status_code, await status(good)) == (202, 409)
    retried = await deliver(acme, url, BODY, signed(secret, BODY, "m1", age=5))
    assert retried.json()["id"] == first.json()["id"]
    assert await status(signed(secret, "[1]", "m2"), "[1]") == 422
    assert (await acme.finished(first.json()["id"]))["connectorId"] == "billing"
    assert await names(acme, "account") == ["Alder"]
