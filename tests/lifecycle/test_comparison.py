import pytest

from rainman_core.lifecycle.comparison import CORRECTS, MAY_CORRECT, REPEATS, compare

PORT = "The staging database listens on port 5432"
CACHE = "We use Redis for the session cache"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (PORT, "The staging database now listens on port 5433"),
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
    assert compare(new, old) == CORRECTS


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
    assert compare(new, old) == MAY_CORRECT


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
    assert compare(new, old) == ""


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
    assert compare(new, old) != CORRECTS


def test_the_same_in_other_words_repeats():
    assert compare("For the session cache we always use Redis", CACHE) == REPEATS
