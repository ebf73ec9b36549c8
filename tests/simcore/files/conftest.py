import pytest

from simcore.files.rows import Layout, read_rows

PAIRS = Layout({"Head": (), "Tail": ()}, {"Sim": ("score",)})


@pytest.fixture
def read(tmp_path):
    """Save text or bytes, if given, and read the file."""

    def read(content=None, name="pairs.txt", layout=PAIRS, **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_rows(tmp_path / name, layout, **options)

    return read
