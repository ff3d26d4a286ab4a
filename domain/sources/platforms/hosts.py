"""The hosts that a workload's settings point at, and where they lie."""

import re
from collections.abc import Container, Iterator
from ipaddress import ip_address

# Only network schemes: what follows s3:// or vault:// is no host.
_SCHEME = re.compile(
    r"\b(?:https?|wss?|grpcs?|tcp|s?ftps?|ssh|git|ldaps?|smtps?|amqps?|mqtts?|nats|kafka"
    r"|postgres(?:ql)?|mysql|mariadb|sqlserver|mongodb|rediss?)(?:\+\w{1,20})?://",
    re.IGNORECASE,
)
# An @ after the host could end a password, and the "host" be its start: such a URL gives nothing.
_AUTHORITY = re.compile(
    r"""(?:[^/?#\s@]*+@)*+
        (?:(?P<name>[a-z0-9][a-z0-9._-]{0,252})|\[(?P<address>[0-9a-f:]{2,39})\])
        (?::(?:[0-9]+|\$\(\w+\)))?
        (?:[/?#,;"'][^@\s]*+)?(?:\s|$)""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_OWN_POD = ("localhost", "127.0.0.1", "0.0.0.0", "::1")
_PRIVATE_SUFFIXES = ("svc", "local", "internal", "lan", "corp")
_MODEL_SERVICE = re.compile(
    r"api\.(openai\.com|anthropic\.com|mistral\.ai|cohere\.(ai|com)|groq\.com|deepseek\.com|x\.ai)"
    r"|openrouter\.ai|.+\.openai\.azure\.com|bedrock-runtime\..+\.amazonaws\.com"
    r"|(generativelanguage|(.+-)?aiplatform)\.googleapis\.com"
)


def hosts_in(setting: str) -> Iterator[str]:
    for url in _SCHEME.split(setting)[1:]:
        if found := _AUTHORITY.match(url):
            host = (found["name"] or found["address"]).lower().rstrip(".").removeprefix("www.")
            if host not in _OWN_POD:
                yield host


def egress(host: str, namespaces: Container[str]) -> str:
    try:
        return "external" if ip_address(host).is_global else "internal"
    except ValueError:
        service, _, suffix = host.rpartition(".")
    if _MODEL_SERVICE.fullmatch(host):
        return "llm"
    in_cluster = not service or ("." not in service and suffix in namespaces)
    return "internal" if in_cluster or suffix in _PRIVATE_SUFFIXES else "external"
