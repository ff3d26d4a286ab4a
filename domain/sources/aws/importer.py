"""What the AWS CLI prints about IAM, workloads and their use."""

import re

from domain.sources.aws import inventory
from domain.sources.aws.arn import ACCOUNT_ID, source_of
from domain.sources.aws.export import ExportReader, is_aws, refuse_cli_error
from domain.sources.aws.graph import build_graph
from domain.sources.aws.objects import Export, Object
from domain.sources.aws.usage import Usage
from domain.sources.documents import read_documents
from domain.sources.importer import Accepted, Choices, Importer, Part, Payload
from domain.sources.scan import Scan, ScanMode
from domain.sources.upload import Upload


def _accept(upload: Upload, choices: Choices) -> Accepted | None:
    refuse_cli_error(upload)
    documents = read_documents(upload)
    if not documents or not is_aws(documents):
        return None
    reader = ExportReader(upload)
    export = reader.read(documents)
    part = Part(upload.name, export.model_dump_json(exclude_defaults=True).encode())
    mode = ScanMode.FULL if reader.is_whole else ScanMode.INCREMENTAL
    return Accepted(part, source_of(_only(export.accounts) or ""), mode)


def _read(payload: Payload) -> Scan:
    """The source's whole graph: a new policy changes what roles from earlier files may do."""
    exports = [Export.model_validate_json(part.content) for part in payload.parts]
    errors = sorted({error for export in exports for error in export.errors})
    removes = payload.mode is not ScanMode.INCREMENTAL and not errors
    objects = inventory.merge(
        map(Object.model_validate, payload.documents),
        (item for export in exports for item in export.objects),
        listed={key for export in exports for key in export.listed} if removes else (),
    )
    accounts = {key.account for key in objects if key.account.isdecimal()}
    if named := re.fullmatch(f"aws/({ACCOUNT_ID})", payload.source):
        accounts.add(named[1])
    elif payload.source != "aws":  # a person's name for whatever they import into it
        accounts.update(*(export.accounts for export in exports))
    account = _only(accounts)

    scan = build_graph(payload.source, objects, account)
    usage = Usage(payload.source, accounts, exports)
    scan.executions, scan.coverage = usage.executions(account), usage.coverage(payload.scanned_at)
    scan.errors = errors
    scan.warnings += sorted({warning for export in exports for warning in export.warnings})
    if not account and any(not use.actor.account for one in exports for use in one.uses):
        scan.warnings.append(
            "A key's last use names no account; import it as the source aws/ACCOUNT"
        )
    return scan


def _only(accounts: set[str]) -> str | None:
    return min(accounts) if len(accounts) == 1 else None


AWS = Importer(
    name="aws",
    version=1,
    describes="AWS CLI output for IAM, Lambda, ECS, EC2 and EKS, and CloudTrail logs",
    accept=_accept,
    read=_read,
)
