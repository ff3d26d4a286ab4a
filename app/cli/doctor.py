"""`spine doctor`."""

import typer

from app.cli.operating.output import print_json
from app.cli.terminal import out, plain
from app.doctor.examination import examine
from app.doctor.results import Status

_STYLES = {Status.OK: None, Status.WARNING: "yellow", Status.FAULT: "red", Status.SKIPPED: "dim"}


def print_examination(as_json: bool) -> None:
    lines = [(check, result) for check, results in examine().items() for result in results]
    if as_json:
        print_json({"check": check, **result._asdict()} for check, result in lines)
    else:
        for check, (status, message, advice) in lines:
            out.print(plain(f"{status:8} {check:13} {message}"), style=_STYLES[status])
            if advice:
                out.print(plain(f"{'':22} {advice}"))
    if any(result.status == Status.FAULT for _, result in lines):
        raise typer.Exit(1)
