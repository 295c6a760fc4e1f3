from contextlib import closing

from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.lifecycle import editing, review
from rainman_core.lifecycle.sleep import GRACE_DAYS, consolidate, sleep_if_due
from rainman_core.memory import Memory
from rainman_core.model.filters import EVERYTHING, Filter
from support.hooks import configure, fire
from support.memories import note, recalled, rule
from support.projects import files_holding, git, make_repository

CAUSE = "The exporter times out because the invoices table lacks an index on created_at."


def states(engine):
    return {memory.id: memory.state for memory in engine.select(EVERYTHING)}


def episode(engine, number, reply=CAUSE):
    text = f"Asked: delete the old reports, take {number}\n\n{reply} I checked shard s{number}."
    memory = Memory(text, id=f"episode{number}", kind="episode", keys=[f"session:{number}"])
    engine.now.advance(days=1)
    return engine.learn([memory])[0].memory


def test_what_fades_depends_on_its_sort_and_the_protected_never_do(engine, clock, repo):
    kept = [
        rule(engine, "Never force-push"),
        note(engine, "The VPN drops hourly", pinned=True),
        note(engine, "Money is in cents", layer="project"),
        note(engine, "I like short answers", layer="global"),
    ]
    inferred = rule(engine, "Keep functions short", provisional=True)
    plain = note(engine, "The printer is upstairs", "agent")
    decision = note(engine, "Chose Postgres for its locks", "agent", category="decision")
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Share")
    for days, fades in ((50, []), (20, [inferred]), (60, [plain]), (300, [decision]), (3000, [])):
        clock.advance(days=days)
        assert consolidate(engine).faded == [memory.id for memory in fades]
    assert {memory.id for memory in engine.select()} == {memory.id for memory in kept}
    assert recalled(engine, "printer", 5, Filter(states=())) == [plain.id]
    editing.restore(engine, plain.id, by="agent")
    consolidate(engine)
    assert recalled(engine, "printer") == [plain.id] and not git(repo, "status", "--porcelain")


def test_a_dry_run_and_no_forget_archive_nothing(engine, clock):
    memory = note(engine, "The printer is upstairs")
    clock.advance(days=900)
    before = states(engine)
    dry = consolidate(engine, dry_run=True)
    assert memory.id in dry.faded and states(engine) == before
    assert not consolidate(engine, forget=False).faded
    configure(engine, **{"sleep.fade": False})
    assert not consolidate(engine).faded


def test_use_keeps_a_memory_and_promotes_it_once(engine, clock):
    used, unused = episode(engine, 1), episode(engine, 2, "Lunch is at noon.")
    for _ in range(5):
        clock.advance(days=60)
        engine.recall("exporter invoices index")
    report = consolidate(engine)
    assert (report.promoted, report.faded) == ([used.id], [unused.id])
    promoted = engine.get(used.id)
    assert (promoted.kind, promoted.trust) == ("lesson", "agent")
    assert promoted.importance > used.importance and not consolidate(engine).promoted


def test_a_memory_past_its_time_is_not_served_even_before_sleep(engine, clock):
    configure(engine, **{"sleep.background": False})
    memory = rule(engine, "No deploys during the freeze", expires=clock() + 3_600)
    clock.advance(days=1)
    assert not recalled(engine, "freeze")
    assert not fire(engine, "SessionStart", source="startup").context
    assert consolidate(engine).expired == [memory.id]
    editing.restore(engine, memory.id, by="user")
    assert recalled(engine, "freeze") == [memory.id]


def test_the_background_pass_is_daily_and_gives_old_arrivals_a_chance(engine, clock):
    configure(engine)
    old = note(engine, "The printer is upstairs", timestamp=clock() - 1e8)
    wanted = note(engine, "The scanner is downstairs", timestamp=clock() - 1e8)
    assert sleep_if_due(engine)
    assert sleep_if_due(engine) is None and set(states(engine).values()) == {"active"}
    engine.recall("scanner")
    clock.advance(days=GRACE_DAYS)
    sleep_if_due(engine)
    assert states(engine) == {old.id: "archived", wanted.id: "active"}


def test_a_session_start_sets_off_the_background_pass(engine, clock):
    configure(engine)
    memory = note(engine, "No deploys during the freeze", expires=clock())
    fire(engine, "SessionStart", source="startup")
    assert states(engine) == {memory.id: "archived"}


def test_forgetting_a_source_takes_a_lesson_that_an_earlier_release_made_of_it(engine):
    source = episode(engine, 0, CAUSE.replace("exporter", "Zanzibar exporter"))
    engine.learn([Memory("Zanzibar times out", form="recurrence", keys=[f"quotes:{source.id}"])])
    service.forget(engine, source.id)
    assert not files_holding("Zanzibar")


def test_a_lesson_met_in_two_projects_is_proposed_for_the_global_layer(engine, tmp_path):
    with closing(Engine(make_repository(tmp_path / "blog"))) as other:
        for text in ("Never force-push", "Write in British English"):
            rule(other, text)
        yes, no = rule(engine, "Never force-push."), rule(engine, "Write in British English")
        rule(engine, "Money is in cents")
        assert consolidate(engine).proposals == 2 and engine.get(yes.id).layer == "local"
        review.approve(engine, review.find(engine, yes.id), by="user")
        review.reject(engine, review.find(engine, no.id), by="user")
        assert other.get(yes.id).layer == "global"
        assert consolidate(engine).proposals == consolidate(other).proposals - 1 == 0


def test_an_imported_correction_is_proposed_and_ends_with_its_memory(engine, clock):
    old = note(engine, "The upload limit is 10 MB")
    clock.advance(days=1)
    engine.put([Memory("The upload limit is now 20 MB", id="imported1", trust="team")])
    assert consolidate(engine).proposals == 1 and engine.get(old.id).state == "active"
    service.forget(engine, "imported1")
    consolidate(engine)
    assert not engine.get(old.id).keys


def test_a_slow_rhythm_of_use_keeps_a_memory_longer_than_a_burst_does(engine, clock):
    slow = note(engine, "The audit needs a ledger export", "agent")
    clock.advance(days=110)
    burst = note(engine, "The printer is upstairs", "agent")
    for _ in range(4):
        clock.advance(days=1)
        engine.recall("printer")
    engine.recall("audit ledger")
    clock.advance(days=150)
    assert consolidate(engine).faded == [burst.id]
    clock.advance(days=250)
    assert consolidate(engine).faded == [slow.id]


def test_a_correction_does_not_fade_before_the_fact_that_it_corrects(engine, clock):
    old = note(engine, "The upload limit is 10 MB", category="decision", id="sorts-last")
    new = note(engine, "The upload limit is now 20 MB", "agent", id="sorts-first")
    clock.advance(days=200)
    assert not consolidate(engine).faded and len(review.pending(engine)) == 1
    clock.advance(days=400)
    assert set(consolidate(engine).faded) == {old.id, new.id}
