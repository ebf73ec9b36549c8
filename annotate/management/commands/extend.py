from typing import Any

from annotate.management.arguments import argument
from annotate.management.base import HeadtailCommand
from annotate.models import Study
from annotate.options.studies import Extend
from simcore.options import options_of


class Command(HeadtailCommand):
    arguments = [argument("study", "STUDY", Study)]
    options = options_of(Extend)

    def run(self, study: Study, **given: Any) -> dict[str, Any]:
        from annotate.services.runs.predictions import add_least_sure
        from annotate.services.studies.sampling import extend

        asked = Extend(**given)
        if asked.least_sure:
            message = str(add_least_sure(study=study, train=asked.train, progress=self.progress))
        else:
            extend(study=study, train=asked.train, progress=self.progress)
            message = f"Added {asked.train:,} training pairs to {study}."
        random = not asked.least_sure
        return {"study": study.name, "added": asked.train, "random": random, "message": message}
