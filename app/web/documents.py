"""Uploading and downloading documents' files."""

from typing import Any
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from app.web.bodies import files_in, whole_form
from app.web.responses import refusal_response, signed_in
from domain.errors import Invalid, NotFound
from domain.knowledge.changes import Added, Draft, add_document
from domain.knowledge.documents import load_original
from domain.knowledge.formats import MOST_BYTES
from domain.registry.text import storable
from domain.tenancy.roles import Ability


class _DocumentForm(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid")

    title: str | None = None
    entity_ids: list[str]
    shared: bool = True


async def upload(request: Request) -> Response:
    context = await signed_in(request, Ability.EDIT)
    receipts, refusals = [], []
    async with whole_form(request) as form:
        files, chosen = list(files_in(form)), _choices(form)
        if not files:
            raise Invalid("send at least one file, as the multipart field `files`")
        if chosen.title and len(files) > 1:
            raise Invalid("a title is for one file: send the others apart")
        for name, file in files:
            try:
                draft = Draft.of_file(name, await file.read(MOST_BYTES + 1), chosen.title)
            except Invalid as refusal:
                refusals.append((name, refusal))
                continue
            async with context.transaction() as tx:
                added = await add_document(
                    tx, context.member, draft, chosen.entity_ids, chosen.shared
                )
            receipts.append(_receipt(name, added))
    refused = [{"file": name, "code": why.code, "message": str(why)} for name, why in refusals]
    body = {"documents": receipts, "refused": refused}
    if receipts:
        return JSONResponse(body, 202)
    _, first = refusals[0]
    return refusal_response(first, body)


async def download(request: Request) -> Response:
    """Always as an attachment of no type, so that a browser runs nothing in it."""
    context, document_id = await signed_in(request), request.path_params["id"]
    if not document_id.isprintable():
        raise NotFound("there is no document with this id")
    async with context.transaction() as tx:
        document, content = await load_original(tx, context.visibility, document_id)
    disposition = f"attachment; filename*=UTF-8''{quote(document.file_name, safe='')}"
    return Response(content, 200, {"Content-Disposition": disposition}, "application/octet-stream")


def _choices(form: FormData) -> _DocumentForm:
    given = [(name, one) for name, one in form.multi_items() if isinstance(one, str) and one]
    listed = " ".join(storable(one) for name, one in given if name == "entityIds")
    try:
        return _DocumentForm.model_validate(
            dict(given) | {"entityIds": listed.replace(",", " ").split()}
        )
    except ValidationError as error:
        raise Invalid.of(error, "form") from None


def _receipt(name: str, added: Added) -> dict[str, Any]:
    document, is_new = added
    about = {"id": document.id, "title": document.title, "status": document.status.name}
    return {"file": name, **about, "isNew": is_new}
