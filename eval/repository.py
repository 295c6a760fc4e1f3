"""Repository ingest: does recall find the right commit or file, and what does ingest cost?

    python -m eval.repository --data DIR [--peer PYTHON] [--only questions|cost] [NAME...]

DIR holds clones named as in REVISIONS. PYTHON has rainman-memory installed.

The questions in repository_questions.jsonl are model-labelled: each puts a changelog entry as a
user would ask about it, and was written before any result was seen. Its answers are the commits
behind that entry and the source files that they changed, tests aside.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from eval.support.sandbox import new_project, run_rainman, throwaway_home
from rainman import Rainman

REVISIONS = {
    "flask": "2ac89889f4cc330eabd50f295dcef02828522c69",  # pallets/flask, Python
    "ripgrep": "3fce3b5bb0236da2df6d99672afb8a719642eca7",  # BurntSushi/ripgrep, Rust
    "gin": "dcaa4296d111981ffb31ac3eba90bb63e1eb5ab9",  # gin-gonic/gin, Go
    "axios": "23a25af0688d1db2c396deb09229d2271cc24f6c",  # axios/axios, JavaScript
    "gson": "9835b6f90192f79cdf5300c528fc6212455fb6c1",  # google/gson, Java
    "pytest": "df87db7b0462fb764ef73fa00561adf8ad047572",  # pytest-dev/pytest, Python
    "tomcat": "84ac9af072d4c43ebb44ccc0ceba405ad0a84903",  # apache/tomcat, Java
}
SEEN = ("flask", "ripgrep", "gin")  # their misses shaped ingest; the others were held out
COMMITS = "1000"  # what the plugin reads by itself, and within the peer's cap of 2,000 memories
TIMED_COMMITS, TIMED_FILES = 10_000, 5_000

# Reads questions from stdin. The store is put back each time, as the peer counts every recall.
PEER_RECALL = """
import json, pathlib, sys
from rainman.core.engine import RainmanEngine
store = pathlib.Path(".rainman/memories.json")
before, answers = store.read_bytes(), []
for question in json.load(sys.stdin):
    hits = RainmanEngine(project_dir=".").recall(question, limit=5)
    answers.append([hit.memory.to_dict() for hit in hits])
    store.write_bytes(before)
print(json.dumps(answers))
"""

Record = dict[str, object]


def git(folder: Path, *arguments: str | Path) -> str:
    return subprocess.check_output(["git", "-C", folder, *arguments], encoding="utf-8")


def check_out(data: Path, name: str, folder: Path) -> Path:
    git(data, "clone", "--quiet", "--shared", "--no-checkout", name, folder)
    git(folder, "checkout", "--quiet", "--detach", REVISIONS[name])
    git(folder, "remote", "remove", "origin")  # or two checkouts would share one store
    return folder


def changed_sources(project: Path, commits: list[str]) -> set[str]:
    paths = git(project, "show", "--format=", "--name-only", *commits).splitlines()
    sources = {path for path in paths if path.endswith((".py", ".rs", ".go", ".js", ".java"))}
    return {path for path in sources if not re.search(r"(^|/)(tests?|testing)/|_test\.", path)}


def judge(hits: list[Record], commits: list[str], files: set[str]) -> tuple[bool, bool]:
    """Whether the hits hold a right commit, and whether that or a right file's outline."""
    sources = {f"git:{sha[:8]}" for sha in commits}
    commit = any(hit["source"] in sources for hit in hits)
    outlines = [hit["file_refs"] for hit in hits if hit["source"] == "ingest:files"]
    return commit, commit or any([path] in outlines for path in files)


def our_answers(project: Path, questions: list[str], limit: str) -> list[list[Record]]:
    run_rainman(project, "ingest", "--limit", limit)
    memory = Rainman(project)
    return [[hit.memory.to_dict() for hit in memory.recall(q, track=False)] for q in questions]


def peer_answers(python: str, project: Path, questions: list[str]) -> list[list[Record]]:
    for arguments in (["init"], ["ingest", "--git", "--files", "--limit", COMMITS]):
        subprocess.check_output([python, "-I", "-m", "rainman", *arguments], cwd=project)
    recall = [python, "-I", "-c", PEER_RECALL]
    answers = subprocess.check_output(recall, input=json.dumps(questions), cwd=project, text=True)
    return list(json.loads(answers))


