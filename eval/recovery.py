"""Does the recovery brief give the agent what it needs next, and nothing that is over?

Cuts real sessions at each compaction and after every 40 tool calls. The brief's text is scored,
not the digest behind it.

- Needed again: a command in the next 20 tool calls with the same program, subcommand, targets and
  folder as an earlier one.
- The project's own: all of those but git and plain file and process commands, such as `ls`.
- Given: the brief holds it whole, with that folder and every variable that it is next run with,
  and not merely as a form that was replaced.
- The latest commands: the distinct lines that fit in the room that the brief gave to commands, or
  in its whole budget. Each is credited with its folder for free.
- The real summary counts if it names the command at all.
- Revived: a request that the agent had answered is listed without the mark of history.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from unittest.mock import patch

from eval.support.cuts import Command, Cut, commands_in, commands_of, cuts
from eval.support.hook_events import hook_event
from eval.support.labels import sessions
from eval.support.sandbox import new_project, throwaway_home
from rainman_core.engine import Engine
from rainman_hooks.recovery.brief import BUDGET, recovery_brief
from rainman_ingest import events
from rainman_ingest.transcripts.learner import learn_session

_CODE = re.compile(r"`` (.+?) ``|`([^`\n]+)`")
_FOLDER = re.compile(r"In (.+):$")
_WORKS = re.compile(r"This works(?: in (.+?))?: (`.*)")
_QUOTED_START = 60
_FOLLOWED_UP = "The latest request follows this up"


def offered(brief: str, cwd: str) -> Iterator[Command]:
    """What the brief's own text tells an agent to run. A form shown as broken does not count."""
    folder = cwd
    for line in _command_sections(brief).split("\n"):
        if found := _FOLDER.match(line):
            folder = found[1]
        elif not line:
            folder = cwd
        elif works := _WORKS.search(line):
            yield from _commands(works[2], works[1] or folder)
        elif line.startswith("- `"):
            yield from _commands(line.partition(" failed: ")[0], folder)


def _command_sections(brief: str) -> str:
    return "\n\n".join(part for part in brief.split("\n\n") if part.startswith("Commands that"))


def _commands(text: str, folder: str) -> Iterator[Command]:
    for found in _CODE.finditer(text):
        if "…" not in found[0] and "[REDACTED" not in found[0]:
            for shell in ("Bash", "PowerShell"):
                yield from commands_in(found[1] or found[2], folder, shell)


def most_recent(cut: Cut, size: int) -> Iterator[Command]:
    """The latest distinct command lines that fit in `size`, each credited with its folder."""
    listed = set()
    for event in reversed(cut.before):
        if isinstance(event, events.ShellRun) and event.command not in listed:
            listed.add(event.command)
            if (size := size - len(event.command) - len("- \n")) < 0:
                return
            yield from commands_of(event)


def in_summary(summary: str, needed: Command) -> bool:
    """Generously: in code or in prose, and with no folder."""
    quoted = any(command.serves(needed, anywhere=True) for command in _commands(summary, ""))
    return quoted or needed.key in summary


def revived(cut: Cut, brief: str) -> list[str]:
    """Requests that the agent had answered, quoted anywhere but as history, a limit or its task."""
    ends = [n for n, event in enumerate(cut.before) if isinstance(event, events.TurnEnd)]
    answered = [n for n in ends if not cut.before[n].interrupted]  # type: ignore[attr-defined]
    last = max(answered, default=0)
    starts = [
        {" ".join(e.text.split())[:_QUOTED_START] for e in part if isinstance(e, events.Prompt)}
        for part in (cut.before[:last], cut.before[last:])
    ]
    section = brief.partition("Requests:\n")[2].partition("\n\n")[0]
    requests = section.partition(_FOLLOWED_UP)[0].split("\n")
    orders = [line for line in requests if not line.startswith("- History, not an order")]
    quotes = {f': "{s}' + '"' * (len(s) < _QUOTED_START) for s in starts[0] - starts[1] if s}
    return [quote for quote in quotes if any(quote in line for line in orders)]


