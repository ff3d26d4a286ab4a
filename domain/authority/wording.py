"""How findings and packs name things, so that a reader can find them at the source."""

from collections.abc import Sequence

from domain.store.entity import Entity

_SELF_EVIDENT = ("resource", "owner")  # their names say what they are


def kind_of(node: Entity) -> str:
    return node.type if node.type in _SELF_EVIDENT else node.fields.get("subtype") or node.type


def as_sentence(text: str) -> str:
    """For text that starts with a kind, and so not with a name, whose case matters."""
    return text[:1].upper() + text[1:]


def describe(node: Entity) -> str:
    """Such as `RoleBinding argocd/argocd-server`."""
    if node.type in _SELF_EVIDENT:
        return node.name
    kind, namespace = kind_of(node), node.fields.get("namespace")
    return f"{kind} {namespace}/{node.name}" if namespace else f"{kind} {node.name}"


def describe_role(role: Entity) -> str:
    assigned = role.fields.get("assigns")
    return f"{describe(role)} ({assigned})" if assigned else describe(role)


def enumerate_some(names: Sequence[str], most: int = 3) -> str:
    """Such as `a, b, c and 4 more`."""
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most} more"
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
