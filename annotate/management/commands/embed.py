from annotate.management.arguments import argument
from annotate.management.commands.import_vectors import VectorsCommand
from annotate.options.vectors import Embed
from annotate.services.vectors import embed
from simcore.options import options_of


class Command(VectorsCommand):
    arguments = [argument("name", "VECTORS")]
    options = options_of(Embed)
    service = embed
