import pytest

from rainman_core.language.compare.relation import (
    CONFLICTS,
    CORRECTS,
    MAY_CORRECT,
    REPEATS,
    relation,
    relations,
)

PORT = "The staging database listens on port 5432"
CACHE = "We use Redis for the session cache"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (PORT, "The staging database now listens on port 5433"),
        (PORT, "Heads up: the staging database now listens on port 5433, because of a clash"),
        (PORT, "Actually, the staging database listens on port 5433."),
        (PORT, "The staging database listens on port 5433, not 5432"),
        (PORT, "Correction: the staging database port is 5433"),
        (PORT, "The staging database moved from port 5432 to 5433"),
        (PORT, "The staging database no longer listens on port 5432; it is on 5433"),
        (CACHE, "We no longer use Redis for the session cache"),
        (CACHE, "We use Memcached instead of Redis for the session cache"),
        (CACHE, "We switched the session cache from Redis to Memcached"),
        (CACHE, "We now use Memcached for the session cache, because it is cheaper"),
        (CACHE, "We replaced Redis with Memcached for the session cache"),
        (CACHE, "We don’t use Redis for the session cache anymore"),
        ("Use npm to install packages", "Use pnpm instead of npm to install packages"),
        ("The default branch is master", "The default branch is now main"),
        ("The API is deployed on Heroku", "The API is no longer deployed on Heroku, we use Fly"),
        ("Enable the query cache in tests", "From now on, disable the query cache in tests"),
        ("The upload limit is now 20 MB, not 10 MB", "The upload limit is now 50 MB"),
    ],
)
def test_a_plain_correction_is_recognised(old, new):
    assert relation(new, old) == CORRECTS


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (PORT, "The staging database listens on port 5433"),
        (PORT, "Maybe the staging database now listens on port 5433"),
        (PORT, "Does the staging database now listen on port 5433?"),
        (PORT, "The staging database now also listens on port 5433"),
        (CACHE, "We no longer use Redis"),
        (CACHE, "The worker no longer uses Redis for the session cache"),
        (CACHE, "We no longer use Redis for the session cache in tests"),
        ("Always squash commits before merging", "Never squash commits before merging"),
        ("Enable the query cache in tests", "Disable the query cache in tests"),
        (
            "Every PayQueue worker keeps one open connection to the ledger database",
            "Oh, every JobRunner worker keeps one open connection to the ledger database",
        ),
        (
            "Nightly invoice exports to the finance bucket are retried 3 times, an hour apart",
            "nightly invoice exports, finance bucket: 5",
        ),
        ("The client supports Python 3.11", "The client now supports Python 3.12"),
        ("The request timeout is 30s", "The request timeout is now 60s for uploads"),
    ],
)
def test_a_weaker_one_is_only_a_possibility(old, new):
    assert relation(new, old) in (MAY_CORRECT, CONFLICTS)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (PORT, "The production database now listens on port 5433"),
        (PORT, "We no longer use Jenkins"),
        (CACHE, "We use Redis for the job queue"),
        (CACHE, "Redis now needs a password"),
        ("Invoices are sent on Monday", "Tests no longer run on Monday"),
        ("Worker 1 listens on port 80", "Worker 2 now listens on port 81"),
        ("Never push to main", "Never push secrets"),
        (PORT + ". It is slow." * 80, "The staging database now listens on port 5433"),
        ("Сервер слушает порт 80", "Кэш больше не нужен"),
        ("...", "no longer"),
    ],
)
def test_another_subject_is_left_alone(old, new):
    assert relation(new, old) == ""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (CACHE, "We no longer use Redis for the job queue"),
        ("Use npm for the frontend", "Actually, use npm for the backend"),
        ("Tests are skipped on Windows", "Tests are now skipped on macOS"),
        ("The importer reads CSV and checks every row", "The importer no longer reads CSV"),
        ("Never use Redis for the session cache", "We no longer use Redis for the session cache"),
    ],
)
def test_a_sibling_or_a_part_is_never_plainly_corrected(old, new):
    assert relation(new, old) != CORRECTS


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The timeout is 30 seconds", "On staging, the timeout is now 60 seconds"),
        ("The timeout is 30 seconds", "Staging: the timeout is now 60 seconds"),
        ("The timeout is 30 seconds", "The timeout is now 60 seconds (staging)"),
        ("The database port is 5432", "The database port is now 5433, but only in CI"),
        ("Use npm to install packages", "For the app, use yarn instead of npm to install packages"),
        ("Never commit to main", "It is wrong to commit to main"),
        ("Never commit to main", "Actually I had to commit to main yesterday"),
        ("Don't use lodash", "lodash was replaced by ramda"),
        ("Always validate input", "Not validating input is wrong"),
        ("Never log tokens", "We actually log tokens, which is a bug"),
        ("Use ruff for linting", "Should we use flake8 instead of ruff for linting"),
        ("The pool size is 10", "Previously, the pool size was 5"),
        ("We use Jest", "Jest is not deprecated"),
        ("We use Postgres", "We have not migrated from Postgres to Mongo"),
        ("Renamed the users table", "Renamed the orders table"),
        ("Fixed bug 123 in the parser", "Now fixed bug 456 in the parser"),
        ("The login test is flaky", "The login test is now slow"),
        ("Delete the deprecated helpers", "Delete more unused, deprecated helpers in Billing"),
        ("Drop an unused index", "Drop unused obsolete index"),
        ("Bump the linter from 2.1 to 2.2", "Scratch that. Bump the linter from 1.4 to 1.5"),
        ("The default branch is master", "The default branch is now main, not develop"),
        (
            "Raise timeout on CartTest",
            "Raise timeout on MailTest\nI overlooked it when I raised the others last week",
        ),
    ],
)
def test_an_exception_an_agreement_or_another_event_hides_nothing(old, new):
    assert relation(new, old) != CORRECTS


