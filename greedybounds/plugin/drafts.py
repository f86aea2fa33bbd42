"""A LaTeX draft as a test file, with a test for each marked formula."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from greedybounds.analysis.drafts import counts
from greedybounds.bounds.drafts.statements import read_draft
from greedybounds.bounds.theorems.marked import Marked, marked_in
from greedybounds.plugin.keys import ABOUT_DRAFTS
from greedybounds.report.wording import share_checked
from greedybounds.results.paths import relative


class DraftFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            theorems = marked_in(read_draft(Path(relative(self.path))))
        except (ValueError, OSError) as error:
            raise self.CollectError(str(error)) from None
        self.config.stash.setdefault(ABOUT_DRAFTS, []).extend(map(share_checked, counts(theorems)))
        for theorem in theorems:
            item = FormulaTest.from_parent(self, name=theorem.id, callobj=_test_of(theorem))
            item.theorem = theorem
            yield item


class FormulaTest(pytest.Function):
    theorem: Marked

    def reportinfo(self) -> tuple[Path, int, str]:
        file, _, line = self.theorem.location.rpartition(":")
        return Path(file).absolute(), int(line) - 1, self.name


def _test_of(theorem: Marked) -> Callable[..., None]:
    def test(greedybounds_check: Callable[[Marked], Any]) -> None:
        greedybounds_check(theorem)

    return test