def measure_questions(
    data: Path, home: Path, peer: str | None, names: list[str], misses: bool
) -> None:
    lines = Path(__file__).with_name("repository_questions.jsonl").read_text("utf-8").splitlines()
    items = [json.loads(line) for line in lines]
    items = [item for item in items if not names or item["repository"] in names]
    totals: dict[tuple[str, str], list[tuple[bool, bool]]] = {}
    print(f"{'in the top five':<42}{'commit':>8}{'commit or file':>16}")
    for name in dict.fromkeys(item["repository"] for item in items):
        asked = [item for item in items if item["repository"] == name]
        questions = [item["question"] for item in asked]
        project = check_out(data, name, home / name)
        systems = {
            f"Rainman, {COMMITS} commits": our_answers(project, questions, COMMITS),
            "Rainman, all commits": our_answers(project, questions, "0"),
        }
        if peer:
            copy = check_out(data, name, home / f"{name}-peer")
            systems[f"rainman-memory, {COMMITS} commits"] = peer_answers(peer, copy, questions)
        files = [changed_sources(project, item["commits"]) for item in asked]
        for number, (system, answers) in enumerate(systems.items()):
            verdicts = list(map(judge, answers, [item["commits"] for item in asked], files))
            totals.setdefault(("seen" if name in SEEN else "held out", system), []).extend(verdicts)
            print_row(name, system, verdicts)
            for question, hits, (_, found) in zip(questions, answers, verdicts, strict=True):
                if misses and not number and not found:
                    print(f"  missed: {question}", *(f"    {h['title']}" for h in hits), sep="\n")
    for (group, system), verdicts in totals.items():
        print_row(group, system, verdicts)


def print_row(name: str, system: str, verdicts: list[tuple[bool, bool]]) -> None:
    commit, either = (sum(column) / len(verdicts) for column in zip(*verdicts, strict=True))
    print(f"{name:<9}{system:<33}{commit:>8.0%}{either:>16.0%}", flush=True)


def timed(label: str, python: str, project: Path, *arguments: str) -> None:
    """Wall time, and the processor time and peak memory of the command with its children."""
    command = [python, "-I", "-m", "rainman", *arguments]
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, text=True) as process:
        said = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{label} failed")
    wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    total = said.strip().rpartition("\n")[2]
    print(f"{label:<42}{wall:>6.2f} s {cpu:>6.2f} s CPU {megabytes:>5.0f} MB  {total}")


def many_files(source: Path, project: Path) -> Path:
    """Real source files, in as many copies as it takes."""
    paths = git(source, "ls-files", "*.java").splitlines()
    for number in range(TIMED_FILES):
        copy, index = divmod(number, len(paths))
        target = project / f"copy{copy}" / paths[index]
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source / paths[index], target)
    git(project, "add", ".")
    return project


def commit_milliseconds(project: Path) -> float:
    """The median of commits made one at a time, as people make them."""
    times = []
    for number in range(15):
        started = time.perf_counter()
        git(project, "commit", "--quiet", "--allow-empty", "--message", f"Fix fault {number}")
        times.append(time.perf_counter() - started)
        time.sleep(1)
    return sorted(times)[len(times) // 2] * 1000


def measure_cost(data: Path, home: Path, peer: str | None) -> None:
    systems = {"Rainman": sys.executable} | ({"rainman-memory": peer} if peer else {})
    for system, python in systems.items():
        history = check_out(data, "tomcat", home / f"tomcat-{system}")
        tree = many_files(history, new_project(home, f"files-{system}"))
        # The peer keeps 2,000 memories at most, and takes minutes to get past that.
        count = TIMED_COMMITS if system == "Rainman" else int(COMMITS)
        commits = ("ingest", "--git", "--limit", str(count))
        files = ("ingest", "--files", "--depth", "20")
        timed(f"{system}, {count:,} commits", python, history, *commits)
        timed("  again, with nothing changed", python, history, *commits)
        timed(f"{system}, {TIMED_FILES:,} files", python, tree, *files)
        timed("  again, with nothing changed", python, tree, *files)

        project = new_project(home, f"commits-{system}")
        without = commit_milliseconds(project)
        setup = [python, "-I", "-m", "rainman", "setup", "--host", "git"]
        subprocess.check_output(setup, cwd=project)
        os.environ["PATH"] = os.pathsep.join([os.path.dirname(python), os.environ["PATH"]])
        added = commit_milliseconds(project) - without
        print(f"{system}, the git hook adds {added:.0f} ms to a commit of {without:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--peer", type=os.path.abspath, metavar="PYTHON")
    parser.add_argument("--only", choices=("questions", "cost"))
    parser.add_argument("names", nargs="*", help="repositories to ask about; by default all")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    data = options.data.resolve()
    with throwaway_home() as home:
        if options.only != "cost":
            measure_questions(data, home, options.peer, options.names, options.misses)
        if options.only != "questions":
            measure_cost(data, home, options.peer)


if __name__ == "__main__":
    main()
