"""Recognises the outputs in a file, and says what absence from them would mean."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol, Self

from pydantic import ValidationError

from domain.errors import UnreadableFile
from domain.sources.aws import cloudtrail, iam_outputs, workload_outputs
from domain.sources.aws.objects import Export
from domain.sources.aws.tagged_resources import TaggedResource
from domain.sources.platforms.places import misshapen, placed
from domain.sources.upload import Upload


class _Item(Protocol):
    @classmethod
    def model_validate(cls, obj: Any) -> Self: ...

    def add_to(self, export: Export) -> None: ...


class _Section(NamedTuple):
    """A key of a command's output, which holds one item or a list of them."""

    item: type[_Item]
    mark: str  # a key that its items have, and other products' do not
    is_whole: bool = False  # it lists all of its kind in an account or region


_SECTIONS = {
    "UserDetailList": _Section(iam_outputs.User, "Arn", is_whole=True),
    "GroupDetailList": _Section(iam_outputs.Group, "Arn", is_whole=True),
    "RoleDetailList": _Section(iam_outputs.Role, "Arn", is_whole=True),
    "Policies": _Section(iam_outputs.Policy, "DefaultVersionId", is_whole=True),
    "Roles": _Section(iam_outputs.ListedRole, "Arn", is_whole=True),
    "Role": _Section(iam_outputs.ListedRole, "Arn"),
    "AccessKeyMetadata": _Section(iam_outputs.AccessKey, "AccessKeyId", is_whole=True),
    "Functions": _Section(workload_outputs.Function, "FunctionArn", is_whole=True),
    "Reservations": _Section(workload_outputs.Reservation, "Instances", is_whole=True),
    "services": _Section(workload_outputs.Service, "serviceArn"),
    "association": _Section(workload_outputs.PodIdentity, "associationArn"),
    "ResourceTagMappingList": _Section(TaggedResource, "ResourceARN"),
    "Records": _Section(cloudtrail.Event, "eventTime"),
    "Events": _Section(cloudtrail.LookedUpEvent, "CloudTrailEvent"),
}
_DETAILS = ("UserDetailList", "GroupDetailList", "RoleDetailList", "Policies")
# Outputs that are one item, or what `--query` and `jq` leave of a list, by the keys that tell.
_SINGLES: dict[tuple[str, ...], type[_Item]] = {
    ("PolicyName", "Document"): iam_outputs.CataloguedPolicy,
    ("AccessKeyLastUsed",): iam_outputs.AccessKeyUse,
    ("ServicesLastAccessed",): iam_outputs.ServiceReport,
    ("Arn", "RolePolicyList"): iam_outputs.Role,
    ("Arn", "AssumeRolePolicyDocument"): iam_outputs.ListedRole,
    ("Configuration", "Code"): workload_outputs.TaggedFunction,
    ("FunctionArn",): workload_outputs.Function,
    ("serviceArn",): workload_outputs.Service,
    ("taskDefinition",): workload_outputs.TaskDefinition,
    ("ReservationId", "Instances"): workload_outputs.Reservation,
    ("ResourceARN", "Tags"): TaggedResource,
    ("eventSource", "eventTime"): cloudtrail.Event,
    ("CloudTrailEvent",): cloudtrail.LookedUpEvent,
}
_NAMES_ONLY = {
    "serviceArns": "ecs describe-services",
    "taskDefinitionArns": "ecs describe-task-definition",
}
_MORE_PAGES = ("IsTruncated", "Marker", "NextMarker", "NextToken", "nextToken", "PaginationToken")
_CLI_ERROR = re.compile(rb"\s*+(?:aws: \[ERROR\]: )?An error occurred \(([\w.]{1,60})\)")


def refuse_cli_error(upload: Upload) -> None:
    if found := _CLI_ERROR.match(upload.content):
        raise UnreadableFile(upload.name, _failure(found[1].decode()))


def is_aws(documents: Sequence[Any]) -> bool:
    return any(
        isinstance(raw, dict) and (_sections(raw) or _single(raw) or _unusable(raw))
        for _, raw in placed(documents)
    )


def _sections(raw: dict[str, Any]) -> list[str]:
    if not raw.keys().isdisjoint(_DETAILS[:3]):
        return [name for name in _DETAILS if raw.get(name) is not None]
    return [name for name in raw if name in _SECTIONS and _is_section(name, raw)]


