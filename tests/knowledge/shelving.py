"""Adding and finding documents, as a member does."""

import json

DOCUMENT = """id title status error format fileName shared creator { userId }
  entities { nodes { name } } passages { nodes { id text heading page } }"""
SEARCH = """query($text: String!, $types: [String!]) { search(text: $text, types: $types) {
  nodes { title snippet entity { id } document { id } passage { id text } }
} }"""


async def send(member, files, **choices):
    parts = [("files", (name, content)) for name, content in files.items()]
    return await member.http.post("/api/v1/documents", files=parts, data=choices)


async def read(member, document_id, selection=DOCUMENT):
    return await member.query(f'{{ document(id: "{document_id}") {{ {selection} }} }}')


async def upload(member, files, **choices):
    """The documents, once they have been read."""
    receipt = (await send(member, files, **choices)).json()
    assert receipt.get("refused") == [], receipt
    await member.settled()
    return [await read(member, one["id"]) for one in receipt["documents"]]


async def paste(member, title, text, **more):
    payload = await member.query(
        "mutation($input: CreateDocumentInput!) {"
        " createDocument(input: $input) { document { id } userErrors { message } } }",
        input={"title": title, "text": text, **more},
    )
    assert payload["userErrors"] == []
    await member.settled()
    return payload["document"]["id"]


async def change(member, field, document_id, **arguments):
    """The code of the refusal, if there is one."""
    payload = await member.mutate(field, id=json.dumps(document_id), **arguments)
    return next((one["code"] for one in payload["userErrors"]), None)


async def hits(member, text, **arguments):
    return (await member.query(SEARCH, text=text, **arguments))["nodes"]


async def titles(member, text, **arguments):
    return [hit["title"] for hit in await hits(member, text, **arguments)]


def texts(document):
    return [one["text"] for one in document["passages"]["nodes"]]
