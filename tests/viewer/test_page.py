"""The page in a real Chromium, against a real `rainman graph`. The tests are the other process."""

import re
import time

import pytest
from playwright.sync_api import expect

from rainman_core.lifecycle import editing, guards, review
from rainman_core.lifecycle.account import account_of
from rainman_core.lifecycle.account_text import week_lines
from rainman_core.memory import Memory
from rainman_core.project.pause import set_paused
from support.hooks import fire
from support.memories import note, recalled, rule, served
from support.projects import files_holding

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script><b>bold</b>'


@pytest.fixture
def engine(served_engine):
    return served_engine


@pytest.fixture
def repo(site):
    return site.repo


def open_row(page, text):
    page.locator("#list .row", has_text=text).click()
    expect(page.locator("#content")).to_contain_text(text)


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
    page.reload()  # the tab keeps the token
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")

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
    expect(page.locator(".totals")).to_contain_text(f"after a compaction{len(given)}")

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
    page.locator("#list").get_by_text(text, exact=True).click()
    press(page, "Forget")
    page.locator("dialog").get_by_label("one:").uncheck()
    press(page, "Forget for good")
    expect(page.locator("#toast")).to_contain_text("erased from two")
    assert engine.find(doomed.id) is None
    assert [engine.get(id).content for id in ("one", "two")] == [
        f"one: {text}?",
        "two: [forgotten]?",
    ]


def test_it_opens_on_the_account_where_rules_and_guards_are_managed(engine, visit):
    hooks = rule(engine, "Never use `git commit --no-verify`.")
    rule(engine, "Never ship on Sundays", form="rule", provisional=True)
    fire(engine, "SessionStart")
    page = visit(view="")
    rules = page.get_by_label("Rules in force")
    expect(rules.locator(".text")).to_have_text(hooks.content)
    expect(page.get_by_label("Awaiting review")).to_contain_text("Sundays")
    expect(page.get_by_label("Last 7 days").locator("p")).to_have_text(
        week_lines(account_of(engine).week)
    )
    press(page, "Turn guard on")
    expect(page.locator("dialog")).to_contain_text(hooks.content)
    press(page, "Turn on")
    expect(rules).to_contain_text("Turn guard off")
    assert guards.active(engine)
    press(page, "Turn guard off")
    expect(rules).to_contain_text("guard proposed")
    press(page, "End rule")
    expect(rules).to_contain_text("None yet")
    assert served(engine) == []
    press(page, "Undo")
    expect(rules.locator(".text")).to_have_text(hooks.content)


def test_activity_shows_the_words_as_pushed_and_why(engine, repo, visit):
    (repo / "ledger.py").write_text("TOTAL = 0\n")
    error = "KeyError: 'the currency column is missing'"
    british = rule(engine, "Write in British English")
    note(engine, "Auditors read this file by hand", category="decision", file_refs=["ledger.py"])
    note(engine, f"If you see {error}, run the migrations", category="solution")
    note(engine, "Kafka rebalances stall the invoice_consumer for a minute")
    fire(engine, "SessionStart")
    fire(engine, "PostToolUse", tool_name="Read", tool_input={"file_path": str(repo / "ledger.py")})
    call = {"tool_name": "Bash", "tool_input": {"command": "npm run report"}}
    fire(engine, "PostToolUseFailure", error=f"Exit code 1\n{error}", **call)
    fire(engine, "UserPromptSubmit", prompt="why do Kafka rebalances stall the invoice_consumer?")
    editing.edit(engine, british.id, "Write in French", by="user", replace=True)
    page = visit("Activity")
    start = page.locator(".event").first
    expect(start.locator(".row")).to_have_text(re.compile("British English.*edited since"))
    expect(page.locator("#session")).not_to_contain_text("French")
    causes = ["ledger.py", "npm run report", "Kafka, rebalances, stall, invoice_consumer"]
    expect(page.locator(".cause")).to_contain_text(causes)
    start.get_by_text("Exactly as the agent got it").click()
    press(page, british.id)
    expect(page.locator("#content")).to_have_text("Write in French")


