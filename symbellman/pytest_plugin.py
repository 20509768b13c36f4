"""Shows a failed check's table in pytest's report. It imports nothing, so other test runs do not pay for it."""

import sys
from collections.abc import Generator
from typing import Any

import pytest


def _failed_verdict(value: object) -> object | None:
    """The verdict of a failed `check` or `expected`. Neither can exist until its module is loaded."""
    checks = sys.modules.get("symbellman.grading.verdicts")
    if checks is None or not type(value).__module__.startswith("symbellman.grading"):
        return None
    verdict = getattr(value, "verdict", value)
    return verdict if isinstance(verdict, checks.Verdict) and not verdict else None


def pytest_assertrepr_compare(op: str, left: object, right: object) -> list[str] | None:
    verdicts = [verdict for verdict in map(_failed_verdict, (left, right)) if verdict is not None]
    return ["answer == expected(…)", *filter(None, str(verdicts[0]).splitlines())] if op == "==" and verdicts else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call: Any) -> Generator[None, Any, Any]:
    """pytest has no hook for a plain `assert`, but it keeps the asserted values in the failing frame."""
    report = yield
    if (
        call.excinfo is not None
        and call.excinfo.errisinstance(AssertionError)
        and hasattr(report.longrepr, "addsection")
    ):
        entry = call.excinfo.traceback[-1]
        names = [name for name in entry.locals if name.startswith("@py_assert")]
        if "symbellman.grading.verdicts" in sys.modules:
            names += str(entry.statement).split()[1:2]
        for value in (entry.locals.get(name.rstrip(",")) for name in names):
            if not hasattr(type(value), "__array_ufunc__") and _failed_verdict(value) is not None:
                report.longrepr.addsection("symbellman check", str(value))
                break
    return report
