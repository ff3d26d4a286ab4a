"""The routes that take in data: a graph, or files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pydantic.alias_generators import to_camel
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from app.web.bodies import files_in, whole_body, whole_form
from app.web.dry_runs import check_entitlement, dry_runs
from app.web.import_form import read_choices
from app.web.responses import refusal_response, signed_in
from domain.errors import Invalid
from domain.pipeline.intake import Refusal, prepare, take_in
from domain.pipeline.mappings import recall, remember
from domain.pipeline.payloads import submit
from domain.pipeline.quotas import admit_submissions
from domain.pipeline.syncs import Sync
from domain.sources.graph.format import GraphDocument
from domain.sources.graph.importer import GRAPH, accept_graph
from domain.sources.importer import Choices
from domain.sources.records.choices import InDoubt
from domain.sources.upload import Limits, Upload
from domain.tenancy.roles import Ability

_QUERY = {"dryRun": re.compile("true|false"), "first": re.compile("[0-9]{1,9}")}


async def ingest_graph(request: Request) -> Response:
    context = await signed_in(request, Ability.IMPORT)
    upload = Upload("graph.json", await whole_body(request), request.state.limits)
    submission = await run_in_threadpool(
        lambda: prepare(GRAPH.name, [accept_graph(upload)], Choices())
    )
    if _is_dry_run(request):
        return JSONResponse((await dry_runs(context, [submission], _most_listed(request)))[0])
    await check_entitlement(context, [submission])
    async with context.transaction() as tx:
        await admit_submissions(tx, [submission])
        sync, is_new = await submit(tx, submission, context.member.user_id)
    return JSONResponse(_receipt(sync), 202 if is_new else 200)


async def graph_schema(request: Request) -> Response:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return JSONResponse(dialect | GraphDocument.model_json_schema())


async def import_files(request: Request) -> Response:
    context = await signed_in(request, Ability.IMPORT)
    async with whole_form(request) as form:
        uploads = _uploads(form, request.state.limits)
        async with context.transaction() as tx:
            remembered = await recall(tx, context.visibility.granted)
        choices = replace(read_choices(form), schema=context.member.schema, remembered=remembered)
        submissions, refusals = await run_in_threadpool(take_in, uploads, choices)
    if not submissions and not refusals:
        raise Invalid("send at least one file, as the multipart field `files`")
    body: dict[str, Any] = {"syncs": [], "refused": list(map(_refusal, refusals))}
    if _is_dry_run(request):
        runs = await dry_runs(context, submissions, _most_listed(request))
        return JSONResponse(body | {"dryRuns": runs})
    if not submissions:
        return refusal_response(refusals[0].error, body)
    await check_entitlement(context, submissions)
    async with context.transaction() as tx:
        await admit_submissions(tx, submissions)
        syncs = [(await submit(tx, one, context.member.user_id))[0] for one in submissions]
        for one in submissions:
            await remember(tx, one, context.member)
    return JSONResponse(body | {"syncs": list(map(_receipt, syncs))}, 202)


def _is_dry_run(request: Request) -> bool:
    """A misspelt request for a dry run must not write."""
    for name, value in request.query_params.multi_items():
        if name not in _QUERY or not _QUERY[name].fullmatch(value):
            raise Invalid("the query may have dryRun, true or false, and first, a number")
    is_dry_run = "true" in request.query_params.getlist("dryRun")
    if "first" in request.query_params and not is_dry_run:
        raise Invalid("the parameter first is only for a dry run")
    return is_dry_run


def _most_listed(request: Request) -> int | None:
    given = request.query_params.get("first")
    return int(given) if given else None


def _uploads(form: FormData, limits: Limits) -> Iterator[Upload]:
    return (Upload(name, part.file.read(), limits) for name, part in files_in(form))


def _refusal(refusal: Refusal) -> dict[str, Any]:
    file, error, is_document = refusal
    questions = [
        one._asdict()
        | {"setting": to_camel(one.setting), "examples": [each._asdict() for each in one.examples]}
        for one in (error.questions if isinstance(error, InDoubt) else ())
    ]
    return {
        "file": file,
        "code": error.code,
        "message": str(error),
        "questions": questions,
        "isDocument": is_document,
    }


def _receipt(sync: Sync) -> dict[str, Any]:
    return {
        "id": sync.id,
        "connectorId": sync.connector_id,
        "externalId": sync.external_id,
        "mode": sync.mode.upper(),
        "status": sync.status,
    }
