from argparse import ArgumentParser
from typing import Any

from axes.utils import reset

from annotate.management.base import HeadtailCommand, link_to
from annotate.services.accounts import one_time_path, researcher_named


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")

    def run(self, name: str) -> dict[str, Any]:
        user, is_new = researcher_named(name)
        reset(username=user.username)
        return {"name": user.username, "new": is_new, "path": one_time_path(user, "password")}

    def describe(self, result: dict[str, Any]) -> str:
        whose = f"the new account {result['name']}" if result["new"] else result["name"]
        return f"This one-time link sets the password of {whose}:\n  {link_to(result['path'])}"
