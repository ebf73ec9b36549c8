from pathlib import Path
from typing import Any

from annotate.management.arguments import argument
from annotate.management.base import StoringCommand
from annotate.options.vectors import ImportVectors
from annotate.services.vectors import import_vectors
from simcore.options import options_of


class VectorsCommand(StoringCommand):
    def describe(self, result: dict[str, Any]) -> str:
        lines = ["{vectors}: {words:,} words, {dimensions:,} dimensions.".format(**result)]
        if "model" in result["recipe"]:
            lines.append("Encoded by {model}, revision {revision}.".format(**result["recipe"]))
        lines += ["Dropped {what} {why}: {count:,}.".format(**d) for d in result.get("dropped", ())]
        if missing := result.get("missing"):
            lines.append(f"Words of {result['recipe']['words_of']} without a vector: {missing:,}.")
        return "\n".join(lines)


class Command(VectorsCommand):
    arguments = [
        argument("name", "VECTORS"),
        argument(
            "path",
            "FILE",
            Path,
            help="A word2vec, GloVe or fastText .vec file, which may be compressed.",
        ),
    ]
    options = options_of(ImportVectors)
    service = import_vectors
