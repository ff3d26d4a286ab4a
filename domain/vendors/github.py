"""The issues of some of one owner's repositories at GitHub."""

import hmac
import re
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, ClassVar
from urllib.parse import parse_qs

import httpx
import orjson
from pydantic import AfterValidator, Field

from domain.errors import Invalid
from domain.registry.model import EntityType
from domain.sources.records.github import is_pull_request, reference_to, repository_of
from domain.vendors.api import Api, Json, json_of, retry_after
from domain.vendors.faults import Refused, Throttled, VendorFault
from domain.vendors.github_text import as_body, as_title, mark_of, text_in
from domain.vendors.oauth import OAuth
from domain.vendors.vendor import Account, Ask, Page, Vendor, VendorSettings
from domain.vendors.webhooks import Delivery, Notice, check_signature
from domain.vendors.writes import Write, WriteKind, Written

_API = "https://api.github.com"
_PAGE_SIZE = 100
_MOST_REPOSITORIES = 50
_SPARE_CALLS = 100  # left over each hour, for whatever else the token's owner runs
_MOVED, _HIDDEN, _GONE = httpx.codes.MOVED_PERMANENTLY, httpx.codes.NOT_FOUND, httpx.codes.GONE
_TOO_MANY = httpx.codes.TOO_MANY_REQUESTS
_REPOSITORY = re.compile(
    r"(?:(?:https://)?github\.com/)?([\w-]{1,39}/(?!\.\.?(?:\.git)?/?$)[\w.-]{1,100}?)(?:\.git)?/?",
    re.ASCII,
)


def _repository(given: str) -> str:
    if match := _REPOSITORY.fullmatch(given.lower()):
        return match[1]
    raise ValueError("give a repository as owner/name")


def _of_one_owner(repositories: list[str]) -> list[str]:
    if len({one.partition("/")[0] for one in repositories}) > 1:
        raise ValueError("give each owner's repositories a connector of their own")
    return list(dict.fromkeys(repositories))


class GitHubSettings(VendorSettings):
    repositories: Annotated[
        list[Annotated[str, AfterValidator(_repository)]],
        Field(min_length=1, max_length=_MOST_REPOSITORIES, description="Each as owner/name."),
        AfterValidator(_of_one_owner),
    ]
    allow_public_notes: bool = Field(
        False, description="Whether a note may be left in a public repository, for anyone to read."
    )


