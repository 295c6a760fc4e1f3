"""The page in a real Chromium, against a real `rainman graph`. The tests are the other process."""

import re
import time

import pytest
from playwright.sync_api import expect

from rainman_core.lifecycle import review
from rainman_core.memory import Memory
from rainman_core.project.pause import set_paused
from support.hooks import configure, fire
from support.memories import note, rule
from support.projects import files_holding

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script><b>bold</b>'


@pytest.fixture
def clock():
    return time.time  # the server's


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_memory_is_found_read_edited_shared_and_forgotten(engine, repo, visit):
    (repo / "hooks.py").write_text("def handle(event): ...\n")
    cited = {"file_refs": ["hooks.py"], "tags": ["payments"]}
    webhook = note(engine, "Stripe sends webhooks twice", trust="agent", **cited)
    note(engine, "Refunds wait for the nightly batch", category="decision", **cited)
    note(engine, "The staging database is reset on Mondays")
    (repo / "hooks.py").unlink()
    page = visit()
    rows, panel, graph = page.locator("#list .row"), page.locator("#panel"), page.locator("#graph")
    expect(rows).to_have_count(3)
    assert "#" not in page.url
    with page.expect_response("**/plot.js"):  # the last module, so that the keys work
        page.reload()  # the tab keeps the token

    expect(graph).to_have_attribute("aria-label", re.compile("3 memories and [1-9]"))
    for kind in ("Links", "Shared files", "Shared tags"):
        page.get_by_label(kind).uncheck()
    expect(graph).to_have_attribute("aria-label", "Graph of 3 memories and 0 connections")
    expect(page.get_by_label("Similar")).to_be_hidden()
    press(page, "decision")
    expect(rows).to_have_text([re.compile("Refunds")])
    press(page, "decision")
    expect(rows).to_have_count(3)

    page.keyboard.press("/")
    page.keyboard.type("webhook")
    expect(rows.first.locator("mark")).to_have_text("webhooks")
    expect(rows.first.locator(".key")).to_contain_text("activation")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(panel.locator(".file")).to_have_text("hooks.pygone")
    expect(panel.get_by_role("img")).to_have_attribute("aria-label", re.compile("now 1.00"))
    assert engine.get(webhook.id).uses == []  # looking is not a use

    page.keyboard.press("e")
    panel.get_by_label("Text").fill("Stripe repeats webhooks, so skip known zanzibar ids")
    note(engine, "A webhook must answer within ten seconds")
    expect(page.locator("#list")).to_contain_text("ten seconds")  # and the draft survives that
    press(page, "Save")
    expect(panel.locator(".revision")).to_contain_text("Stripe sends webhooks twice")
    press(page, "Pin")
    expect(panel.locator("h2")).to_contain_text("pinned")
    press(page, "Archive")
    press(page, "Restore")
    press(page, "Share")
    press(page, "With the team")
    expect(panel).to_contain_text("project: in the repository")
    edited = engine.get(webhook.id)
    assert (edited.trust, edited.pinned, edited.state) == ("user", True, "active")
    assert files_holding("zanzibar", repo / ".rainman")

    press(page, "Forget")
    expect(page.locator("dialog")).to_be_visible()
    page.keyboard.press("Enter")  # on Cancel
    expect(page.locator("dialog")).to_be_hidden()
    assert engine.find(webhook.id)
    press(page, "Forget")
    press(page, "Forget for good")
    expect(page.locator("#toast")).to_contain_text("Forgotten")
    expect(panel).to_be_hidden()
    expect(page.locator("body")).not_to_contain_text("zanzibar")
    assert not files_holding("zanzibar") + files_holding("zanzibar", repo / ".rainman")


