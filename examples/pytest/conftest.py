"""Gives each test its own cassette. Run the tests with: npx llmh exec -- pytest"""

import json
import os
import urllib.request

import pytest


def tell_llmh(action, **fields):
    url = f"{os.environ['LLMH_PROXY_URL']}/llmh/{action}"
    with urllib.request.urlopen(url, json.dumps(fields).encode()) as reply:
        return json.load(reply)


def pytest_configure():
    if "LLMH_PROXY_URL" not in os.environ:
        raise pytest.UsageError("These tests would call a provider. Run: npx llmh exec -- pytest")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    cassette = item.nodeid.replace("::", "/")
    tell_llmh("start", cassette=cassette)
    outcome = "failed"
    try:
        result = yield
        outcome = "passed"
        return result
    except pytest.skip.Exception:
        outcome = "skipped"
        raise
    finally:
        # A miss fails the test even if the code under test swallowed the error.
        failures = tell_llmh("end", cassette=cassette, outcome=outcome)["failures"]
        if failures:
            raise pytest.fail.Exception("\n\n".join(failures), pytrace=False) from None
