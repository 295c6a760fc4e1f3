from rainman_core.language.quotes import rule_quotes


def test_todays_task_is_left_out_of_the_rule():
    (quote,) = rule_quotes("Fix the login bug, and never log the session token.")
    assert quote.text == "never log the session token."


def test_each_item_of_an_announced_list_is_a_rule():
    prompt = (
        "Remember these rules:\n- no default exports\n- tests sit beside the code\n\nNow fix CI."
    )
    texts = [quote.text for quote in rule_quotes(prompt)]
    assert texts == ["no default exports", "tests sit beside the code"]


def test_an_exception_or_the_alternative_stays_with_its_rule():
    for prompt in (
        "Never edit vendor/. The only exception is vendor/patches.",
        "Don't ever run migrations by hand. Use `make migrate` instead.",
    ):
        assert [quote.text for quote in rule_quotes(f"{prompt} Now fix CI.")] == [prompt]


def test_a_request_to_record_a_rule_is_left_out_of_it():
    (quote,) = rule_quotes("add to `AGENTS.md`: migrations are append-only")
    assert quote.text == "migrations are append-only"
