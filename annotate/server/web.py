"""The web server, with the job worker kept alive beside it."""

import ipaddress
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from annotate.limits import MOST_UPLOAD_BYTES
from simcore.errors import HeadtailError

log = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    """Take the port now, so that a refusal comes before any slow preparation."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if host == "localhost":
            family, address = socket.AF_INET, ("127.0.0.1", port)
        if not ipaddress.ip_address(address[0]).is_loopback and not settings.BEHIND_TLS:
            raise HeadtailError(
                f"Serving on {host} would send passwords and links over the network in the clear. "
                "Put a TLS proxy in front, and set HEADTAIL_URL to its https:// address."
            )
        return socket.create_server(address, family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.args[0]) if type(error) is OSError else error
        raise HeadtailError(
            f"Cannot listen on {host}, port {port}: {cause}. Try another --port."
        ) from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return settings.PUBLIC_URL or f"http://{f'[{host}]' if ':' in host else host}:{port}"


def serve(listener: socket.socket) -> None:
    """Answer requests until Ctrl-C or a signal to end."""
    proxy = {
        "trusted_proxy": "*",
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
    }
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=8,
        connection_limit=500 if os.name == "nt" else 2000,  # Windows selects on 512 at most
        asyncore_use_poll=True,
        max_request_body_size=MOST_UPLOAD_BYTES,
        ident="Headtail",
        **(proxy if settings.BEHIND_TLS else {}),  # type: ignore[arg-type]
    )
    threading.Thread(target=_keep_worker_alive, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    server.run()


def _keep_worker_alive() -> None:
    # The worker ends when its input closes, so it cannot outlive the server, however that ends.
    command = [sys.executable, "-P", "-m", "annotate", "worker", "--until-input-ends"]
    path = os.pathsep.join(filter(None, sys.path))
    while True:
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, env=os.environ | {"PYTHONPATH": path}
        ) as worker:
            status = worker.wait()
        time.sleep(1)
        log.warning("The job worker ended with status %s. Starting another.", status)
