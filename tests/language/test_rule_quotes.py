import pytest

from rainman_core.language.quotes import rule_quotes


@pytest.mark.parametrize(
    "prompt",
    [
        "Never edit vendor/. The only exception is vendor/patches.",
        "Don't ever run migrations by hand. Use `make migrate` instead.",
        "Always run the type checker before you commit, unless only docs changed.",
        "No, we use pnpm here, not npm.",
        "Remember: the API tests need a running Redis.",
        "Remember the staging database is shared with QA.",
        "In future, ask me before adding a dependency.",
        "Commit messages should always be in English.",
        "We never mock the database.",
        "In this project we use tabs.",
        "Use uv for everything in this repo.",
        "NEVER commit directly to main!",
        "Stop adding co-author lines to commits, ever again.",
        "I want you to always write the test first.",
        "Make sure you always update the changelog.",
        "All timestamps must always be UTC.",
        "Please remember to run `make fmt` before every commit.",
        "Every time you change the schema, regenerate the client.",
        "Always address review comments in a new commit.",
        "Never embed credentials in a URL.",
        "Never bring in lodash.",
        "Always show the diff before you commit.",
        "Going forward, sign every commit.",
        "When you touch the schema, always regenerate the client.",
        "The linter is strict here, so always run it first.",
        "For database changes, never skip the down migration.",
        "Don't add comments unless I ask",
        "Please do not push unless explicitly told to.",
        "No new dependencies without asking me first.",
        "Only commit when I ask you to.",
        "User input must always be escaped.",
        "Remember that guests must never see prices.",
    ],
)
def test_a_stated_rule_is_quoted_whole(prompt):
    assert [(quote.text, quote.strength) for quote in rule_quotes(prompt)] == [(prompt, "stated")]


@pytest.mark.parametrize(
    "prompt",
    [
        "Write a function that parses dates. Always return UTC.",
        "The button should stay put and never overlap the footer.",
        "One idea would be to cache it and always use the cached copy.",
        "I always forget how this works.",
        "We always get a timeout on the first call.",
        "We never finished the importer.",
        "Remember when we changed the cache? Undo that.",
        "Remember that bug from yesterday? It is back.",
        "Remember to commit when you are done.",
        "For this task:\n- never touch the tests\n- always ask first",
        "The README says: always use tabs. Is that right?",
        "Summarise this text:\n\nAlways use tabs. Never use spaces.",
        "Contents of CLAUDE.md:\n\nAlways use tabs.",
        "# Project guide\n\n- Always use tabs.",
        "My colleague said never use mocks, what do you think?",
        "Use the second approach instead.",
        "don't commit yet",
        "Don't commit.",
        "From now on the page shows a spinner, which is wrong",
        "Always the same error.",
        "The lock file is left behind and never cleaned up.",
        "When the cache is cold, we always fail the first request.",
        "In the nightly job, we use a smaller dataset.",
        "Going forward with the second design.",
        "Remember I need the report by Thursday.",
        "Keep in mind that I'm away until 4.",
        "From now on the endpoint should return a page of results.",
        "Never merge this branch, it is only a spike.",
        "Always rebuild first, then start it and tell me what happens.",
        "Always show the banner while an upload is running.",
        "Users must never see other users' orders",
        "Customers without an account must always get a receipt.",
        "All admins have to confirm their email.",
        "A refund must never be charged twice.",
        "Drafts must never be visible in search.",
        "Don't change anything unless I say so.",
        "Don't touch the parser unless I ask.",
    ],
)
def test_other_prompts_hold_no_rule(prompt):
    assert [quote for quote in rule_quotes(prompt) if quote.strength != "possible"] == []


def test_todays_task_is_left_out_of_the_rule():
    (quote,) = rule_quotes("Fix the login bug, and never log the session token.")
    assert quote.text == "never log the session token."


def test_each_item_of_an_announced_list_is_a_rule():
    prompt = (
        "Remember these rules:\n- no default exports\n- tests sit beside the code\n\nNow fix CI."
    )
    texts = [quote.text for quote in rule_quotes(prompt)]
    assert texts == ["no default exports", "tests sit beside the code"]
