from pathlib import Path
from typing import Any

from annotate.management.arguments import argument
from annotate.management.base import StoringCommand
from annotate.options.common import Computing
from annotate.options.tables import Count
from annotate.services.counts import count
from simcore.corpus.recipe import CountRecipe
from simcore.options import options_of

SHOWN = 5  # of the files or sentences that a report lists


class CountsCommand(StoringCommand):
    def describe(self, result: dict[str, Any]) -> str:
        source = "{tokens:,} tokens" if "tokens" in result else "{rows:,} rows ({read_as})"
        sizes = "{counts}: {words:,} words, {attributes:,} attributes and {cells:,} cells from "
        lines = [(sizes + source + ".").format(**result)]
        lines += ["  Dropped {count:,} {what} {why}.".format(**step) for step in result["dropped"]]
        lines += [f"  Read as {encoding}." for encoding in result.get("encodings", ())]
        if left_out := result.get("files_left_out"):
            names = ", ".join(_first_few(left_out, len(left_out)))
            lines.append(f"  Left out {len(left_out):,} files: {names}")
        if repeated := result.get("files_repeated"):
            lines.append("  Counted once, though given more than once:")
            repeats = ["{file} is the same as {same_as}".format(**repeat) for repeat in repeated]
            lines += [f"    {line}" for line in _first_few(repeats, len(repeats))]
        if skipped := result.get("sentences_skipped"):
            lines.append(
                f"  Skipped {skipped:,} broken {'sentence' if skipped == 1 else 'sentences'}:"
            )
            faults = ["{file}, line {line}: {cause}".format(**fault) for fault in result["skipped"]]
            lines += [f"    {line}" for line in _first_few(faults, skipped)]
        return "\n".join(lines)


def _first_few(items: list[str], total: int) -> list[str]:
    more = [f"… and {total - SHOWN:,} more"] if total > SHOWN else []
    return items[:SHOWN] + more


class Command(CountsCommand):
    arguments = [argument("name", "COUNTS"), argument("paths", "FILE_OR_FOLDER", Path, many=True)]
    options = options_of(CountRecipe, Count, Computing)
    service = count

    def run(self, drop_sentences: bool = False, **given: Any) -> dict[str, Any]:
        return super().run(keep_sentences=not drop_sentences, **given)
