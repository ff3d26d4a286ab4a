"""Who Kubernetes RBAC takes a subject to be, and which role a binding means."""

from domain.sources.kubernetes.objects import Key, Object, Subject


def identities_of(item: Object) -> set[Key]:
    """The identities that a binding names, or that a workload runs as. They need not exist."""
    subjects = (_identity(subject, item.namespace) for subject in item.subjects)
    accounts = (Key("ServiceAccount", item.namespace, run.account) for run in item.runs_as)
    return {*filter(None, subjects), *accounts}


def _identity(subject: Subject, binding_namespace: str) -> Key | None:
    if subject.kind == "ServiceAccount":
        namespace = subject.namespace or binding_namespace
        return Key("ServiceAccount", namespace, subject.name) if namespace else None
    if subject.kind == "User":
        return identity_of_user(subject.name)
    return Key("Group", "", subject.name)


def identity_of_user(username: str) -> Key:
    match username.split(":"):
        case ["system", "serviceaccount", namespace, name] if namespace and name:
            return Key("ServiceAccount", namespace, name)
    return Key("User", "", username)


def username_of(account: Key) -> str:
    return f"system:serviceaccount:{account.namespace}:{account.name}"


def groups_of(identity: Key) -> list[Key]:
    """The groups that Kubernetes itself adds. A user's other groups are its identity provider's."""
    names = []
    if identity.kind == "ServiceAccount":
        names += ["system:serviceaccounts", f"system:serviceaccounts:{identity.namespace}"]
    if identity.kind != "Group":
        anonymous = identity == Key("User", "", "system:anonymous")
        names.append("system:unauthenticated" if anonymous else "system:authenticated")
    return [Key("Group", "", name) for name in names]


def role_of(binding: Object) -> Key:
    assert binding.role_ref
    kind = binding.role_ref.kind
    return Key(kind, binding.namespace if kind == "Role" else "", binding.role_ref.name)
