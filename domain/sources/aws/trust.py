"""Whom a role's trust policy lets in."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from domain.authority.overlap import contains, overlap
from domain.authority.patterns import quote
from domain.sources.aws.arn import Key, account_named, iam_key, without_path
from domain.sources.aws.conditions import is_met
from domain.sources.aws.context import Context, from_policy
from domain.sources.aws.objects import Object
from domain.sources.aws.policy import Statement
from domain.sources.aws.rules import actions_of

ASSUME_ROLE = "sts:AssumeRole"
_WITH_TOKEN = "sts:AssumeRoleWithWebIdentity"
_ANY_SERVICE_ACCOUNT = "system:serviceaccount:*"


class Naming(IntEnum):
    """How a statement refers to a caller."""

    ACCOUNT = 1
    ITSELF = 2
    ANYONE = 3


class Trust(NamedTuple):
    allows: bool
    naming: Naming
    is_certain: bool
    origin: str

    def __str__(self) -> str:
        return self.origin


def statements_on(role: Object, action: str) -> list[tuple[str, Statement]]:
    labelled = role.policy.labelled() if role.policy else []
    return [(label, one) for label, one in labelled if actions_of(one).holds(action)]


def aws_principals(statement: Statement) -> Sequence[str]:
    return (statement.principal or statement.not_principal or {}).get("AWS", ())


def trust_in(caller: Object, role: Object, action: str, context: Context) -> Iterator[Trust]:
    variables = role.policy is not None and role.policy.has_variables
    for label, statement in statements_on(role, action):
        naming = _naming(statement, caller.key)
        if statement.not_principal is not None:
            has_boundary = caller.rights is not None and caller.rights.boundary is not None
            is_spared = naming and not (has_boundary and statement.effect == "Deny")
            naming = None if is_spared else Naming.ANYONE
        met = is_met(statement.condition or {}, context, variables=variables)
        if naming and met is not False:
            origin = f"statement {label} of the trust policy of {role.key}"
            yield Trust(statement.effect == "Allow", naming, bool(met), origin)


def _naming(statement: Statement, caller: Key) -> Naming | None:
    principals = aws_principals(statement)
    if "*" in principals:
        return Naming.ANYONE
    if caller in map(iam_key, principals):
        return Naming.ITSELF
    return Naming.ACCOUNT if caller.account in map(account_named, principals) else None


def trusted_outsiders(role: Object) -> tuple[list[str], list[str]]:
    """Patterns for the outside subjects that it trusts, and for those that it may trust."""
    if not role.policy or all(set(s.principal or ()) == {"Service"} for s in role.policy.statement):
        return [], []
    found = [
        (statement.effect == "Allow", *subject)
        for action, subjects in ((ASSUME_ROLE, _callers), (_WITH_TOKEN, _token_subjects))
        for _, statement in statements_on(role, action)
        for subject in subjects(statement, role.key.account)
    ]
    denials = [(pattern, is_certain) for allows, pattern, is_certain in found if not allows]
    certain, conditional = set[str](), set[str]()
    for allows, pattern, is_certain in found:
        if allows and not any(sure and contains(denied, pattern) for denied, sure in denials):
            is_clear = is_certain and not any(overlap(denied, pattern) for denied, _ in denials)
            (certain if is_clear else conditional).add(pattern)
    return sorted(certain), sorted(conditional - certain)


def _callers(statement: Statement, own_account: str) -> Iterator[tuple[str, bool]]:
    if statement.not_principal is not None:
        yield "arn:*", False
        return
    for principal in aws_principals(statement):
        account, key = account_named(principal), iam_key(principal)
        if principal == "*":
            yield "arn:*", not statement.condition
        elif account and account != own_account:
            yield f"arn:*:iam::{account}:*", not statement.condition
        elif key and key.account != own_account:
            is_session = ":assumed-role/" in principal
            pattern = f"arn:*:iam::{key.account}:role/{quote(key.name)}"
            subject = pattern if is_session else quote(without_path(principal))
            yield subject, not (statement.condition or is_session)


def _token_subjects(statement: Statement, _: str) -> Iterator[tuple[str, bool]]:
    """The audience is taken to be right, since the platform that issues the token sets it."""
    principals = statement.principal or {}
    if statement.effect == "Deny" and "*" in aws_principals(statement):
        yield "*", not statement.condition
    for provider in principals.get("Federated", ()):
        issuer = provider.partition(":oidc-provider/")[2].lower()
        if not issuer:
            continue
        subjects, is_certain = None, True
        for operator, tests in sorted((statement.condition or {}).items()):
            test = operator.rpartition(":")[2]
            for key, values in tests.items():
                is_listing = test in ("StringEquals", "StringLike")
                if key.lower() == f"{issuer}:sub" and is_listing and subjects is None:
                    subjects = list(map(from_policy if test == "StringLike" else quote, values))
                elif key.lower() != f"{issuer}:aud":
                    is_certain = False
        for subject in ["*"] if subjects is None else subjects:
            if subject == "*":  # anyone of that issuer, which need not be a cluster
                yield _ANY_SERVICE_ACCOUNT, is_certain and issuer.startswith("oidc.eks.")
            else:
                yield subject, is_certain
