"""The examples in docs/memories.md, run as they stand."""

from pathlib import Path

from markdown_it import MarkdownIt

PAGE = (Path(__file__).parents[2] / "docs" / "memories.md").read_text(encoding="utf-8")
EXAMPLES = [block.content for block in MarkdownIt().parse(PAGE) if block.info == "graphql"]


async def test_the_examples_run(team):
    remember, share, suggested, propose = EXAMPLES
    author, account = team.author, team.ids["Juniper"]

    memory = (await author.query(remember, account=account))["memory"]
    request = (await author.query(share, memory=memory["id"]))["memory"]["shareRequest"]
    await team.owner.decide(request)
    [change] = (await team.colleague.query(suggested, account=account))["suggestedChanges"]
    proposed = await team.colleague.query(propose, input=dict(list(change.items())[:5]))

    assert memory["conflict"]["truth"] == proposed["proposal"]["before"] == change["truth"]
    assert proposed["proposal"]["citation"] == {
        "quote": "ARR is now $120k.",
        "status": "STANDS",
        "source": {"id": memory["id"]},
    }
