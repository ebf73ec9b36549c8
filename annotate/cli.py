"""The `headtail` command."""

import os
import sys
from difflib import get_close_matches

from annotate.streams import prepare_streams

COMMANDS = {
    "Run": {
        "demo": "Start with example tables and studies, and open the browser",
        "serve": "Start the web server and the job worker",
        "worker": "Start an additional job worker",
        "researcher": "Print a link that makes an account or resets its password",
        "token": "Make, list or revoke a token for the API",
    },
    "From a corpus to a table": {
        "count": "Count the attributes of a corpus's words",
        "import_counts": "Read rows of word, attribute and count",
        "pictures": "Show how the frequencies in counts are distributed, and draw Zipf plots",
        "import_vectors": "Read word vectors in word2vec's, GloVe's or fastText's format",
        "embed": "Make vectors for the words in counts, with a sentence-transformers model",
        "rank": "Build a table of each word's most similar words",
        "import_table": "Read a ready-made table of head, tail and score",
        "neighbours": "Show a word's most similar words",
        "explain": "Show a pair's variables and shared attributes",
    },
    "Gold standards": {
        "evaluate": "Score a table on association norms, a wordnet, ratings or labels",
        "compare": "Put a word's lists from several tables side by side",
        "sweep": "Evaluate every combination of counts, cut-offs, weights and measures",
    },
    "Studies": {
        "sample": "Start a study with random pairs from one or more tables",
        "invite": "Give an annotator a personal link",
        "study": "Show a study's progress and annotators, or change its settings",
        "annotator": "Revoke an annotator's link, or exclude their judgments",
        "extend": "Add training pairs to a study",
        "ask": "Put a study's question to a language model",
        "agreement": "Measure how far the annotators agree",
        "import_labels": "Read labels or judgments into a study",
        "retrain": "Train the models on a study's labels, and show their five rates",
        "precision": "Estimate the share of good pairs in a study's tables, and compare them",
        "thesaurus": "Build a thesaurus with a study's model, and say how good it is",
        "export": "Write labels, rates, predictions, a bundle and more to a file",
    },
    "Backups and deleting": {
        "backup": "Write the whole installation to one archive",
        "restore": "Rebuild an empty installation from a backup",
        "delete": "Delete counts, vectors, a table or a study",
    },
}
SUMMARIES = {name: summary for group in COMMANDS.values() for name, summary in group.items()}
# These can be the first command of a new installation. Every other one needs existing data.
FIRST_COMMANDS = {
    "demo",
    "serve",
    "worker",
    "researcher",
    "token",
    "count",
    "import_counts",
    "import_vectors",
    "import_table",
    "import_labels",
}


def usage() -> str:
    lines = ["usage: headtail COMMAND [options]    (headtail COMMAND --help lists them)"]
    for title, group in COMMANDS.items():
        lines += ["", title, *(f"  {name:<15}{summary}" for name, summary in group.items())]
    return "\n".join(lines)


def main() -> None:
    prepare_streams()
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(usage())
        return
    if arguments == ["--version"]:
        from importlib.metadata import version

        print(version("headtail"))
        return

    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line, get_commands

    os.environ["DJANGO_SETTINGS_MODULE"] = "annotate.settings"
    try:
        django.setup()
    except ImproperlyConfigured as error:
        sys.exit(f"Error: {error}")
    name = arguments[0].replace("-", "_")
    if name != "help" and name not in get_commands():
        near = "".join(f" Did you mean {match}?" for match in get_close_matches(name, SUMMARIES, 1))
        sys.exit(f"Error: there is no command “{arguments[0]}”.{near} See headtail --help.")
    execute_from_command_line(["headtail", name, *arguments[1:]])
