from argparse import ArgumentParser
from typing import Any

from annotate.management.base import HeadtailCommand, link_to
from annotate.services import accounts


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument(
            "--disable",
            action="store_true",
            help="Stop the account from signing in. Its work is kept.",
        )

    def needs_data(self, options: dict[str, Any]) -> bool:
        return options["disable"]

    def run(self, name: str, disable: bool) -> dict[str, Any]:
        if disable:
            user = accounts.existing_researcher(name)
            accounts.disable(user)
            return {"name": user.username, "disabled": True}
        user, is_new = accounts.researcher_named(name)
        return {"name": user.username, "new": is_new, "path": accounts.reopen(user)}

    def describe(self, result: dict[str, Any]) -> str:
        if "disabled" in result:
            return f"{result['name']} is signed out, and has no password, link or token any more."
        whose = f"the new account {result['name']}" if result["new"] else result["name"]
        return f"This one-time link sets the password of {whose}:\n  {link_to(result['path'])}"
