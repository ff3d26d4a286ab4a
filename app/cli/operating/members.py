"""`spine token`, `spine add-member` and `spine reset-password`."""

from collections.abc import Collection

from app.cli.operator import admit, as_owner, on_database, operate, ready_deployment
from app.cli.terminal import CommandError, out
from app.local.home import Home
from app.local.sign_in import find_sign_in
from app.settings import Settings
from domain.identity.federation.profiles import vouched_user
from domain.identity.users import clean_email
from domain.operations import access
from domain.tenancy.grants import Grant
from domain.tenancy.roles import MemberRole


def print_token(
    settings: Settings,
    tenant: str,
    user: str,
    role: MemberRole | None,
    hidden: Collection[str] | None,
    days: int,
    *,
    link: bool = False,
) -> None:
    prefix = f"{_address_of(settings)}/#token=" if link else ""
    details = {"role": role, "hidden": hidden, "days": days}
    with ready_deployment(settings) as deployment:
        token = on_database(admit(deployment, tenant, user, days, role=role, hidden=hidden))
        as_owner(
            deployment,
            lambda owner: access.put_on_record(owner, tenant, "token.issue", user, details),
        )
    out.print(prefix + token)


def _address_of(settings: Settings) -> str:
    if local := find_sign_in(Home(settings.home)):
        return local.url
    if settings.public_url is None:
        raise CommandError("No server to link to: start `spine serve`, or set SPINE_PUBLIC_URL.")
    return str(settings.public_url).rstrip("/")


def print_new_member(
    settings: Settings, tenant: str, subject: str, name: str | None, email: str | None, grant: Grant
) -> None:
    if settings.outside_issuer is None:
        raise CommandError("Set SPINE_OUTSIDE_ISSUER, as the API has it.")
    claims = {"sub": subject, "name": name, "email": email and clean_email(email)}
    user = vouched_user(settings.outside_issuer, claims)
    operate(lambda owner: access.add_outsider(owner, tenant, user, grant))
    out.print(user.id)


def print_new_password(email: str) -> None:
    out.print(operate(lambda owner: access.reset_password(owner, email)))
