from typing import Any

from annotate.management.arguments import argument
from annotate.management.base import HeadtailCommand
from annotate.models import Table
from annotate.options.studies import Sample, SampleTables
from annotate.services.accounts import first_researcher
from simcore.options import options_of


class Command(HeadtailCommand):
    arguments = [argument("name", "STUDY")]
    options = options_of(SampleTables, Sample, without=["table", "others"])

    def run(self, name: str, tables: list[Table], **given: Any) -> dict[str, Any]:
        from annotate.services.studies.sampling import sample

        given |= {"table": tables[0], "others": tables[1:]}
        study = sample(owner=first_researcher(), name=name, progress=self.progress, **given)
        asked = Sample(**given)
        warnings = [table.report["warning"] for table in tables]
        return {
            "study": study.name,
            "pairs": asked.train + asked.test,
            "train": asked.train,
            "test": asked.test,
            "tables": [table.name for table in tables],
            "warning": next(filter(None, warnings), warnings[0]),
        }

    def describe(self, result: dict[str, Any]) -> str:
        sizes = "{study}: {train:,} pairs to train on and {test:,} to test on.".format(**result)
        return f"{sizes} Next: headtail invite {result['study']} NAME"