def briefs(home: Path, transcript: Path) -> Iterator[tuple[Cut, str]]:
    """The learner follows the session as it grows, one cut behind the brief."""
    project, growing = new_project(home, transcript.stem), home / transcript.name
    data = transcript.read_bytes()
    payload = {"session_id": transcript.stem, "transcript_path": str(growing)}
    for cut in cuts(transcript):
        growing.write_bytes(data[: cut.offset])
        engine = Engine(project, clock=lambda now=cut.before[-1].time: now)  # type: ignore[misc]
        yield cut, recovery_brief(engine, hook_event("SessionStart", cwd=cut.cwd, **payload))
        learn_session(engine, growing)
        engine.close()


def score(cut: Cut, brief: str) -> Counter[str]:
    tally = Counter({"cuts": 1, "revived": len(revived(cut, brief))})
    tally["followed up"] = _FOLLOWED_UP in brief
    lists = {
        "brief": list(offered(brief, cut.cwd)),
        "recent, same size": list(most_recent(cut, len(_command_sections(brief)))),
        "recent, whole budget": list(most_recent(cut, BUDGET)),
    }
    for needed in cut.needed():
        given = {name: any(c.serves(needed) for c in found) for name, found in lists.items()}
        if cut.summary is not None:
            summarised = in_summary(cut.summary, needed)
            given |= {"real": True, "real: brief": given["brief"], "real: summary": summarised}
            given["real: either"] = summarised or given["brief"]
        kind = "everyday " if needed.everyday else ""
        tally.update(kind + name for name, holds in (given | {"needed": True}).items() if holds)
    return tally


def report(tally: Counter[str], sizes: list[int]) -> None:
    def row(label: str, name: str, of: str) -> None:
        own, everyday = tally[name], tally[f"everyday {name}"]
        total, all_kinds = tally[of], tally[of] + tally[f"everyday {of}"]
        print(
            f"  {label:<34} {own:>3}/{total:<3} {own / (total or 1):>4.0%}"
            f"     {own + everyday:>3}/{all_kinds:<3} {(own + everyday) / (all_kinds or 1):>4.0%}"
        )

    print(f"{tally['cuts']} cuts; brief: median {median(sizes):.0f} characters, most {max(sizes)}")
    print(f"Finished requests revived: {tally['revived']}")
    print(f"Briefs that give the task which the latest request follows up: {tally['followed up']}")
    print(f"{'Commands needed again':<36} project's own    with git, ls, cat…")
    row("recovery brief", "brief", "needed")
    row("most recent, in the same room", "recent, same size", "needed")
    row(f"most recent, in {BUDGET} characters", "recent, whole budget", "needed")
    print("At real compactions")
    row("the real summary", "real: summary", "real")
    row("recovery brief", "real: brief", "real")
    row("both together", "real: either", "real")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds dev/ and heldout/")
    parser.add_argument("--split", choices=("dev", "heldout"), default="heldout")
    parser.add_argument("--show", action="store_true", help="print each brief, and what it missed")
    options = parser.parse_args()
    tally: Counter[str] = Counter()
    sizes = []
    # With no deadline, so that the figures do not depend on how busy the machine is.
    with throwaway_home() as home, patch("rainman_hooks.recovery.brief._READING_SECONDS", 600):
        for session in sessions(options.data, options.split):
            for cut, brief in briefs(home, session.transcript):
                tally += score(cut, brief)
                sizes.append(len(brief))
                if options.show:
                    print(f"===== {session.transcript.stem} at byte {cut.offset}\n{brief}")
                    for needed in cut.needed():
                        if not (
                            needed.everyday
                            or any(c.serves(needed) for c in offered(brief, cut.cwd))
                        ):
                            print(f"MISSED in {needed.folder}: {needed.key}")
    report(tally, sizes)


if __name__ == "__main__":
    main()
