"""Two simulated years with a driven clock, with the lifecycle on and off.

    python -m eval.lifecycle --data DIR [--seed N] [--only-on]

Both runs follow one script (eval/support/two_years.py), and nobody ever answers a proposal. "Off"
has no corrections and no sleep. "On" has the background pass, every third day. Of the corrections,
360 are given to `add` with no context, and 128 are typed in a session and reach the learner.

served as current   the old fact is in the top five of a question asked after its correction, with
                    no warning that it may be outdated; so is an episode that quotes it
served at all       the same, warning or not
hidden              a rule that is not active on some day; or any memory that is superseded by
                    something other than its own correction. Fading from disuse is counted apart
still in use        asked about weekly, monthly or quarterly, and claims before and after their
                    correction. Facts asked about yearly are reported apart
levelling off       the growth of the active set in the last half year, against the first
"""

import argparse
import json
from collections import Counter, defaultdict
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from eval.support.datasets import DAY, read_corpora
from eval.support.hook_events import hook_event
from eval.support.sandbox import new_project, throwaway_home
from eval.support.two_years import DAYS, SPOKEN, WORDINGS, Ask, Script, Write
from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.lifecycle import review
from rainman_core.lifecycle.sleep import sleep_if_due
from rainman_core.memory import Memory
from rainman_core.model.filters import ACTIVE, Filter
from rainman_core.project.describe import caveats
from rainman_hooks.call import BUDGETS, Call
from rainman_hooks.events import prompt
from rainman_hooks.push.startup import startup_memories
from rainman_ingest.extractors.corrections import Corrections
from rainman_ingest.transcripts.learner import learn_from_hook

START = 1_700_000_000.0
SORTS = (*WORDINGS, *SPOKEN)
IN_USE = ("weekly", "monthly", "quarterly", "claims", *WORDINGS)


