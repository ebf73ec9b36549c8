"""A researcher at a running server, who sends forms, calls the API and follows every link."""

import html
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import parse_qsl, urljoin

import httpx
import psutil

from benchmarks.installation import Installation

POLL_SECONDS = 0.05
_JSON = {"Content-Type": "application/json"}
_DOWNLOAD = re.compile(
    r"\.(csv|tsv|xlsx|jsonl|parquet|tex|pdf|zip|json|vec)\b|^/(static|jobs|join)/"
)


class Researcher:
    def __init__(self, site: Installation) -> None:
        assert site.server
        self.server = psutil.Process(site.server.pid)
        token = site.run("token", "make", time.time_ns())["token"]
        cookies = site.researcher().cookies
        self.client = httpx.Client(
            base_url=site.url,
            cookies=cookies,
            headers={"Authorization": f"Bearer {token}", "X-CSRFToken": cookies["csrftoken"]},
            follow_redirects=True,
            timeout=1200,
            trust_env=False,
        )

    def get(self, address: str) -> httpx.Response:
        return self.client.get(address).raise_for_status()

    def page(self, request: str) -> None:
        """Open an address, or with "ADDRESS a=1&file=@name" send its form and see the job done."""
        address, is_form, fields = request.partition(" ")
        if not is_form:
            self.get(address)
            return
        given = dict(parse_qsl(fields))
        paths = {name: Path(value[1:]) for name, value in given.items() if value[0] == "@"}
        data = {name: value for name, value in given.items() if name not in paths}
        with ExitStack() as opened:
            files = {name: opened.enter_context(path.open("rb")) for name, path in paths.items()}
            reply = self.client.post(address, data=data, files=files)
        while (job := reply.raise_for_status().url.path).startswith("/jobs/"):
            assert "Run again" not in reply.text, reply.text
            if 'name="queue"' in reply.text:
                self.client.post(job, data={"queue": ""})
            time.sleep(POLL_SECONDS)
            reply = self.client.get(job)

    def api(self, request: str) -> None:
        """GET an address, or with "POST ADDRESS JSON_OR_@FILE" send a body and see any job done."""
        if not request.startswith("POST "):
            self.get(f"/api{request}")
            return
        address, _, body = request.removeprefix("POST ").partition(" ")
        sent = Path(body[1:]).read_bytes() if body.startswith("@") else body or "{}"
        reply = self.client.post(f"/api{address}", content=sent, headers=_JSON)
        assert reply.is_success, reply.text
        if reply.status_code == 202:
            job = reply.json()
            while job["state"] in ("waiting", "running"):
                time.sleep(POLL_SECONDS)
                job = self.get(job["url"]).json()
            assert job["state"] == "done", job

    def cost(self, work: Callable[[], object]) -> tuple[float, float]:
        """The seconds that work takes, and the most GB that the server and its jobs then hold."""

        def timed() -> float:
            start = time.perf_counter()
            work()
            return time.perf_counter() - start

        with ThreadPoolExecutor() as pool:
            peak, running = self._memory(), pool.submit(timed)
            while wait([running], 0.1).not_done:
                peak = max(peak, self._memory())
            return running.result(), peak

    def _memory(self) -> float:
        family = [self.server, *self.server.children(recursive=True)]
        held = (process.as_dict(["memory_info"])["memory_info"] for process in family)
        return sum(info.rss for info in held if info) / 1e9

    def crawl(self, waiting: list[str], name: str) -> Iterator[tuple[str, float, float]]:
        """Open one page or picture of each kind that links lead to, within the work of that name.

        Yield its kind, and the milliseconds of the first visit and of the slower of two more.
        """
        seen = set()
        for address in waiting:
            kind = re.sub(r"=[^&]*", "", re.sub(r"/\d+/", "/N/", address))
            work = re.match(r"/(?:counts|tables|studies|golds|sweeps)/([^/]+)", address)
            if kind in seen or _DOWNLOAD.search(kind) or work and work[1] != name:
                continue
            seen.add(kind)
            replies = [self.get(address) for _ in range(3)]
            first, *again = (1000 * reply.elapsed.total_seconds() for reply in replies)
            yield kind, round(first), round(max(again))
            links = re.findall(r'(?:href|src)="([/?][^"#]*)', replies[0].text)
            waiting += (urljoin(address, html.unescape(link)) for link in links)