class GitHub(Vendor):
    name = "github"
    label = "GitHub"
    token_help = "A personal access token that can read the repositories' issues."
    Settings = GitHubSettings
    settings: GitHubSettings
    headers: ClassVar[Mapping[str, str]] = {
        "Accept": "application/vnd.github+json",
        "X-GitHub-Api-Version": "2022-11-28",
    }
    types = ("ticket",)

    @property
    def api_url(self) -> str:
        return _API

    @property
    def oauth(self) -> OAuth:
        url = "https://github.com/login/oauth"
        return OAuth(f"{url}/authorize", f"{url}/access_token", "repo", has_pkce=True)

    def fault_in(self, response: httpx.Response) -> VendorFault | None:
        status = response.status_code
        if response.is_redirect:
            advice = "if a repository was renamed, connect again with its new name"
            return Refused(f"GitHub says that it has moved: {advice}", status)
        if status not in (httpx.codes.FORBIDDEN, _TOO_MANY):
            return None
        wait = retry_after(response)
        if wait is None:
            wait = _until_reset(response, 0)
        if wait is None and (status == _TOO_MANY or "rate limit" in response.text.lower()):
            wait = timedelta(minutes=1)
        return None if wait is None else Throttled("GitHub asks for fewer calls", wait)

    async def identify(self, api: Api) -> Account:
        for name in self.settings.repositories:
            response = await api.send("GET", f"/repos/{name}", accepting=[_HIDDEN, _MOVED])
            if not response.is_success:
                raise Invalid(f"the token sees no repository called {name}", field="settings")
        owner = json_of(response)["owner"]
        return Account(str(owner["id"]), owner["login"])

    async def fetch(self, api: Api, ask: Ask) -> Page:
        """A position is the addresses that are still to be read."""
        repositories = self.settings.repositories
        link, *later = ask.position or [_list_of(one, ask.since) for one in repositories]
        response = await api.send("GET", link)
        issues = {reference_to(one): one for one in json_of(response) if not is_pull_request(one)}
        waiting = [following, *later] if (following := _next_link(response)) else later
        pause = _until_reset(response, _SPARE_CALLS) or timedelta(0)
        return Page(issues, next=waiting or None, pause=pause)

    async def look_up(self, api: Api, type_: EntityType, keys: Sequence[str]) -> Page:
        if type_.name == "activity":
            return Page(dict([note for key in keys for note in await _notes(api, key)]))
        records, deleted, merged = {}, [], {}
        for key in keys:
            if not (path := self._path_of(key)):  # an owner's webhook tells of all repositories
                continue
            response = await api.send("GET", path, accepting=[_MOVED, _HIDDEN, _GONE])
            if response.status_code == _HIDDEN:  # which may only mean that access was lost
                continue
            if response.status_code == _MOVED:
                path = _path_in(response.headers["location"])
                response = await api.send("GET", path, accepting=[_HIDDEN, _GONE])
            issue = json_of(response) if response.is_success else None
            if not issue or repository_of(issue).lower() not in self.settings.repositories:
                deleted.append(key)
                continue
            records[reference_to(issue)] = issue
            if reference_to(issue) != key:  # transferred
                merged[key] = reference_to(issue)
        return Page(records, deleted, merged)

    @classmethod
    def verify(cls, delivery: Delivery, secret: str) -> str:
        """No time is signed, so nothing is stale."""
        expected = hmac.digest(secret.encode(), delivery.body, "sha256").hex()
        return check_signature(f"sha256={expected}", [delivery.headers["x-hub-signature-256"]])

    @classmethod
    def notices_in(cls, delivery: Delivery) -> Sequence[Notice]:
        is_form = delivery.body.startswith(b"payload=")  # as it is unless JSON is chosen
        event = orjson.loads(
            parse_qs(delivery.body.decode())["payload"][0] if is_form else delivery.body
        )
        if not (issue := event.get("issue")) or is_pull_request(issue):
            return []
        has_left = event.get("action") in ("deleted", "transferred")  # which no list shows
        owner_id = str(event["repository"]["owner"]["id"])
        return [Notice(owner_id, "ticket", reference_to(issue) if has_left else None)]

    def can_write(self, kind: WriteKind, type_: str | None, field: str | None) -> bool:
        return kind is WriteKind.ISSUE or (kind is WriteKind.NOTE and type_ == "ticket")

    def check_place(self, place: str | None) -> None:
        self._repository_for(place)

    async def write(self, api: Api, write: Write) -> Written:
        if write.target:
            return await self._comment(api, write, write.target.id)
        repository = self._repository_for(write.place)
        issue = await _marked(api, _list_of(repository, write.started_at - self.overlap), write)
        if issue is None:
            made = {"title": as_title(str(write.title)), "body": as_body(write.body, write.marker)}
            issue = await api.post(f"/repos/{repository}/issues", made)
        return Written("ticket", reference_to(issue), issue["html_url"])

    async def _comment(self, api: Api, write: Write, reference: str) -> Written:
        if not (path := self._path_of(reference)):
            raise Refused(f"{reference} is no issue of this connector's repositories")
        repository, path = reference.partition("#")[0], f"{path}/comments"
        comment = await _marked(api, f"{path}?{_window(write.started_at - self.overlap)}", write)
        if comment is None:
            await self._check_audience(api, repository)
            comment = await api.post(path, {"body": as_body(write.body, write.marker)})
        id_ = str(comment["id"])
        return Written("activity", id_, comment["html_url"], key=f"{reference} {id_}")

    async def _check_audience(self, api: Api, repository: str) -> None:
        """A note is meant for colleagues, and GitHub has no private comments."""
        if self.settings.allow_public_notes or (await api.get(f"/repos/{repository}"))["private"]:
            return
        raise Refused(f"{repository} is public: a note there needs the setting allow_public_notes")

    def _path_of(self, reference: str) -> str | None:
        """None unless it is an issue of these repositories. A file can give a ticket any id."""
        repository, _, number = reference.partition("#")
        is_ours = repository in self.settings.repositories and number.isdecimal()
        return f"/repos/{repository}/issues/{int(number)}" if is_ours else None

    def _repository_for(self, place: str | None) -> str:
        known = self.settings.repositories
        chosen = [one for one in known if place is None or one == place.lower()]
        if len(chosen) != 1:
            raise Invalid(f"repository: name one of {', '.join(known)}", field="parameters")
        return chosen[0]


def _list_of(repository: str, since: datetime | None) -> str:
    """From the newest, so that what is added meanwhile repeats an issue and hides none."""
    return f"/repos/{repository}/issues?state=all&sort=created&direction=desc&{_window(since)}"


def _window(since: datetime | None) -> str:
    size = f"per_page={_PAGE_SIZE}"
    return f"{size}&since={since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if since else size


def _path_in(url: str) -> str:
    """Without GitHub's own address, for which the operator may have given a proxy's."""
    return url.removeprefix(_API)


def _next_link(response: httpx.Response) -> str | None:
    return _path_in(response.links["next"]["url"]) if "next" in response.links else None


def _until_reset(response: httpx.Response, spare: int) -> timedelta | None:
    remaining = response.headers.get("x-ratelimit-remaining")
    if remaining is None or int(remaining) > spare:
        return None
    seconds = int(response.headers["x-ratelimit-reset"]) - time.time()
    return timedelta(seconds=min(max(seconds, 0), 3_600))


async def _marked(api: Api, link: str | None, write: Write) -> Json | None:
    """What an earlier attempt left. It is looked for in a list, since the search lags."""
    while link and write.may_be_done:
        response = await api.send("GET", link)
        listed: list[Json] = json_of(response)
        for one in listed:
            if mark_of(write.marker) in (one.get("body") or ""):
                return one
        link = _next_link(response)
    return None


async def _notes(api: Api, key: str) -> list[tuple[str, Json]]:
    """The note of one comment, unless that has been deleted or has moved since."""
    reference, id_ = key.split()
    path = f"/repos/{reference.partition('#')[0]}/issues/comments/{id_}"
    response = await api.send("GET", path, accepting=[_MOVED, _HIDDEN, _GONE])
    if not response.is_success:
        return []
    comment = json_of(response)
    note = {
        "name": f"Note on {reference}",
        "activity_type": "note",
        "occurred_at": comment["created_at"],
        "description": text_in(comment["body"]),
    }
    return [(id_, note)]