def _is_section(name: str, raw: dict[str, Any]) -> bool:
    if raw[name] == []:
        return raw.keys() <= {name, "failures", "ResponseMetadata", *_MORE_PAGES}
    items = raw[name] if isinstance(raw[name], list) else [raw[name]]
    return any(isinstance(item, dict) and _SECTIONS[name].mark in item for item in items)


def _single(raw: dict[str, Any]) -> type[_Item] | None:
    return next((item for keys, item in _SINGLES.items() if all(k in raw for k in keys)), None)


def _unusable(raw: dict[str, Any]) -> str | None:
    """Why an answer from AWS is no export. An error's message can quote the request."""
    if isinstance(raw.get("Error"), dict) and "Code" in raw["Error"] and "JobStatus" not in raw:
        return _failure(str(raw["Error"]["Code"]))
    if str(raw.get("__type")).endswith("Exception"):
        return _failure(raw["__type"].rpartition("#")[2])
    if raw.get("JobStatus") in ("IN_PROGRESS", "FAILED") and "JobCreationDate" in raw:
        return f"this report is not complete (JobStatus is {raw['JobStatus']})"
    for key in raw.keys() & _NAMES_ONLY.keys():
        return f"this lists only names; import the output of `aws {_NAMES_ONLY[key]}`"
    return None


def _failure(code: str) -> str:
    shown = code if re.fullmatch(r"[\w.]{1,60}", code) else "no code given"
    return f"this is an error from AWS ({shown}), not an export"


class ExportReader:
    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.export = Export()
        self.is_whole = True  # nothing but lists of everything
        self.records = 0

    def read(self, documents: Sequence[Any]) -> Export:
        for place, raw in placed(documents):
            self._output(place, raw)
        export, name = self.export, self.upload.name
        if not (export.objects or export.uses or export.warnings):
            export.warnings.append("there is no identity, policy, workload or use of one in it")
        export.listed = sorted(set(export.listed))
        export.errors = [f"{name}: {error}" for error in export.errors]
        export.warnings = [f"{name}: {warning}" for warning in export.warnings]
        return export

    def _output(self, place: str, raw: Any) -> None:
        if not isinstance(raw, dict):
            raise self._refusal(place, "expected the output of an AWS command")
        if cause := _unusable(raw):
            raise self._refusal(place, cause)
        if sections := _sections(raw):
            for name in sections:
                self._section(f"{place}{name}", _SECTIONS[name], raw[name])
        elif item := _single(raw):
            self._add(place, item, raw)
            self.is_whole = False
        else:
            raise self._refusal(place, "this is not an AWS output that Spine reads")
        self.export.errors += _gaps(raw, sections)

    def _section(self, place: str, section: _Section, items: Any) -> None:
        known = len(self.export.objects)
        if isinstance(items, list):
            for index, raw in enumerate(items):
                self._add(f"{place}[{index}].", section.item, raw)
        elif section.is_whole:
            raise self._refusal(place, "expected a list")
        else:
            self._add(f"{place}.", section.item, items)
        if section.is_whole:
            self.export.listed += {i.key._replace(name="") for i in self.export.objects[known:]}
        self.is_whole &= section.is_whole

    def _add(self, place: str, item: type[_Item], raw: Any) -> None:
        self.records += 1
        self.upload.check_record_count(self.records)
        try:
            item.model_validate(raw).add_to(self.export)
        except ValidationError as error:
            raise misshapen(self.upload.name, place, error) from None

    def _refusal(self, place: str, cause: str) -> UnreadableFile:
        return UnreadableFile(self.upload.name, cause, place=place.rstrip("., "))


def _gaps(raw: dict[str, Any], sections: Sequence[str]) -> Iterator[str]:
    if marker := next((key for key in _MORE_PAGES if raw.get(key)), None):
        yield f"this is one page of a longer list ({marker} is set)"
    missing = [name for name in _DETAILS if name not in sections]
    if 0 < len(missing) < len(_DETAILS):
        yield f"the authorization details lack {', '.join(missing)}"
    if "services" in sections and raw.get("failures"):
        yield "some services could not be described (see failures)"
