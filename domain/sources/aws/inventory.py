"""The objects that a source holds after an import: the stored ones, updated by the new ones."""

from collections.abc import Collection, Iterable

from domain.sources.aws.arn import AWS_MANAGED, Key
from domain.sources.aws.objects import Object
from domain.sources.platforms.shapes import fullness


def merge(
    stored: Iterable[Object], incoming: Iterable[Object], listed: Collection[Key]
) -> dict[Key, Object]:
    """Stored objects that a whole list should have held are gone, and so are a lost user's keys."""
    new: dict[Key, Object] = {}
    for item in incoming:
        if rival := new.get(item.key):
            item = _updated(*sorted((rival, item), key=lambda one: fullness(one.document())))
        new[item.key] = item
    objects, gone = dict(new), {}
    for item in stored:
        if item.key in new:
            objects[item.key] = _updated(item, new[item.key])
        elif item.key._replace(name="") in listed and not _is_catalogued(item):
            gone[item.key] = item
        else:
            objects[item.key] = item
    # An export lists only those of AWS's policies that its own account uses.
    for rights in [item.rights for item in objects.values() if item.rights]:
        for key in (*rights.attached, rights.boundary):
            if key and key.account == AWS_MANAGED and key in gone:
                objects[key] = gone[key]
    users = {key.name for key in gone if key.kind == "User"}
    return {
        key: objects[key]
        for key in sorted(objects)
        if not (key.kind == "AccessKey" and key.within in users)
    }


def _updated(old: Object, new: Object) -> Object:
    """What the newer export does not tell stays, and a catalogue never beats the account's word."""
    if _is_catalogued(new) and not _is_catalogued(old):
        return old
    untold = [name for name in ("tags", "rights", "policy") if getattr(new, name) is None]
    return new.model_copy(update={name: getattr(old, name) for name in untold})


def _is_catalogued(item: Object) -> bool:
    return item.key.kind == "Policy" and not item.arn
