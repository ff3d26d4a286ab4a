"""Where a tenant may have Spine send to: only what the operator has listed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Self
from urllib.parse import urlsplit

import httpx

from domain.errors import Invalid
from domain.vendors.faults import Refused

_HTTPS = 443


@dataclass(frozen=True)
class AllowList:
    hosts: Sequence[tuple[str, int]] = ()  # a pattern and a port
    networks: Sequence[IPv4Network | IPv6Network] = ()  # in which a listed host may be

    @classmethod
    def of(cls, entries: Iterable[str]) -> Self:
        hosts, networks = [], []
        for entry in entries:
            try:
                if "/" in entry:
                    networks.append(ip_network(entry))
                elif (parts := urlsplit(f"//{entry}")).hostname and "@" not in entry:
                    hosts.append((parts.hostname, parts.port or _HTTPS))
                else:
                    raise ValueError(entry)
            except ValueError:
                forms = "HOST, HOST:PORT or a network such as 10.1.0.0/16"
                raise Invalid(f"SPINE_OUTBOUND_HOSTS: {entry} is not {forms}") from None
        return cls(tuple(hosts), tuple(networks))

    def lists(self, url: httpx.URL) -> bool:
        host, port = name_and_port(url)
        return any(fnmatchcase(host, pattern) and port == at for pattern, at in self.hosts)

    def check_host(self, url: httpx.URL) -> None:
        if not self.lists(url):
            host, port = name_and_port(url)
            raise Refused(f"the operator has not listed {host}:{port} in SPINE_OUTBOUND_HOSTS")

    def check_addresses(self, url: httpx.URL, addresses: Iterable[str]) -> None:
        """Checks what the host resolves to, since whoever owns a name can point it anywhere."""
        host, port = name_and_port(url)
        for address in addresses:
            is_in_network = any(ip_address(address) in network for network in self.networks)
            if not (is_public(address) or is_in_network or (address, port) in self.hosts):
                raise Refused(f"{host} has a private address that the operator has not listed")


def name_and_port(url: httpx.URL) -> tuple[str, int]:
    return url.raw_host.decode(), url.port or (_HTTPS if url.scheme == "https" else 80)


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        # All but the first carry an IPv4 address. NAT64's prefix is among the reserved.
        odd = (address.is_site_local, address.ipv4_mapped, address.sixtofour, address.teredo)
        if any(odd):
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)
