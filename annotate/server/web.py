"""The web server, with the job worker kept alive beside it."""

import gc
import ipaddress
import logging
import os
import signal
import socket
import sys
import threading
from importlib import import_module
from urllib.parse import urlsplit

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from annotate.limits import MOST_UPLOAD_BYTES
from annotate.server.upload_limit import LimitedChannel
from annotate.server.worker import start_python
from simcore import figures
from simcore.errors import HeadtailError

log = logging.getLogger(__name__)
TIDYING_SECONDS = 30
_FOR_PAGES = (
    "annotate.urls",
    "annotate.services.studies.dashboard",
    "annotate.services.runs.predictions",
)


class _Channel(LimitedChannel):
    def writable(self) -> bool:
        """Leave a connection alone while a thread sends on it. That thread wakes the loop after.

        Waitress's loop would spin until the thread is done, and keep it from running meanwhile.
        """
        if not 0 < self.total_outbufs_len <= self.adj.outbuf_high_watermark:
            return super().writable()
        if is_free := self.outbuf_lock.acquire(blocking=False):
            self.outbuf_lock.release()
        return is_free


def listen(host: str, port: int, proxy: str | None = None) -> socket.socket:
    """Take the port now, so that a refusal comes before any slow preparation."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if host == "localhost":
            family, address = socket.AF_INET, ("127.0.0.1", port)
        _refuse_unsafe(host, ipaddress.ip_address(address[0]).is_loopback, proxy)
        return socket.create_server(address, family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.args[0]) if type(error) is OSError else error
        raise HeadtailError(
            f"Cannot listen on {host}, port {port}: {cause}. Try another --port."
        ) from None


def _refuse_unsafe(host: str, is_loopback: bool, proxy: str | None) -> None:
    named = urlsplit(settings.PUBLIC_URL).hostname
    is_local = named in (None, "localhost", "127.0.0.1", "::1")
    if not settings.BEHIND_TLS and not (is_loopback and is_local):
        raise HeadtailError(
            f"Serving on {host if is_local else settings.PUBLIC_URL} would send passwords and "
            "links over the network in the clear. Put a TLS proxy in front, and set HEADTAIL_URL "
            "to its https:// address."
        )
    if not is_loopback and not proxy:
        raise HeadtailError(
            f"On {host}, anyone could go around the TLS proxy and pose as it. Serve on 127.0.0.1, "
            "or give the proxy's IP address with --proxy."
        )
    if proxy and proxy != "*":
        try:
            ipaddress.ip_address(proxy)
        except ValueError:
            raise HeadtailError(f"--proxy takes an IP address, not {proxy}.") from None
    if len(settings.SECRET_KEY) < 50:
        raise HeadtailError(
            f"The key in {settings.HOME / 'secret-key'} is too short to be safe. Delete the file "
            "to get a new one, which signs everyone out."
        )


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return settings.PUBLIC_URL or f"http://{f'[{host}]' if ':' in host else host}:{port}"


def serve(listener: socket.socket, proxy: str | None = None) -> None:
    """Answer requests until Ctrl-C or a signal to end."""
    host, port = listener.getsockname()[:2]
    trust = {
        "trusted_proxy": proxy or ("::1" if ":" in host else "127.0.0.1"),
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
    }
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=8,
        connection_limit=500 if os.name == "nt" else 2000,  # Windows can watch only 512 sockets.
        asyncore_use_poll=True,
        recv_bytes=2**18,
        max_request_body_size=MOST_UPLOAD_BYTES,
        ident="Headtail",
        **(trust if settings.BEHIND_TLS else {}),  # type: ignore[arg-type]
    )
    server.channel_class = _Channel  # type: ignore[union-attr]
    _allow_open_files(8192)
    stopping = threading.Event()
    keeper = threading.Thread(target=_keep_worker_alive, args=[stopping], daemon=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    keeper.start()
    try:
        _warm_up()
        if settings.BEHIND_TLS:
            log.info("Serving %s from %s, port %s", settings.PUBLIC_URL, host, port)
        server.run()
    finally:
        # systemd kills what is left once the server has ended, so the worker must tidy up first.
        stopping.set()
        keeper.join(TIDYING_SECONDS)


def _warm_up() -> None:
    """Load what the researchers' pages import late, so that no first visit waits for it."""
    from simcore.runs.result import RunResult, loader_of

    for module in _FOR_PAGES:
        import_module(module)
    loader_of(RunResult)
    figures.Figure([figures.Panel([], figures.Axis(), figures.Axis())], (3, 2)).file("svg")
    gc.freeze()  # The garbage collector then skips these modules, so its pauses stay short.


def _allow_open_files(wanted: int) -> None:
    """The usual 256 or 1,024 would run out before the limit on connections is reached."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        if 0 <= soft < most:
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


def _keep_worker_alive(stopping: threading.Event) -> None:
    # The worker ends when its input closes, so it cannot outlive the server, however that ends.
    # Leaving the `with` block closes that input, and waits for the worker.
    while True:
        with start_python("annotate", "worker", "--until-input-ends") as worker:
            while worker.poll() is None and not stopping.is_set():
                stopping.wait(0.5)
        if stopping.wait(1):
            return
        log.warning("The job worker ended with status %s. Starting another.", worker.returncode)