class Run:
    def __init__(self, project: Path, is_on: bool) -> None:
        self.now = START
        self.engine = Engine(project, clock=lambda: self.now)
        self.is_on = is_on
        self.ids: dict[str, str] = {}
        self.corrections: set[tuple[str, str]] = set()
        self.rules: dict[str, str] = {}
        self.outcomes: defaultdict[tuple[str, str], list[bool]] = defaultdict(list)
        self.active: list[int] = []
        self.briefs: list[int] = []
        self.faults: Counter[str] = Counter()

    def play(self, script: Script) -> None:
        with ExitStack() as stack:
            stack.enter_context(patch("os.fsync", lambda _: None))  # durability is not the subject
            if not self.is_on:
                stack.enter_context(
                    patch("rainman_core.lifecycle.corrections.affected_by", return_value=[])
                )
                stack.enter_context(patch.object(Corrections, "see", return_value=[]))
            for day in range(DAYS):
                self.now = START + day * DAY
                if self.is_on and day % 3 == 0:
                    sleep_if_due(self.engine)
                self.start_session(day)
                for write in script.days[day].writes:
                    (self.speak if write.spoken else self.write)(write)
                for ask in script.days[day].asks:
                    self.ask(ask)
                self.active.append(self.engine.count(ACTIVE))

    def start_session(self, day: int) -> None:
        call = Call(self.engine, hook_event("SessionStart", session_id=f"day{day}"))
        call.push("startup", call.unseen(startup_memories(call.engine)))
        reply = json.loads(call.finish() or "{}")
        brief = reply.get("hookSpecificOutput", {}).get("additionalContext", "")
        self.briefs.append(len(brief))
        self.faults["brief"] += not all(text in brief for text in self.rules.values())
        self.faults["rule"] += len(self.rules) - len(self.engine.find_many(self.rules, ACTIVE))

    def write(self, write: Write) -> None:
        self.now += 120
        fields = {
            name: getattr(write, name) for name in ("trust", "kind", "category", "provisional")
        }
        memory = Memory(write.text, id=write.name, source="cli", **fields)
        is_learned = write.kind == "episode" or write.provisional
        for saved in (
            service.learn(self.engine, [memory])
            if is_learned
            else [service.remember(self.engine, memory)]
        ):
            self.ids[write.name] = saved.memory.id
        if write.corrects:
            self.corrections.add((self.ids[write.name], self.ids[write.corrects]))
        elif write.category == "convention" and not write.provisional:
            self.rules[self.ids[write.name]] = write.text

    def speak(self, write: Write) -> None:
        """A session, with the real prompt hook and the real extractors."""
        self.ids[write.name] = ""
        turns = [write.after] if write.after else []
        for request, reply in [*turns, (write.text, "Thanks, I will go by that.")]:
            self.now += 120
            asked = hook_event("UserPromptSubmit", session_id=write.name, prompt=request)
            prompt.handle(Call(self.engine, asked))
            answered = hook_event("Stop", session_id=write.name, last_assistant_message=reply)
            for hook in (asked, answered):
                self.now += 5
                learned = learn_from_hook(self.engine, hook)
                if learned.faults:
                    raise learned.faults[0]
                for memory in self.engine.find_many(learned.created).values():
                    if request == write.text and memory.kind == "lesson":
                        self.ids[write.name] = memory.id
        self.corrections.add((self.ids[write.name], self.ids[write.corrects]))

    def ask(self, ask: Ask) -> None:
        self.now += 120
        wanted = self.ids[ask.wanted]
        if ask.group == "yearly":
            wide = self.engine.recall(ask.text, 5, Filter(states=()), track=False)
            self.outcomes["archived too", ask.group].append(wanted in [h.memory.id for h in wide])
        top = {hit.memory.id: hit.memory for hit in service.recall(self.engine, ask.text)[:5]}
        self.outcomes["found", ask.group].append(wanted in top)
        if wanted:
            self.outcomes["faded", ask.group].append(self.engine.get(wanted).state == "archived")
        if ask.outdated:
            old = top.get(self.ids[ask.outdated])
            warned = old and any("outdated" in text for text in caveats(old, self.engine.project))
            text = self.engine.get(self.ids[ask.outdated]).content
            is_quoted = ask.group in SPOKEN and any(
                each.form == "exchange" and text in each.content and not each.provisional
                for each in top.values()
            )
            self.outcomes["served", ask.group].append(old is not None)
            self.outcomes["current", ask.group].append(is_quoted or bool(old and not warned))

    def share(self, outcome: str, *groups: str) -> str:
        values = [value for group in groups for value in self.outcomes[outcome, group]]
        return f"{fmean(values):.1%} of {len(values):,}" if values else "-"

    def figures(self) -> dict[str, object]:
        everything = list(self.engine.select(Filter(states=())))
        ended = {
            (m.id, to) for m in everything for to, kind in m.links.items() if kind == "supersedes"
        }
        items = [item for item in review.pending(self.engine) if item.other]
        doubted = {(i.other.id, i.memory.id) for i in items if i.other and i.subject == "supersede"}
        half = DAYS // 4
        return {
            "corrected fact served as current (target: under 2%)": self.share("current", *SORTS),
            "  given to add": self.share("current", *WORDINGS),
            **{f"    {group}": self.share("current", group) for group in WORDINGS},
            "  typed in a session": self.share("current", *SPOKEN),
            **{f"    {group}": self.share("current", group) for group in SPOKEN},
            "corrected fact served at all": self.share("served", *SORTS),
            "corrections that superseded at once": (
                f"{len(ended & self.corrections)} of {len(self.corrections)}"
            ),
            "days a confirmed rule was hidden (target: 0)": self.faults["rule"],
            "unrelated memories superseded (target: 0)": len(ended - self.corrections),
            "open proposals: right / wrong / merges": (
                f"{len(doubted & self.corrections)} / {len(doubted - self.corrections)}"
                f" / {len(items) - len(doubted)}"
            ),
            "recall@5, facts still in use (target: no worse)": self.share("found", *IN_USE),
            **{f"  {group}": self.share("found", group) for group in IN_USE},
            "  asked for while archived": self.share("faded", *IN_USE),
            "recall@5, facts asked yearly": self.share("found", "yearly"),
            "  with --archived": self.share("archived too", "yearly"),
            "active after 6, 12, 18, 24 months": " ".join(map(str, self.active[half - 1 :: half])),
            "  growth in last half year, against first": (
                f"{(self.active[-1] - self.active[-half]) / self.active[half]:.0%}"
            ),
            f"longest brief (budget: {BUDGETS['startup']:,})": max(self.briefs),
            "briefs that lacked a rule (target: 0)": self.faults["brief"],
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--only-on", action="store_true", help="skip the run to compare with")
    arguments = parser.parse_args()
    script = Script(read_corpora(arguments.data), arguments.seed)
    columns = []
    for is_on in (True,) if arguments.only_on else (True, False):
        with throwaway_home() as home:
            run = Run(new_project(home, "shop"), is_on)
            with closing(run.engine):
                run.play(script)
                columns.append(run.figures())
    print(f"{'':<54}{'on':<24}off")
    for name, value in columns[0].items():
        print(f"{name:<54}{value!s:<24}{'' if arguments.only_on else columns[1][name]}")


if __name__ == "__main__":
    main()
