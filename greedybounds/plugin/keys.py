"""What the plugin keeps on a test while it runs."""

from collections.abc import Callable
from typing import Any

import pytest

# The results that are still to be sent with a report of the test.
PENDING = pytest.StashKey[list[dict[str, Any]]]()
# Functions to call once the test's body has ended, with the exception that ended it, if any.
AT_THE_END = pytest.StashKey[list[Callable[[BaseException | None], None]]]()
# For each draft that was collected, how much of it is marked.
ABOUT_DRAFTS = pytest.StashKey[list[str]]()
