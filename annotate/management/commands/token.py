from argparse import ArgumentParser
from typing import Any

from annotate.management.base import HeadtailCommand, columns
from annotate.models.tokens import Token
from annotate.services import tokens
from annotate.services.accounts import existing_researcher, first_researcher
from simcore.errors import HeadtailError


class Command(HeadtailCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["make", "list", "revoke"])
        parser.add_argument(
            "name", nargs="?", metavar="NAME", help="A name that says what the token is for."
        )
        parser.add_argument("--researcher", metavar="NAME", help="Default: the first researcher.")

    def needs_data(self, options: dict[str, Any]) -> bool:
        return options["action"] != "make" or bool(options["researcher"])

    def run(self, action: str, name: str | None, researcher: str | None) -> dict[str, Any]:
        owner = existing_researcher(researcher) if researcher else first_researcher()
        if action == "list":
            listed = [
                {
                    "name": t.name,
                    "created": str(t.created.date()),
                    "used": t.used and str(t.used.date()),
                }
                for t in Token.objects.filter(owner=owner)
            ]
            return {"researcher": owner.username, "tokens": listed}
        if name is None:
            raise HeadtailError(f"Name the token, as in: headtail token {action} my-script")
        if action == "revoke":
            tokens.revoke(owner=owner, name=name)
            return {"revoked": name, "message": f"Revoked {name}."}
        return {"researcher": owner.username, "token": tokens.make(owner=owner, name=name)}

    def describe(self, result: dict[str, Any]) -> str:
        if result.get("tokens"):
            return columns(
                ["Name", "Made", "Last used"], (list(t.values()) for t in result["tokens"])
            )
        # A new token stands alone, for a shell to capture.
        return result.get("token") or result.get("message", "No tokens yet.")
