from datetime import UTC, datetime, timedelta

import pytest

from domain.sources.scan import Coverage, Ref
from tests.sources.aws.account import ACCOUNT, NOW, Source, accept, details, event, role, user

SOURCE = f"aws/{ACCOUNT}"
APP = Ref(SOURCE, "Role/app")
MARCH, MAY = datetime(2026, 3, 1, tzinfo=UTC), datetime(2026, 5, 1, tzinfo=UTC)
BUCKET = "arn:aws:s3:::a"


@pytest.mark.parametrize(
    ("logged", "expected"),
    [
        (
            event(requestParameters={"bucketName": "a", "key": "b"}),
            ("s3:GetObject", f"{BUCKET}/b", "success"),
        ),
        (
            event(
                "HeadObject", resources=[{"ARN": BUCKET}, {"ARN": f"{BUCKET}/b"}], errorCode="No"
            ),
            ("s3:GetObject", f"{BUCKET}/b", "failure"),
        ),
        (
            event("ListFunctions20150331", "lambda", errorCode="AccessDeniedException"),
            ("lambda:ListFunctions", "*", "denied"),
        ),
    ],
)
def test_an_event_is_told_in_the_words_of_policies(logged, expected):
    [use] = Source({"Records": [logged, logged]}).scan.executions
    assert use.actor == APP
    assert (use.action, use.target, use.outcome) == expected


def test_logs_cover_the_time_from_their_first_event_to_their_last():
    files = [accept({"Records": [event(at=at.isoformat())]}) for at in (MAY, MARCH)]
    assert Source().read(*files).scan.coverage == [Coverage(SOURCE, MARCH, MAY)]


@pytest.mark.parametrize("name", [SOURCE, "prod"])
def test_logs_that_come_first_name_the_role_as_its_export_will(name):
    source = Source({"Records": [event()]}, name=name)
    [use] = source.scan.executions
    assert [node.ref for node in source.load(details(role("app"))).scan.nodes] == [use.actor]


def test_last_used_covers_one_role_and_leaves_the_graph_alone():
    untracked = Source(details(role("app", CreateDate=MARCH.isoformat())))
    assert untracked.scan.coverage == []

    for last_used, times in (({}, []), ({"LastUsedDate": MAY.isoformat()}, [MAY])):
        source = Source(details(role("app", CreateDate=MARCH.isoformat(), RoleLastUsed=last_used)))
        assert [use.occurred_at for use in source.scan.executions] == times
        assert source.scan.coverage == [Coverage(SOURCE, MARCH, NOW, detailed=False, actor=APP)]
        assert source.graph == untracked.graph


def test_a_service_report_covers_its_one_caller():
    service = {
        "ServiceNamespace": "s3",
        "LastAuthenticated": MARCH.isoformat(),
        "LastAuthenticatedEntity": role("app")["Arn"],
    }
    scan = Source({"JobCompletionDate": MAY.isoformat(), "ServicesLastAccessed": [service]}).scan
    assert [(use.actor, use.target) for use in scan.executions] == [(APP, None)]
    assert scan.coverage == [Coverage(SOURCE, MAY - timedelta(days=400), MAY, False, APP)]


def test_a_keys_last_use_needs_to_be_told_its_account():
    used = {"UserName": "kim", "AccessKeyLastUsed": {"LastUsedDate": MAY.isoformat()}}
    assert "source aws/ACCOUNT" in Source(used, name="aws").scan.warnings[0]

    scan = Source(details(user("kim"))).load(used).scan
    assert [use.actor for use in scan.executions] == [Ref(SOURCE, "User/kim")]
    assert scan.coverage == []
