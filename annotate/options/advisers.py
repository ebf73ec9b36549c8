"""Asking a language model. Only the command offers this, since it takes an address and a key."""

from simcore.options import Options, option
from simcore.terms import MOST_WORD_LENGTH


class Ask(Options):
    url: str = option(
        help="The server's address, such as http://localhost:11434/v1.", metavar="BASE_URL"
    )
    model: str = option(
        help="The model's name on that server.",
        metavar="NAME",
        most=MOST_WORD_LENGTH - 10,  # This leaves room for the number of a later prompt.
    )
    key_env: str | None = option(
        None,
        "The environment variable that holds this server's key.",
        metavar="VARIABLE",
        unset="no key is sent",
    )
    limit: int | None = option(None, "Ask about this many pairs at most.", least=1, unset="all")
    labelled_only: bool = option(False, "Ask only about the pairs that people have labelled.")
    reasoning: bool = option(
        False, "Leave the temperature and the reply's length to the server, for a reasoning model."
    )
    timeout: float = option(120, "Seconds to wait for a reply.", least=0.1, most=3600)
    retries: int = option(5, "How often to try again if the server is busy or silent.", most=100)
