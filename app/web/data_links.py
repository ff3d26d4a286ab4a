"""The route that takes in a list of which resource holds which customer's data."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from app.web.bodies import files_in, whole_form
from app.web.responses import signed_in
from domain.errors import Invalid
from domain.pipeline.claim_files import import_list, read_list
from domain.pipeline.claiming import check_may_claim
from domain.sources.upload import Upload


async def import_links(request: Request) -> Response:
    context = await signed_in(request)
    member = context.member
    check_may_claim(member)
    async with whole_form(request) as form:
        file_fields = [name for name, one in form.multi_items() if not isinstance(one, str)]
        texts = {name: one for name, one in form.multi_items() if isinstance(one, str)}
        if request.query_params or file_fields != ["file"] or texts.keys() - {"source", "sheet"}:
            raise Invalid("send one multipart `file`, and optionally `source` and `sheet`")
        [(name, file)] = files_in(form)
        upload = Upload(name, await file.read(), request.state.limits)
    listed = await run_in_threadpool(
        read_list, upload, member.schema, texts.get("source"), texts.get("sheet")
    )
    async with context.transaction() as tx:
        report = await import_list(tx, member, listed)
    problems = [one._asdict() for one in report.problems]
    sync = report.sync and {"id": report.sync.id}
    return JSONResponse(report._asdict() | {"problems": problems, "sync": sync}, 202)
