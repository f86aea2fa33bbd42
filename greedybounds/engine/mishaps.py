"""Keeping a fault of this package in one check from losing the results of the others."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from greedybounds.engine.usercode import describe
from greedybounds.results.base import Checked
from greedybounds.results.records import StudyResult


@contextmanager
def as_error_of(*results: Checked | StudyResult) -> Iterator[None]:
    """Turn an unforeseen exception into an error of these results, and print its traceback."""
    try:
        yield
    except OSError:  # A full disk or a lost cluster stops the command, which can be resumed.
        raise
    except Exception as error:
        traceback.print_exception(error)
        reason = f"greedybounds itself failed here, which may be a bug: {describe(error)}"
        for result in results:
            if isinstance(result, StudyResult):
                result.problem = reason
            else:
                result.verdict, result.reason = "error", reason
