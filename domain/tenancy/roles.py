"""What each role, and each scope of an API key, may do."""

from enum import StrEnum


class MemberRole(StrEnum):
    OWNER = "owner"
    ADMIN = "admin"
    MANAGER = "manager"
    MEMBER = "member"
    VIEWER = "viewer"
    AUDITOR = "auditor"


class Ability(StrEnum):
    """Each value completes "may not ..."."""

    READ = "read the workspace"
    SELF_SERVE = "manage their own sign-in, keys and views"
    IMPORT = "import data"
    EDIT = "create or change records"
    PROPOSE = "propose actions"
    TRIAGE = "triage findings and signals, or assign owners"
    REVIEW = "decide items in the queue, merge records, dismiss findings or rate resources"
    OPERATE = "roll back or replay syncs, or change the tenant's settings"
    AUDIT = "read the audit log"
    ADMINISTER = "manage members"


class Scope(StrEnum):
    READ = "read"
    IMPORT = "import"
    PROPOSE = "propose"
    WRITE = "write"
    REVIEW = "review"
    OPERATE = "operate"


_VIEWER = frozenset({Ability.READ, Ability.SELF_SERVE})
_MEMBER = _VIEWER | {Ability.IMPORT, Ability.EDIT, Ability.PROPOSE, Ability.TRIAGE}

ABILITIES_OF = {
    MemberRole.OWNER: frozenset(Ability),
    MemberRole.ADMIN: frozenset(Ability),
    MemberRole.MANAGER: _MEMBER | {Ability.REVIEW},
    MemberRole.MEMBER: _MEMBER,
    MemberRole.VIEWER: _VIEWER,
    MemberRole.AUDITOR: _VIEWER | {Ability.AUDIT},
}

# No scope lets a key manage members or make keys, so a stolen one cannot outlive its revocation.
ABILITIES_IN = {
    Scope.READ: {Ability.READ, Ability.AUDIT},
    Scope.IMPORT: {Ability.IMPORT},
    Scope.PROPOSE: {Ability.READ, Ability.PROPOSE},
    Scope.WRITE: {Ability.READ, Ability.EDIT, Ability.PROPOSE, Ability.TRIAGE},
    Scope.REVIEW: {Ability.READ, Ability.REVIEW},
    Scope.OPERATE: {Ability.READ, Ability.OPERATE},
}
