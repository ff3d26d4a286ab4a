"""The account that a person or a deal belongs to, as the record itself names it."""

from domain.matching import comparing, normalising
from domain.matching.evidence import Comparisons, Count, Level, Profile
from domain.store.entity import Entity

FIELDS = ("account_name", "account_domain", "account_id")


def profile(entity: Entity) -> Profile:
    fields = entity.fields
    account_id = normalising.compact(fields.get("account_id"))
    return {
        "account_name": normalising.company_name(str(fields.get("account_name") or "")),
        "account_domain": normalising.company_host(str(fields.get("account_domain") or "")),
        "account_id": account_id and f"{entity.source_system}:{account_id}",
    }


def compare(left: Profile, right: Profile, count: Count) -> Comparisons:
    """The best agreement among name, domain and id. Ids of different sources are ignored."""
    exactly = comparing.grade_exactly
    found = comparing.compare_fields(
        left, right, count, account_name=_grade_names, account_domain=exactly, account_id=exactly
    )
    if "account_id" in found and _source(left) != _source(right):
        del found["account_id"]
    return dict([min(found.items(), key=lambda item: item[1])]) if found else {}


def _source(profile: Profile) -> str:
    return profile["account_id"].partition(":")[0]


def _grade_names(left: str, right: str) -> Level:
    if left == right:
        return Level.SAME
    shorter, longer = sorted((left, right), key=len)
    is_close = longer.startswith(f"{shorter} ") or comparing.grade_text(left, right) is Level.CLOSE
    return Level.CLOSE if is_close else Level.DIFFERENT