def test_an_empty_page_fills_live_and_shows_markup_as_text(engine, repo, visit):
    configure(engine)
    page = visit()
    expect(page.locator("#empty")).to_contain_text("rainman ingest")
    expect(page.locator("#empty")).to_be_visible()

    set_paused(engine.env, True, everywhere=True)
    expect(page.locator("#banner")).to_have_text("Rainman is paused.")
    set_paused(engine.env, False, everywhere=True)
    expect(page.locator("#banner")).to_be_hidden()

    hostile = rule(engine, MARKUP, tags=["<i>tag</i>"], file_refs=["<u>file.py"])
    expect(page.locator("#list .text")).to_have_text(MARKUP)
    graph = page.locator("#graph")
    expect(graph).to_have_attribute("aria-label", re.compile("1 memory"))
    graph.click()  # a lone memory is in the middle
    expect(page.locator("#content")).to_have_text(MARKUP)
    middle = graph.bounding_box()
    x, y = middle["x"] + middle["width"] / 2, middle["y"] + middle["height"] / 2
    for start, end in [((x, y), (x + 50, y)), ((x, y + 200), (x, y + 300))]:  # drag it, then pan
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end)
        page.mouse.up()
    page.mouse.move(x, y)
    expect(graph).to_have_css("cursor", "grab")
    press(page, "Fit")
    graph.hover()
    expect(graph).to_have_css("cursor", "pointer")
    page.fill("#search", "bold")
    expect(page.locator("#list mark")).to_have_text("bold")

    given = fire(engine, "SessionStart", source="compact").context
    page.get_by_role("button", name="Activity").click()
    expect(page.locator(".event h3")).to_have_text("Pushed after a compaction")
    assert hostile.id in given
    assert page.locator(".brief").text_content() == given
    expect(page.locator(".totals")).to_contain_text(f"{len(given)}characters given")

    inferred = rule(engine, "Never deploy on <u>Fridays</u>", form="rule", provisional=True)
    page.get_by_role("button", name="Review 1").click()
    expect(page.locator(".question .text")).to_have_text(inferred.content)
    assert page.locator("main").locator("img, script, u, b:text('bold')").count() == 0
    assert page.title() == "shop · Rainman"
    press(page, "Yes")
    expect(page.locator("#queue")).to_contain_text("Nothing waits")
    assert not (review.pending(engine) or engine.get(inferred.id).provisional)


def test_a_guard_is_turned_on_seen_at_work_and_turned_off(engine, visit):
    rule(engine, "Never use `git commit --no-verify`.")
    page = visit()
    panel = page.locator("#panel")
    page.locator("#list .row").click()
    expect(panel.get_by_label("Check")).to_have_value("git commit --no-verify")
    panel.get_by_label("Check").fill("a && b")
    press(page, "Turn on")
    expect(page.locator("#toast")).to_contain_text("one command or path")
    panel.get_by_label("Check").fill("git commit containing '<b>'")
    press(page, "Turn on")
    expect(panel).to_contain_text("stopped if it matches git commit containing '<b>'")
    call = {"tool_name": "Bash", "tool_input": {"command": "git commit -m '<b>'"}}
    assert "deny" in fire(engine, "PreToolUse", **call).printed
    press(page, "Turn off")
    expect(panel).to_contain_text("Proposed, and off.")
    assert fire(engine, "PreToolUse", **call).printed == ""
    page.get_by_text("Activity", exact=True).click()
    expect(page.locator("#session")).to_contain_text("A guard stopped a call")


def test_forgetting_names_the_memories_that_quote_it_and_spares_the_unticked(engine, visit):
    text = "The merger closes in Zanzibar"
    engine.put(Memory(f"{id}: {text}?", id=id, kind="episode") for id in ("one", "two"))
    doomed = engine.add(Memory(text)).memory
    page = visit()
    page.get_by_text(text, exact=True).first.click()
    press(page, "Forget")
    page.locator("dialog").get_by_label("one:").uncheck()
    press(page, "Forget for good")
    expect(page.locator("#toast")).to_contain_text("erased from two")
    assert engine.find(doomed.id) is None
    assert [engine.get(id).content for id in ("one", "two")] == [
        f"one: {text}?",
        "two: [forgotten]?",
    ]
