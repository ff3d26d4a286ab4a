"""A connector carries on from export files, whose ids can be anything."""

import pytest

from tests.harness.live import act, connect
from tests.vendors.checks import is_write

pytestmark = pytest.mark.slow
RENAME = "update_field", {"field": "name", "value": "B"}
NOTE = "add_note", {"body": "Seen"}


async def test_an_id_from_a_file_leads_a_write_to_no_other_address(acme, vendors):
    for vendor, type_, id_, (action, parameters) in (
        ("zendesk", "ticket", "../users/1", RENAME),
        ("salesforce", "account", "../User/005", RENAME),
        ("stripe", "account", ".", RENAME),
        ("github", "ticket", "larkspur/private#1", NOTE),
    ):
        account = vendors[vendor].new_account()
        await connect(acme, account, types=[type_])
        await acme.import_files({f"{type_}s.csv": f"id,name\n{id_},A\n"}, source=vendor)
        done = await act(acme, action, (await acme.entity(id_))["id"], **parameters)
        assert (done["state"], done["run"]["error"].split(" is no ")[0]) == ("FAILED", id_)
        assert not any(map(is_write, account.calls))
