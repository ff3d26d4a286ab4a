"""CloudTrail events. Of a request, only the caller, the action and the target are kept."""

import re
from typing import Any

from pydantic import Field, Json

from domain.sources.aws.arn import ACCOUNT_ID, Key, iam_key, split_arn
from domain.sources.aws.objects import Export, Use
from domain.sources.aws.shapes import PascalShape
from domain.sources.platforms.shapes import Moment, Name, Shape, Text

# Services and operations whose names in a log differ from their names in policies.
_SERVICES = {"monitoring": "cloudwatch", "email": "ses", "tagging": "tag"}
_ACTIONS = {
    "lambda:Invoke": "lambda:InvokeFunction",
    "s3:ListBuckets": "s3:ListAllMyBuckets",
    **dict.fromkeys(("s3:ListObjects", "s3:ListObjectsV2", "s3:HeadBucket"), "s3:ListBucket"),
    "s3:HeadObject": "s3:GetObject",
    **dict.fromkeys(
        (
            "s3:CopyObject",
            "s3:CreateMultipartUpload",
            "s3:UploadPart",
            "s3:CompleteMultipartUpload",
        ),
        "s3:PutObject",
    ),
    "s3:DeleteObjects": "s3:DeleteObject",
}
_API_VERSION = re.compile(r"20[0-9]{2}_?[0-9]{2}_?[0-9]{2}(v[0-9]+)?$")
_DENIED = re.compile("AccessDenied|Unauthorized|NotAuthorized|Forbidden")
_ARN_PARAMETERS = ("roleArn", "secretId", "keyId", "functionName", "resourceArn", "topicArn")
_TARGET = re.compile(r"[^\x00]{1,2048}")


class _Issuer(Shape):
    arn: Text = ""


class _Session(Shape):
    session_issuer: _Issuer = _Issuer()


class _Caller(Shape):
    arn: Text = ""
    account_id: Text = ""
    session_context: _Session = _Session()


class Event(Shape):
    event_id: Text = Field("", alias="eventID")
    event_time: Moment
    event_source: Name
    event_name: Name
    aws_region: Text = ""
    user_identity: _Caller = _Caller()
    recipient_account_id: Text = ""
    error_code: Text = ""
    request_parameters: Any = None
    resources: tuple[dict[str, Any], ...] = ()

    def add_to(self, export: Export) -> None:
        caller, at = self.user_identity, self.event_time
        account = self.recipient_account_id or caller.account_id
        if re.fullmatch(ACCOUNT_ID, account):
            first, last = export.logged.get(account, (at, at))
            export.logged[account] = min(first, at), max(last, at)
        # The root user, AWS services and unnamed outsiders are no identities of the graph.
        if actor := iam_key(caller.session_context.session_issuer.arn) or iam_key(caller.arn):
            use = Use(
                self.event_id, actor, self._action(), at, self._outcome(), self._target(actor)
            )
            export.uses.append(use)

    def _action(self) -> str:
        service = self.event_source.partition(".")[0]
        action = f"{_SERVICES.get(service, service)}:{_API_VERSION.sub('', self.event_name)}"
        return _ACTIONS.get(action, action)

    def _outcome(self) -> str:
        if not self.error_code:
            return "success"
        return "denied" if _DENIED.search(self.error_code) else "failure"

    def _target(self, actor: Key) -> str:
        """`*` when the event names none, as in a policy."""
        given = self.request_parameters if isinstance(self.request_parameters, dict) else {}
        partition = (split_arn(self.user_identity.arn) or ("aws",))[0]
        # An object's ARN is longer than its bucket's, which is listed beside it.
        named = sorted((str(item.get("ARN")) for item in self.resources), key=len, reverse=True)
        named += (str(given.get(name)) for name in _ARN_PARAMETERS)
        if self.event_source.startswith("s3.") and given.get("bucketName"):
            path = "/".join(str(given[name]) for name in ("bucketName", "key") if given.get(name))
            named.append(f"arn:{partition}:s3:::{path}")
        if self.event_source.startswith("secretsmanager.") and given.get("secretId"):
            place = f"arn:{partition}:secretsmanager:{self.aws_region}:{actor.account}"
            named.append(f"{place}:secret:{given['secretId']}-??????")  # AWS adds six characters
        return next((arn for arn in named if split_arn(arn) and _TARGET.fullmatch(arn)), "*")


class LookedUpEvent(PascalShape):
    cloud_trail_event: Json[Event]

    def add_to(self, export: Export) -> None:
        self.cloud_trail_event.add_to(export)
