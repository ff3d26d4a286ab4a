"""`spine support`."""

import sys
from textwrap import indent
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.operating.output import AsJson, print_json, print_list, print_outcome
from app.cli.terminal import out, plain

if TYPE_CHECKING:
    from domain.operations.support import Received

commands = typer.Typer(help="The support requests of every tenant.", no_args_is_help=True)

Request = Annotated[str, typer.Argument(help="Its id, as `list` prints it.")]


@commands.command("list")
def list_(
    everything: Annotated[bool, typer.Option("--all", help="Answered and closed too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print the requests that wait for an answer, the longest waiting first."""
    from app.cli.operator import operate
    from domain.operations.support import list_received
    from domain.support.requests import SupportStatus

    statuses = list(SupportStatus) if everything else [SupportStatus.OPEN]
    listed = list(map(_fields, operate(lambda owner: list_received(owner, statuses))))
    headings = {"id": "Request", "tenant": "Tenant", "status": "Status", "updated_at": "Since"}
    print_list(listed, as_json, **headings, subject="Subject")


@commands.command()
def show(request: Request, as_json: AsJson = False) -> None:
    """Print a request with its messages."""
    from app.cli.operator import operate
    from domain.operations.support import read_request

    received, messages = operate(lambda owner: read_request(owner, request))
    if as_json:
        print_json([_fields(received) | {"messages": [one._asdict() for one in messages]}])
        return
    about, tenant, email = received
    out.print(plain(f"{about.subject}\n{email or about.opened_by} of {tenant}; {about.status}"))
    names = {None: "The operator", about.opened_by: email}
    for author_id, body, sent_at in messages:
        # Indented, so that a message cannot pass for two.
        heading = f"{sent_at:%Y-%m-%d %H:%M}  {names.get(author_id) or author_id}"
        out.print(plain(f"\n{heading}\n{indent(body, '    ')}"))


@commands.command()
def answer(
    request: Request,
    message: Annotated[str, typer.Argument(help="Plain text, or - to read standard input.")],
    as_json: AsJson = False,
) -> None:
    """Add an answer, which the member reads through the API."""
    from app.cli.operator import operate
    from domain.operations.support import answer_request

    body = sys.stdin.read() if message == "-" else message
    answered = operate(lambda owner: answer_request(owner, request, body))
    print_outcome(_fields(answered), as_json, f"{request} is answered.")


@commands.command()
def close(request: Request, as_json: AsJson = False) -> None:
    """Close a request. It takes no more messages."""
    from app.cli.operator import operate
    from domain.operations.support import close_request

    closed = operate(lambda owner: close_request(owner, request))
    print_outcome(_fields(closed), as_json, f"{request} is closed.")


def _fields(received: "Received") -> dict[str, Any]:
    return received.request._asdict() | {"tenant": received.tenant, "email": received.email}
