import pytest

from simcore import count_corpus
from simcore.counts.files import counts_frame


@pytest.fixture
def count(tmp_path):
    """Write a file, count it without cut-offs, and return its cells."""

    def count(name, content, context="dependency", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        counts = count_corpus(path, context, 1, stop_words=0, min_cell=1, **options)
        return {(word, attribute): n for word, attribute, n in counts_frame(counts).rows()}

    return count
