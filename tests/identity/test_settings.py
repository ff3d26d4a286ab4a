import os

import pytest
from pydantic import ValidationError

from app.federation import outside_issuer, provider_flow
from app.settings import Settings
from domain.errors import Invalid

OKTA = {
    "PUBLIC_URL": "https://spine.example/",
    "RETURN_URLS": "https://app.example/back, http://localhost:5173/back",
    "PROVIDERS__OKTA__URL": "https://larkspur.example",
    "PROVIDERS__OKTA__CLIENT_ID": "1234",
    "PROVIDERS__OKTA__CLIENT_SECRET": "hush",
}


@pytest.fixture
def configure(monkeypatch):
    def build(**variables):
        given = {f"SPINE_{name}": value for name, value in variables.items()}
        monkeypatch.setattr(os, "environ", given)
        settings = Settings()
        assert "hush" not in repr(settings)
        return provider_flow(settings, None), outside_issuer(settings)

    return build


def test_providers_are_named_by_their_variables(configure):
    github = {"PROVIDERS__GITHUB__CLIENT_ID": "id", "PROVIDERS__GITHUB__CLIENT_SECRET": "hush"}

    flow, issuer = configure(**OKTA, **github, PROVIDERS__OKTA__LABEL="Staff")

    labels = {name: one.label for name, one in flow.providers.items()}
    assert (labels, issuer) == ({"github": "GitHub", "okta": "Staff"}, None)
    assert (flow.public_url, len(flow.return_urls)) == ("https://spine.example", 3)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"PUBLIC_URL": ""}, "SPINE_PUBLIC_URL"),
        ({"RETURN_URLS": "https://app.example/#/back"}, "fragment"),
        ({"PROVIDERS__OKTA__URL": ""}, "SPINE_PROVIDERS__OKTA__URL"),
        ({"PROVIDERS__OKTA__URL": "http://larkspur.example"}, "https://"),
        ({"PROVIDERS__OKTA__CLIENT_ID": ""}, "client_id"),
        ({"PROVIDERS__OKTA__SECRET": "hush"}, "okta.secret"),
        ({"OUTSIDE_ISSUER": "https://issuer.example"}, "SPINE_OUTSIDE_AUDIENCE"),
        ({"OUTSIDE_ISSUER": "password"}, "https://"),
    ],
)
def test_a_setting_that_cannot_be_right_is_named(configure, changes, said):
    with pytest.raises((Invalid, ValidationError)) as raised:
        configure(**OKTA | changes)

    assert said in str(raised.value)
    assert "hush" not in str(raised.value)
