from pathlib import Path
from typing import Any

from annotate.management.arguments import argument
from annotate.management.commands.count import CountsCommand
from annotate.options.common import Reading
from annotate.services.accounts import first_researcher
from annotate.services.counts import import_counts
from simcore.options import options_of


class Command(CountsCommand):
    arguments = [
        argument("name", "COUNTS"),
        argument("path", "FILE", Path, help="Rows of word, attribute and count."),
    ]
    options = options_of(Reading)

    def run(self, **options: Any) -> dict[str, Any]:
        return self.summary(
            import_counts(owner=first_researcher(), progress=self.progress, **options)
        )
