"""Keeping the memories of commits in step with a history that people rewrite."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from rainman_core.engine import Engine
from rainman_core.memory import Memory, derive_id
from rainman_core.model.filters import Filter
from rainman_core.project.pause import pauses
from rainman_core.system import files
from rainman_ingest.batching import batches
from rainman_ingest.repository import messages, reverts
from rainman_ingest.repository.commits import authorship, commit_id, commit_memories, shallow_file
from rainman_ingest.repository.git import Git
from rainman_ingest.repository.log import Commit, read_commits
from rainman_ingest.repository.renames import latest_name, move_citations
from rainman_ingest.repository.report import Progress, Report, no_progress
from rainman_ingest.repository.revisions import archive
from rainman_ingest.repository.state import load_state, save_state

_REWRITTEN_WITHIN = 100  # how far back the new forms of abandoned commits are looked for
_OTHERS_REFS = ("--exclude=refs/remotes/*", "--exclude=refs/stash", "--exclude=refs/original/*")


def ingest_commits(engine: Engine, limit: int = 0, progress: Progress = no_progress) -> Report:
    """Learn the latest `limit` commits of this branch, or with 0 all of them."""
    history = _History(engine)
    tips = history.git.text("rev-list", "--no-walk=unsorted", *_OTHERS_REFS, "--all")
    situation = derive_id(str(limit), history.git.commit(), tips, files.stamp(shallow_file(engine)))
    if situation != history.situation:  # walking a long history is most of an idle run's cost
        history.learn(history.recent(limit), progress)
        history.save(situation)
    return history.report


def learn_commit(engine: Engine, sha: str) -> bool:
    """Learn one commit as it is made. False if it is known already, or teaches nothing."""
    history = _History(engine)
    was_known = sha in history.known
    history.own = sha, history.git.text("config", "user.email", allow=1)
    history.learn([sha])
    return not was_known and engine.find(history.id_of(sha)) is not None


class _History:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.git, self.report = engine, Git(engine.project.root), Report()
        state = load_state(engine, "commits")
        # For each hash, "<memory id> <authorship>", or nothing for a commit that was skipped.
        self.known: dict[str, str] = state.get("known", {})
        self.renames: dict[str, str] = state.get("renames", {})
        self.reverts: dict[str, str] = state.get("reverts", {})
        self.situation: str = state.get("situation", "")
        self.own = "", ""  # the hash of a commit just made, and the user's address
        self._vacant: dict[str, dict[str, str]] = {}  # authorship -> abandoned ids and subjects
        self._pauses = pauses(engine.env)

    def recent(self, limit: int) -> list[str]:
        head = self.git.commit()
        count = f"--max-count={min(limit, 2**31 - 1) or -1}"
        return self.git.text("rev-list", "--no-merges", count, head, "--").split() if head else []

    def id_of(self, sha: str) -> str:
        return self.known.get(sha, "").partition(" ")[0]

    def learn(self, shas: list[str], progress: Progress = no_progress) -> None:
        abandoned = self._abandoned()
        shas = [*shas, *self._rewritten(abandoned)]
        fresh = [sha for sha in dict.fromkeys(shas) if sha not in self.known]
        if not fresh and not abandoned:
            return
        renamed_before = set(self.renames.items()) if self.known else None
        try:
            self._store(fresh, progress)
            self._retire(abandoned)
            reverts.mark_dead_ends(self.engine, self.reverts)
            if renamed_before is not None:
                self._follow(old for old, _ in self.renames.items() - renamed_before)
        finally:
            self.save()

    def save(self, situation: str = "") -> None:
        """`situation` names the refs and the limit for which nothing is left to do."""
        state = {"known": self.known, "renames": self.renames, "reverts": self.reverts}
        save_state(self.engine, "commits", situation=situation, **state)

    def _abandoned(self) -> list[str]:
        """Known commits that no local branch, tag or worktree leads to any more.

        One that this clone lacks is not among them: it may live in another, or past a shallow edge.
        """
        if not self.known:
            return []
        feed = "".join(f"{sha}\n" for sha in self.known)
        query = ("rev-list", "--ignore-missing", "--stdin", "--not", *_OTHERS_REFS, "--all")
        return [sha for sha in self.git.text(*query, feed=feed).split() if sha in self.known]

    def _rewritten(self, abandoned: list[str]) -> list[str]:
        """The commits that an amend or a rebase made of the abandoned ones."""
        stored = self.engine.find_many(filter(None, map(self.id_of, abandoned)))
        for entry in filter(None, map(self.known.get, abandoned)):
            memory_id, _, author = entry.partition(" ")
            subject = stored[memory_id].title if memory_id in stored else ""
            self._vacant.setdefault(author, {})[memory_id] = subject
        if not self._vacant:
            return []
        recent = self.recent(len(abandoned) + _REWRITTEN_WITHIN)
        unknown = read_commits(self.git, (sha for sha in recent if sha not in self.known))
        return [commit.sha for commit in unknown if authorship(commit) in self._vacant]

    def _store(self, shas: list[str], progress: Progress = no_progress) -> None:
        done = 0
        undone: dict[str, str] = {}  # hash -> the id of its revert
        try:
            for batch in batches(self._identified(read_commits(self.git, shas))):
                kept = [(commit, memory_id) for commit, memory_id in batch if memory_id]
                self.report.written += self.engine.put(self._memories(kept))
                for commit, memory_id in kept:
                    if messages.is_revert(commit):
                        undone |= dict.fromkeys(reverts.undone_by(self.git, commit), memory_id)
                self.known.update({c.sha: id and f"{id} {authorship(c)}" for c, id in batch})
                progress(done := done + len(batch), len(shas))
        finally:
            self._note_reverts(undone)

    def _note_reverts(self, undone: dict[str, str]) -> None:
        """What was reverted is learned too, even from beyond the limit."""
        if older := [sha for sha in undone if sha not in self.known]:
            self._store(older)
        self.reverts.update({self.id_of(sha): by for sha, by in undone.items() if self.id_of(sha)})

    def _identified(self, commits: Iterable[Commit]) -> Iterator[tuple[Commit, str]]:
        """Each commit with its id. Rewordings come last, when it is known which ids are vacant."""
        reworded, taken = [], set()
        for commit in commits:
            self.renames.update({o: n for o, n in commit.renames.items() if o not in self.renames})
            vacant = self._vacant.get(authorship(commit), {}) if self._vacant else {}
            same = [id for id in vacant if id == commit_id(commit) or vacant[id] == commit.subject]
            paused = any(start <= commit.time < end for start, end in self._pauses)
            if reason := "made during a pause" if paused else messages.skip_reason(commit):
                self.report.skip(reason)
                yield commit, ""
            elif same:
                taken.add(same[0])
                yield commit, same[0]
            elif vacant:
                reworded.append(commit)
            else:
                yield commit, commit_id(commit)
        for commit in reworded:
            free = (id for id in self._vacant[authorship(commit)] if id not in taken)
            taken.add(memory_id := next(free, commit_id(commit)))
            yield commit, memory_id

    def _memories(self, kept: list[tuple[Commit, str]]) -> Iterator[Memory]:
        stored = self.engine.find_many(memory_id for _, memory_id in kept)
        memories = commit_memories(self.engine, self.git, [c for c, _ in kept], self.renames)
        for (commit, memory_id), memory in zip(kept, memories, strict=True):
            memory.id = memory.origin = memory_id
            old = stored.get(memory_id)
            if (commit.sha, commit.email) == self.own:
                memory.trust = "agent"
            elif old and old.content == memory.content.strip():
                memory.trust = old.trust
            yield memory

    def _retire(self, abandoned: list[str]) -> None:
        lost = {self.known.pop(sha).partition(" ")[0] for sha in abandoned}
        if lost:
            lost.difference_update(map(self.id_of, self.known))
            self.report.retired += len(self.engine.update_many(lost - {""}, archive))

    def _follow(self, renamed: Iterable[str]) -> None:
        """Commits learned earlier still cite the old names."""
        for old in renamed:
            new = latest_name(old, self.renames, self.engine.project.root)
            citing = self.engine.select(Filter(forms=["commit"], layers=["local"], file=old))
            if new != old and (ids := [memory.id for memory in citing]):
                self.engine.update_many(ids, partial(move_citations, {old: new}))
