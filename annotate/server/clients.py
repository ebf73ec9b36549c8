"""The network address that a request comes from."""

import ipaddress

from django.http import HttpRequest


def client_of(request: HttpRequest) -> str | None:
    """Return the visitor's address. For IPv6 it is the /64 network, which one person may own."""
    try:
        address = ipaddress.ip_address(request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return None
    if isinstance(address, ipaddress.IPv6Address):
        return str(address.ipv4_mapped or ipaddress.IPv6Address(int(address) >> 64 << 64))
    return str(address)