def test_the_same_in_other_words_repeats():
    assert relation("For the session cache we always use Redis", CACHE) == REPEATS


def test_a_short_remark_with_the_topic_and_another_value_only_proposes():
    old = "The export worker gives up on a large invoice batch after 30 seconds and logs nothing"
    assert relation("export worker: 30 turned into 45", old) == MAY_CORRECT
    assert relation("The export button is 45 pixels wide", old) == ""


WORKER = "The export worker gives up on a large invoice batch after 30 seconds and logs nothing"
BILLING = "The billing service stores invoices in PostgreSQL"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (WORKER, "make the invoice batch thing 45 seconds"),
        (WORKER, "I misremembered the export worker; the real one is 45"),
        (BILLING, "billing invoices: it's DynamoDB these days"),
        (BILLING, "PostgreSQL -> DynamoDB for invoices"),
        (BILLING, "Talked to Sam, who says: the billing service stores invoices in DynamoDB"),
    ],
)
def test_another_value_for_the_same_subject_is_noticed_in_any_words(old, new):
    assert relation(new, old) == MAY_CORRECT


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (WORKER, "The export worker has 4 threads"),
        (WORKER, "The export worker listens on port 8080"),
        (WORKER, "Export worker: see ticket 4411"),
        (WORKER, "Run 2 export workers in production"),
        (WORKER, "The import worker gives up after 10 seconds"),
        (BILLING, "The billing service is written in TypeScript"),
        (BILLING, "The billing service uses FastAPI"),
        ("The login page loads auth.js first", "The login page loads theme.css too"),
    ],
)
def test_another_fact_about_the_same_subject_casts_no_doubt(old, new):
    assert relation(new, old) == ""


def test_a_correction_bears_only_on_the_text_that_it_is_closest_to():
    sibling = "The export worker retries an invoice 3 times"
    remark = "export worker, invoice batch: 45"
    assert relation(remark, sibling) == MAY_CORRECT
    assert relations(remark, [sibling, WORKER]) == {1: MAY_CORRECT}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Always use pnpm here.", "Use pnpm, not npm.", "repeats"),
        ("Don't add emojis to commits.", "I told you not to add emojis to commits", "repeats"),
        ("Always use pnpm here.", "From now on use yarn instead of pnpm.", "contradicts"),
        ("Always use npm.", "Actually, always use bun.", "contradicts"),
        ("Always squash commits.", "Never squash commits.", "contradicts"),
        ("We use moment, not dayjs.", "We use dayjs, not moment.", "contradicts"),
        (
            "Remember that staging is on port 8080",
            "Remember that staging is on port 9090",
            "contradicts",
        ),
        ("Always use black for formatting.", "From now on use ruff for formatting.", "contradicts"),
        ("Always use pnpm here.", "Always use yarn here.", "contradicts"),
        ("Indent with tabs.", "Indent with spaces.", "contradicts"),
        (
            "Format this repo with black.",
            "From now on format it with ruff, not black.",
            "contradicts",
        ),
        ("Always use tabs.", "Always use spaces in YAML files.", ""),
        ("Always run the tests.", "Never run the tests against production.", ""),
        ("Never edit vendor/.", "Never edit dist/.", ""),
        ("Always use pnpm.", "Never use npm.", ""),
        ("Always run mypy before committing.", "Always run ruff before committing.", ""),
        ("Always run mypy before committing.", "From now on run ruff before committing.", ""),
        ("Always use pytest for unit tests.", "Always use playwright for browser tests.", ""),
    ],
)
def test_a_repetition_a_correction_and_another_rule_are_told_apart(old, new, expected):
    found = relation(new, old)
    assert (found == REPEATS) is (expected == "repeats")
    assert (found in (CORRECTS, CONFLICTS)) is (expected == "contradicts")
