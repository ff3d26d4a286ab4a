"""The door for a list of which resource holds which customer's data."""

from pathlib import PureWindowsPath

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from app.web.bodies import whole_form
from app.web.responses import signed_in
from domain.errors import Invalid
from domain.pipeline.claim_files import import_list, read_list
from domain.pipeline.claiming import check_may_claim
from domain.registry.text import tidy
from domain.sources.upload import Upload


async def import_links(request: Request) -> Response:
    context = await signed_in(request)
    member = context.member
    check_may_claim(member)
    async with whole_form(request) as form:
        files = form.getlist("file")
        texts = {name: value for name, value in form.items() if isinstance(value, str)}
        is_known = form.keys() - {"file"} == texts.keys() <= {"source", "sheet"}
        if request.query_params or not is_known or len(files) != 1:
            raise Invalid("send one multipart `file`, and optionally `source` and `sheet`")
        [file] = files
        assert isinstance(file, UploadFile)
        name = tidy(PureWindowsPath(file.filename or "").name)[-255:]
        upload = Upload(name or "upload", await file.read(), request.state.limits)
    listed = await run_in_threadpool(
        read_list, upload, member.schema, texts.get("source"), texts.get("sheet")
    )
    async with context.transaction() as tx:
        report = await import_list(tx, member, listed)
    problems = [one._asdict() for one in report.problems]
    sync = report.sync and {"id": report.sync.id}
    return JSONResponse(report._asdict() | {"problems": problems, "sync": sync}, 202)
