"""What a user does on the page."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def watched_page(browser, server, **options):
    """A page that must raise no error, break no content policy and call no other origin."""
    context = browser.new_context(**{"viewport": {"width": 1280, "height": 900}, **options})
    page = context.new_page()
    page.set_default_timeout(60_000)
    requested, errors = [], []
    context.on("request", lambda request: requested.append(request.url))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    try:
        yield page
    finally:
        context.close()
    assert [url for url in requested if not url.startswith((f"{server}/", "data:", "blob:"))] == []
    # The browser logs each refusal by the server, which some tests ask for.
    assert [error for error in errors if not error.startswith("Failed to load resource")] == []


def field(page, name):
    return page.locator(f"fieldset:not([hidden]) [name={name}]")


def answered(page, action):
    """Do `action`, wait for the report, and return the response that it shows."""
    with page.expect_response("**/diagnose/*") as pending:
        action()
    answer = pending.value.json()
    expect(page.locator("#status")).to_be_empty()
    return answer


def pick(page, example):
    return answered(page, lambda: page.select_option("#example", example))


def diagnose(page, **fields):
    for name, value in fields.items():
        if field(page, name).evaluate("input => input.tagName") == "SELECT":
            field(page, name).select_option(value)
        else:
            field(page, name).fill(value)
    return answered(page, lambda: page.click("#diagnose"))


def choose(page, path):
    with page.expect_response("**/inspect"):
        page.set_input_files("#file", path)
    expect(page.locator("#status")).not_to_contain_text("Reading")


def drop(page, files):
    """Drop `files`, a mapping of names to text, on the page's header."""
    transfer = page.evaluate_handle(
        """files => {
            const transfer = new DataTransfer();
            for (const [name, text] of Object.entries(files)) {
                transfer.items.add(new File([text], name));
            }
            return transfer;
        }""",
        files,
    )
    page.dispatch_event("header", "drop", {"dataTransfer": transfer})


def verdict_of(answer):
    """An answer without the parts that differ between the page's call and its curl command."""
    return {name: value for name, value in answer.items() if name not in ("latency_ms", "plots")}


def run_shown_curl(page, folder, **variables):
    finished = subprocess.run(
        ["sh", "-c", page.inner_text("#curl")],
        cwd=folder,
        env={"PATH": os.environ["PATH"], **variables},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
    )
    return verdict_of(json.loads(finished.stdout))


def try_out(page, endpoint):
    """In the API reference, run an endpoint's own example, and return the response."""
    operation = page.locator(".opblock-post", has=page.locator(f"[data-path='{endpoint}']"))
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Try it out").click()
    with page.expect_response(f"**{endpoint}*") as pending:
        operation.get_by_role("button", name="Execute").click()
    return pending.value.json()
