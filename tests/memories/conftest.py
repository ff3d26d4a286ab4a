from dataclasses import dataclass

import pytest

from tests.harness.workspace import Workspace


@dataclass
class Team:
    owner: Workspace
    author: Workspace
    colleague: Workspace
    limited: Workspace  # a manager, who sees no ARR and no tickets
    ids: dict  # of the accounts, by name


@pytest.fixture(scope="session")
async def team(stack):
    """Each test has an account of its own."""
    owner = await Workspace.create(stack)
    names = ("Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gorse", "Hazel", "Ivy", "Juniper")
    rows = (f"{name},{name},100000,2031-01-15,80" for name in names)
    await owner.import_csv("account", "id,name,arr,renewal date,health score", *rows)
    return Team(
        owner,
        await owner.colleague("ada", role="member"),
        await owner.colleague("ben", role="member"),
        await owner.colleague("kit", role="manager", hidden=["account.arr", "ticket"]),
        {one["name"]: one["id"] for one in await owner.all("accounts", "id name")},
    )