def test_the_buttons_of_a_panel_that_is_being_replaced_are_dead(engine, visit):
    first, second = note(engine, "Quokkas keep the ledger"), note(engine, "Wombats dig tunnels")
    page = visit()
    open_row(page, first.content)
    place = page.get_by_role("button", name="Forget", exact=True).bounding_box()
    held = []
    page.route("**/api/memory", lambda route: held.append(route))
    page.locator("#list .row", has_text=second.content).click()
    page.mouse.click(place["x"] + 5, place["y"] + 5)
    for key in "efa":
        page.keyboard.press(key)
    expect(page.locator("#content")).to_have_text(first.content)
    page.unroute("**/api/memory")  # which lets the held request go on
    expect(page.locator("#content")).to_have_text(second.content)
    expect(page.locator("dialog")).to_be_hidden()
    assert held and engine.get(first.id).state == "active"

    press(page, "Forget")
    expect(page.locator("dialog blockquote")).to_have_text(second.content)
    editing.edit(engine, second.id, "Wombats hold the keys", by="user", replace=True)
    press(page, "Forget for good")
    expect(page.locator("#toast")).to_contain_text("Nothing was erased")
    assert engine.find(second.id)


def test_a_double_click_answers_once_and_an_answer_can_be_undone(engine, visit):
    npm = rule(engine, "Always use npm for installs", timestamp=time.time() - 60)
    pnpm, _ = (
        rule(engine, text, form="rule", provisional=True, importance=importance)
        for text, importance in (("Always use pnpm for installs", 0.6), ("Squash merges", 0.3))
    )
    page = visit("Review")
    yes = page.get_by_role("button", name="Yes")
    expect(yes).to_have_count(2)
    place = yes.first.bounding_box()
    yes.first.dblclick()
    expect(page.locator(".answer")).to_have_text("Approved")
    page.mouse.click(place["x"] + 2, place["y"] + 5)  # a slow second click
    expect(page.locator("#waiting")).to_have_text("1")
    assert served(engine) == [pnpm.content]
    press(page, "Undo")
    expect(yes).to_have_count(2)
    assert served(engine) == [npm.content] and len(review.pending(engine)) == 2
    page.get_by_role("button", name="No", exact=True).first.click()
    press(page, "Undo")
    expect(yes).to_have_count(2)
    assert (engine.get(pnpm.id).state, engine.get(pnpm.id).keys) == ("active", pnpm.keys)


def test_a_draft_outlasts_a_click_outside_the_editor(engine, visit):
    edited, other = note(engine, "Backups run at noon"), note(engine, "Logs are kept a month")
    page = visit()
    open_row(page, edited.content)
    press(page, "Edit")
    text = page.get_by_label("Text")
    text.fill("Backups run at midnight")
    page.locator("#graph").click(position={"x": 5, "y": 5})
    expect(text).to_have_value("Backups run at midnight")
    open_row(page, other.content)
    press(page, "Back to it")
    press(page, "Save")
    expect(page.locator("#content")).to_have_text("Backups run at midnight")


def test_sharing_says_what_follows_and_can_be_taken_back(engine, repo, visit):
    memory = note(engine, "Invoices are numbered without gaps")
    page = visit()
    open_row(page, memory.content)
    press(page, "Share")
    expect(page.locator("dialog")).to_contain_text("saves into the repository too")
    press(page, "With the team")
    expect(page.locator("#toast")).to_contain_text("`rainman add` saves there too")
    press(page, "Make local")
    press(page, "Keep it to this project and me")
    expect(page.locator("#panel")).to_contain_text("local: you")
    assert (engine.get(memory.id).trust, (repo / ".rainman").exists()) == ("user", False)


def test_a_conversation_is_one_row_and_an_edit_drops_the_old_title(engine, visit):
    def passage(id, asked, *keys):
        text = f"Asked: {asked}\n\nPassage {id}"
        return Memory(text, id=id, kind="episode", form="exchange", title=asked, keys=keys)

    engine.put(passage(f"fee{n}", f"Fees are off, part {n}", "subject:fees") for n in range(60))
    planned = "Implement the approved plan: Plan: Speed up the build"
    engine.put(passage(f"old{n}", planned, "session:old") for n in range(2))
    engine.put([passage("lone", "Rename the cart", "session:other")])
    engine.put([Memory("The user said: ship it", kind="episode", form="prompt")])
    page = visit()
    rows = page.locator("#list .row")
    expect(rows).to_have_count(4)
    expect(rows.get_by_text("ship it", exact=True)).to_be_visible()
    expect(page.locator("#count")).to_have_text("64 memories")
    expect(rows.filter(has_text="Fees are off")).to_contain_text("60 passages")
    page.get_by_text("Speed up the build → Passage old0", exact=True).click()
    expect(page.locator("#panel .row .text")).to_have_text(["Passage old0", "Passage old1"])
    page.locator("#panel .top").get_by_role("button", name="Archive all 2").click()
    expect(rows).to_have_count(3)

    open_row(page, "Rename the cart")
    press(page, "Edit")
    page.get_by_label("Text").fill("The basket keeps its name")
    press(page, "Save")
    expect(page.locator("#content")).to_have_text("The basket keeps its name")
    expect(page.locator("#panel .title")).to_have_count(0)
    assert "lone" not in recalled(engine, "rename cart")


