"""A light HTTP client with cookies, and the timing of many at once."""

import json
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import numpy as np


class Visitor:
    def __init__(self, url: str) -> None:
        self.connection = HTTPConnection(urlsplit(url).netloc, timeout=120)
        self.cookies: dict[str, str] = {}
        self.headers: dict[str, str] = {}

    def fetch(self, path: str, sent: Any = None, method: str | None = None) -> bytes:
        """GET, or POST JSON, and follow redirects. Any status from 400 up is an error."""
        headers = self.headers | {
            "Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items()),
            "X-CSRFToken": self.cookies.get("csrftoken", ""),
            "Content-Type": "application/json",
        }
        body = None if sent is None else json.dumps(sent).encode()
        self.connection.request(method or ("POST" if body else "GET"), path, body, headers)
        response = self.connection.getresponse()
        content = response.read()
        for cookie in response.headers.get_all("Set-Cookie", []):
            name, _, value = cookie.strip().partition(";")[0].partition("=")
            self.cookies[name] = value
        if response.status >= 400:
            raise RuntimeError(f"{path} answered {response.status}: {content[:300]!r}")
        return self.fetch(response.headers["Location"]) if response.status == 302 else content

    def json(self, path: str, sent: Any = None) -> Any:
        return json.loads(self.fetch(path, sent))


class Load(NamedTuple):
    requests: int
    per_second: float
    median_ms: float
    p95_ms: float
    worst_ms: float


def under_load(
    steps: Sequence[Callable[[], object]], goes_on: Callable[[], bool], pause: float = 0
) -> Load:
    """Repeat each step in a thread of its own, with random pauses of that mean between."""

    def repeat(number: int) -> list[float]:
        times, rng = [], np.random.default_rng(number)
        while goes_on():
            time.sleep(rng.uniform(0, 2 * pause))
            start = time.perf_counter()
            steps[number]()
            times.append(1000 * (time.perf_counter() - start))
        return times

    start = time.perf_counter()
    with ThreadPoolExecutor(len(steps)) as pool:
        times = np.concatenate(list(pool.map(repeat, range(len(steps)))))
    return Load(
        len(times), len(times) / (time.perf_counter() - start), *np.quantile(times, [0.5, 0.95, 1])
    )


def for_seconds(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() < end
