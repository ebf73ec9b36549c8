import re
from pathlib import Path

import pytest

import simcore

ROOT = Path(simcore.__file__).parent
FLOW = ["files", "corpus", "counting", "similarity", "inspection", "evaluation"]
FLOW += ["judging", "widening", "learning"]


@pytest.mark.parametrize("folder", sorted(p.parent.name for p in ROOT.glob("*/__init__.py")))
def test_a_folder_imports_only_from_earlier_ones(folder):
    code = "".join(file.read_text(encoding="utf-8") for file in (ROOT / folder).glob("*.py"))
    later = FLOW[FLOW.index(folder) + 1 :]

    assert not set(later) & set(re.findall(r"(?:from|import) simcore\.(\w+)", code))
