"""Reading a command's options, so that none of them is dropped in silence."""

from argparse import Action, ArgumentError, ArgumentParser, Namespace
from typing import Any

GIVEN = "options_given"  # where the parsed arguments remember what the user has typed


class StoreOnce(Action):
    """Stores a value, and refuses a second one. By default, argparse would keep only the last."""

    def __call__(
        self,
        parser: ArgumentParser,
        namespace: Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        given = vars(namespace).setdefault(GIVEN, {})
        # Compared as text, since nan does not equal itself.
        if repr(given.setdefault(self.dest, values)) != repr(values):
            raise ArgumentError(
                self, f"given more than once ({given[self.dest]}, then {values}). Give it once."
            )
        setattr(namespace, self.dest, values)
