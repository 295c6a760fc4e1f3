from rainman_core.memory import Memory
from rainman_core.model.filters import ACTIVE

DECISION = "We chose Postgres over MongoDB because orders need transactions"


def pushed(engine, prompt):
    return [hit.memory.id for hit in engine.sure_hits(prompt, ACTIVE)]


def test_a_much_used_memory_is_not_pushed_at_small_talk(engine, store):
    store(dns=Memory("Fix the DNS before you commit, yes, and continue", uses=[engine.now()]))
    for prompt in ("fix the CSS grid", "yes", "continue", "commit", "", "?"):
        assert pushed(engine, prompt) == []


def test_a_prompt_that_touches_a_decision_gets_it_and_that_is_no_use(engine, store):
    store(decision=DECISION, other="The logo is an SVG")
    assert pushed(engine, "Should we switch to MongoDB?") == ["decision"]
    assert engine.get("decision").uses == []


def test_one_sentence_of_a_long_prompt_is_enough(engine, store):
    store(decision=DECISION)
    before = "Centre the logo, darken the footer, translate the banner and shrink the favicon. "
    assert pushed(engine, f"{before}Then move the orders to MongoDB. {before}") == ["decision"]
    assert pushed(engine, f"{before}Then put the links in order. {before}") == []


def test_a_described_problem_gets_the_outline_that_solves_it(engine, store):
    text = "File net/backoff.py: Retries requests that a rate limit rejects with 429"
    store(backoff=Memory(text, form="outline"), cart=Memory("File cart.py: totals", form="outline"))
    prompt = "The nightly sync dies because requests get a 429 at the rate limit. Make it retry."
    assert pushed(engine, prompt) == ["backoff"]


def test_a_script_without_spaces_is_pushed_too(engine, store):
    store(cache="连接数据库时缓存会失效")
    assert pushed(engine, "为什么数据库缓存失效了") == ["cache"]
