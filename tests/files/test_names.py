import pytest

import ungrasp
from ungrasp import throwing
from ungrasp.apps.rehearsal import load_journal
from ungrasp.robots.timing import load_trajectory

READERS = [
    *(getattr(ungrasp, name) for name in dir(ungrasp) if name.startswith("load_")),
    *(getattr(throwing, name) for name in throwing.__all__ if name.startswith("load_")),
    *(ungrasp.LogWriter, load_journal, load_trajectory),
]


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize("name", [None, 1.5, "a\0b.csv"])
def test_what_is_not_a_files_name_is_refused(read, name):
    with pytest.raises(ungrasp.InvalidInput, match="not a file's name"):
        read(name)
