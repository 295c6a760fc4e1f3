import pytest

from support.troubles import GREEN, red


def release(sessions, version, published=True):
    session = sessions.start("Cut a release").bash("git status").edit("pyproject.toml")
    session.bash(f"uv build && git tag v{version}").bash("git push --tags")
    return session.bash("uv publish", "" if published else "error: 403", int(not published))


def test_a_procedure_is_a_draft_until_it_works_again(sessions):
    first = release(sessions, "1.0").reply("Released.")
    sessions.learn(first)
    sessions.learn(first, from_start=True)
    [draft] = sessions.stored("runbook")
    assert draft.provisional
    assert draft.content.splitlines()[1:] == [
        "1. edit pyproject.toml",
        "2. `uv build`",
        "3. `git tag v1.0`",
        "4. `git push --tags`",
        "5. `uv publish`",
    ]
    sessions.learn(release(sessions, "1.1").reply("Released."))
    assert [(m.id, m.provisional) for m in sessions.stored("runbook")] == [(draft.id, False)]


def test_setting_up_is_kept_without_the_steps_that_failed(sessions):
    session = sessions.start("Get the tests running").bash("pytest", red(), 1).bash("uv sync")
    session.bash("docker-compose up -d", "bash: docker-compose: command not found", 127)
    session.bash("docker compose up -d db").bash("uv run alembic upgrade head")
    sessions.learn(session.bash("uv run pytest", GREEN).reply("They pass."))
    [runbook] = sessions.stored("runbook")
    assert runbook.content.splitlines() == [
        "Setting up to run the tests worked with these steps:",
        "1. `uv sync`",
        "2. `docker compose up -d db`",
        "3. `uv run alembic upgrade head`",
        "4. `uv run pytest`",
    ]


@pytest.mark.parametrize(
    "work",
    [
        lambda sessions: release(sessions, "1.0", published=False),
        lambda sessions: sessions.start().bash("npm i zod").bash("npm i ky").edit("a.ts")
        .bash("npm run lint && npm run build && npm test", GREEN),
        lambda sessions: sessions.start().bash("cargo build --release && cargo test", GREEN)
        .bash("git checkout -b release && git commit -m 'deploy release' && git push"),
        lambda sessions: sessions.start().bash("git tag -l; gh release view; git fetch; make"),
    ],
)  # fmt: skip
def test_ordinary_or_failed_work_makes_no_runbook(sessions, work):
    sessions.learn(work(sessions).reply("Done."))
    assert sessions.stored("runbook") == []
