from typing import Any

from annotate.management.arguments import argument
from annotate.management.base import HeadtailCommand
from annotate.options.studies import Sample
from annotate.services.accounts import first_researcher
from simcore.options import options_of


class Command(HeadtailCommand):
    arguments = [argument("name", "STUDY")]
    options = options_of(Sample)

    def run(self, name: str, **given: Any) -> dict[str, Any]:
        from annotate.services.studies.sampling import sample

        study = sample(owner=first_researcher(), name=name, progress=self.progress, **given)
        asked = Sample(**given)
        return {
            "study": study.name,
            "pairs": asked.train + asked.test,
            "train": asked.train,
            "test": asked.test,
            "warning": asked.table.report["warning"],
        }

    def describe(self, result: dict[str, Any]) -> str:
        sizes = "{study}: {train:,} pairs to train on and {test:,} to test on.".format(**result)
        return f"{sizes} Next: headtail invite {result['study']} NAME"
