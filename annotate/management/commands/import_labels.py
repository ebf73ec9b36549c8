from pathlib import Path
from typing import Any

from annotate.management.arguments import argument
from annotate.management.base import HeadtailCommand
from annotate.options.studies import ImportLabels
from annotate.services.accounts import first_researcher
from simcore.options import options_of


class Command(HeadtailCommand):
    arguments = [
        argument("name", "STUDY", help="The study is created if the name is new."),
        argument("path", "FILE", Path, help="Labels, judgments, a list of pairs or a bundle."),
    ]
    options = options_of(ImportLabels)

    def run(self, **given: Any) -> dict[str, Any]:
        from annotate.services.studies.importing import import_labels

        done = import_labels(owner=first_researcher(), progress=self.progress, **given)
        return vars(done) | {"study": done.study.name, "message": str(done)}
