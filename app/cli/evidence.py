"""`spine evidence`: packs for an auditor, and the means to check them."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import LocalTenant, Output, connected
from app.cli.terminal import CommandError, out, plain, read_file, say, write_result

commands = typer.Typer(help="Export and verify evidence packs.", no_args_is_help=True)


@commands.command()
def export(
    ids: Annotated[list[str], typer.Argument(help="Findings, or groups of them.")],
    output: Output = None,
    tenant: LocalTenant = None,
) -> None:
    """Write a bundle: each finding's whole chain of packs, with a signed statement of its end."""
    with connected(tenant) as client:
        bundle_id = client.mutate("export_evidence", ids=ids)["bundle"]["id"]
        document = client.wait_for("document", "evidence_bundle", id=bundle_id)
    write_result(document, output)
    if output:
        say(f"Wrote {output}. Send the auditor the key from `spine evidence key` separately.")


@commands.command()
def show(
    finding: Annotated[str, typer.Argument(help="Its id.")], tenant: LocalTenant = None
) -> None:
    """Print a finding's latest pack as Markdown."""
    with connected(tenant) as client:
        found = client.run("finding_pack", id=finding)
    if not found or not found.get("evidencePack"):
        raise CommandError(f"There is no finding {finding}, or it has no pack yet.")
    out.out(plain(found["evidencePack"]["markdown"]), end="")


@commands.command()
def key(output: Output = None, tenant: LocalTenant = None) -> None:
    """Print every public key that has signed this tenant's evidence, as PEM."""
    with connected(tenant) as client:
        keys = client.run("signing_keys")
    if not keys:
        raise CommandError("Nothing has been signed for this tenant yet.")
    write_result("".join(one["pem"] for one in keys), output)


@commands.command()
def verify(
    file: Annotated[Path, typer.Argument(help="The bundle.", readable=False)],
    key: Annotated[Path, typer.Option(help="What `spine evidence key` printed.", readable=False)],
) -> None:
    """Check a bundle, with no server. Exits with 1 on any fault."""
    from domain.errors import Invalid
    from domain.evidence.verification import read_keys, verify_bundle

    try:
        tenant, at, findings, packs = verify_bundle(read_file(file), read_keys(read_file(key)))
    except Invalid as fault:
        raise CommandError(f"{file} does not verify: {fault}.") from None
    out.print(
        plain(f"Verified {packs:,} packs of {findings:,} findings: tenant {tenant}, at {at}.")
    )
