"""Gives each test its own cassette. Run the tests with: npx llmh exec -- pytest"""

import json
import os
import urllib.error
import urllib.parse
import urllib.request

import pytest

running = set()
failed_in_part = set()


def tell_llmh(action, **fields):
    url = f"{os.environ['LLMH_PROXY_URL']}/llmh/{action}"
    try:
        with urllib.request.urlopen(url, json.dumps(fields).encode()) as reply:
            return json.load(reply).get("failures", [])
    except urllib.error.HTTPError as error:
        return [json.load(error)["error"]["message"]]


def cassette_of(item, phase):
    file, _, test = item.nodeid.partition("::")
    test, bracket, parameters = test.partition("[")
    # A parameter may hold anything, such as the slashes of a URL.
    name = test.replace("::", "--") + bracket + urllib.parse.quote(parameters, safe="] ")
    # pytest has its verdict on a test before it tears the fixtures down.
    return f"{file}.d/{name}" + ("--_teardown" if phase == "teardown" else "")


def pytest_configure():
    if "LLMH_PROXY_URL" not in os.environ:
        raise pytest.UsageError("These tests would call a provider. Run: npx llmh exec -- pytest")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    for refusal in tell_llmh("start", cassette=cassette_of(item, "setup")):
        pytest.fail(refusal, pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    failed_in_part.discard(item)
    running.add(item)
    try:
        return (yield)
    finally:
        running.discard(item)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item):
    tell_llmh("start", cassette=cassette_of(item, "teardown"))


# Only the report knows how a test ended: a unittest.TestCase that fails raises nothing.
@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed:
        failed_in_part.add(item)
    # A report that comes while the test runs is a subtest's.
    if item in running or (report.when == "setup" and report.passed):
        return report
    failed_as_expected = report.when == "call" and hasattr(report, "wasxfail")
    outcome = "failed" if item in failed_in_part else "passed" if failed_as_expected else report.outcome
    failures = tell_llmh("end", cassette=cassette_of(item, report.when), outcome=outcome)
    # A miss fails the test even if it swallowed the error, skipped itself or was expected to fail.
    if failures:
        report.outcome, report.longrepr = "failed", "\n\n".join(failures)
        vars(report).pop("wasxfail", None)
    return report