def test_twenty_memories_go_at_once_by_ticks_keys_or_a_filter(engine, visit):
    kept = note(engine, "Prices include tax", category="decision")
    engine.put(Memory(f"Junk {n}", id=f"junk{n:02}", timestamp=2_000 - n) for n in range(80))
    page = visit()
    rows, count = page.locator("#list .row"), page.locator("#count")
    page.get_by_label("Select junk00").click()
    page.get_by_label("Select junk19").click(modifiers=["Shift"])
    page.keyboard.press("f")
    expect(page.locator("dialog blockquote div")).to_have_text([f"Junk {n}" for n in range(20)])
    press(page, "Forget for good")
    expect(count).to_have_text("61 memories")

    rows.nth(1).focus()
    page.keyboard.press("a")
    expect(rows.filter(has_text="Junk 21")).to_be_focused()
    page.keyboard.press("u")
    expect(rows.nth(0)).to_contain_text("Junk 20")
    page.keyboard.press("x")
    expect(page.locator("#ticked")).to_contain_text("1 selected")

    press(page, "note")
    expect(count).to_have_text("60 memories")  # of which 50 are listed
    page.get_by_label("Select all results").click()
    expect(page.locator("#ticked")).to_contain_text("60 selected")
    press(page, "Archive all")
    expect(rows).to_have_count(0)
    assert [memory.id for memory in engine.select()] == [kept.id]


def test_at_800_pixels_the_graph_its_legend_and_the_buttons_are_in_view(engine, visit):
    note(engine, "A long one.\n" + "It goes on.\n" * 200)
    page = visit(width=800)
    open_row(page, "A long one.")
    forget = page.get_by_role("button", name="Forget", exact=True)
    expect(forget).to_be_in_viewport(ratio=1)
    page.locator("#panel").get_by_text("Origin").scroll_into_view_if_needed()
    expect(forget).to_be_in_viewport(ratio=1)
    graph, panel = (page.locator(name).bounding_box() for name in ("#graph", "#panel"))
    assert graph["y"] + graph["height"] <= panel["y"] and min(graph["width"], graph["height"]) > 300
    for words in ("Larger: more important", "Paler: unused", "Ring: pinned", "Outline"):
        expect(page.get_by_text(words)).to_be_in_viewport()


def test_ids_and_neighbours_lead_to_memories_and_back_and_reload_keep_the_view(engine, visit):
    shelved = editing.archive(engine, note(engine, "Queues were in Redis").id, by="user")
    text = f"Jobs moved, see {shelved.id} and commit 0123456789ab"
    note(engine, text, file_refs=["jobs.py"], tags=["ops"])
    engine.put([Memory("Workers restart", file_refs=["jobs.py"]), Memory("Pagers", tags=["ops"])])
    page = visit()
    content = page.locator("#content")
    open_row(page, "Jobs moved")
    near = page.locator("#panel section", has_text="Same file or tag").locator(".row")
    expect(near).to_have_text([re.compile("Workers.*file jobs.py"), re.compile("Pagers.*tag ops")])
    expect(content.get_by_role("button")).to_have_text([shelved.id])
    press(page, shelved.id)
    expect(content).to_have_text(shelved.content)
    page.go_back()
    expect(content).to_have_text(text)

    page.fill("#search", shelved.id[:6].upper())
    expect(page.locator("#list .text").first).to_have_text(shelved.content)
    press(page, "note")
    page.reload()
    expect(content).to_have_text(text)
    expect(page.locator("#search")).to_have_value(shelved.id[:6].upper())
    expect(page.locator(".chip[aria-pressed=true]")).to_have_text("note")
    page.get_by_role("button", name="Activity").click()
    page.go_back()
    expect(page.locator("#list .text").first).to_have_text(shelved.content)


def test_changing_a_rules_category_asks_and_an_archive_is_not_called_empty(engine, visit):
    tabs = rule(engine, "Indent with tabs")
    page = visit()
    open_row(page, tabs.content)
    press(page, "Edit")
    page.get_by_label("Category").select_option("note")
    press(page, "Save")
    expect(page.locator("dialog")).to_contain_text("End this rule?")
    assert served(engine) == [tabs.content]
    press(page, "End the rule")
    expect(page.locator("#toast")).to_contain_text("no longer a rule")

    press(page, "Archive")
    expect(page.locator("#empty h2")).to_have_text("Every memory here is archived")
    press(page, "Show the archived ones")
    expect(page.locator("#list .text")).to_have_text(tabs.content)
