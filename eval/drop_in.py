"""Runs the same scripts against rainman-memory and Rainman, then hands one's store to the other.

    python -m eval.drop_in --peer PYTHON

PYTHON is an interpreter that has `rainman-memory` installed. Each check is a pattern that a script
written for rainman-memory could rely on, so it must hold for both.
"""

import argparse
import itertools
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from eval.support.sandbox import new_project, throwaway_home
from rainman_core.engine import Engine
from rainman_ingest.legacy.pickup import pick_up

PEER_CAP = 2_000
# Arguments, and what standard output must hold. ID stands for the first id that was printed.
COMMANDS = [
    ("init", r"\AInitialized Rainman at .+\nGlobal store at .+\n\Z"),
    ("context", r"\ANo memories yet\.\n\Z"),
    (
        "add|Money is an integer number of cents|-c|convention|-t|money|-t|api|-f|tax.py",
        r"\AAdded \[convention\] Money .*\n  id: \S+\n  sentiment: \w+\n  importance: \d\.\d\d\n"
        r"  layer: project\n",
    ),
    ("add|Rebase before you regenerate a lockfile|--global", r"^  layer: global$"),
    ("add|Café menus are translated by hand (菜单)|--category|note|--tag|i18n", r"Café .*菜单"),
    ("recall|money cents", r"\A\n1\. \[convention\] Money(.*\n)+   score: \d+\.\d{3}"),
    ("recall|money|--format|plain|--limit|1", r"\AMoney is an integer number of cents\n\Z"),
    ("recall|money|-F|md|-n|1", r"\A- \*\*\[convention\]\*\* Money .*cents  _\(files: tax.py\)_"),
    ("recall|money|-c|failure", r"\ANo memories found\.\n\Z"),
    ("recall|zeppelin|-F|plain", r"\A\Z"),
    ("context|-n|2", r"\ACurrent context:\s+1\. \[\w+\] .+\n  2\. .+\n\Z"),
    ("context|--format|md", r"\A(- \*\*\[\w+\]\*\* .+\n){3}\Z"),
    (
        "links|TAX.PY",
        r"\AMemories linked to 'TAX.PY':\s+1\. \[convention\](.*\n)+ +tags: money, api",
    ),
    ("links|zeppelin", r"\ANo memories linked to 'zeppelin'\n\Z"),
    ("status", r"^Total memories: 3\n\nBy layer:\n(.*\n)+By category:\n(.*\n)+Top tags:\n"),
    ("export", r'\A\[\n  \{\n    "id": (.*\n)+    "last_recalled": '),
    ("reconsolidate|ID|Yen has no minor unit", r"\AReconsolidated \S+ \[convention\]:"),
    ("recall|yen|-F|plain", r"\AMoney .*\nYen has no minor unit\n\Z"),
    ("reconsolidate|ID|Money is kept in minor units|--replace", r"\AReconsolidated "),
    ("working", r"^  \d\. \[convention/\w+\] Money"),
    ("consolidate|--dry-run|--no-forget", r"would promote \d+ .*forget \d+ stale"),
    ("review|list", r""),
    ("learn-commit", r"\A\[rainman\] captured commit [0-9a-f]+\n\Z"),
    ("ingest", r""),
    (
        "ingest|--git|--files|-n|10|--depth|2",
        r"Ingested \d+ memories from git history\nIngested \d+ memories from file structure\n\n"
        r"Total: \d+ memories added",
    ),
    ("mcp-config|--host|cursor", r'"mcpServers"'),
    ("setup|--host|cursor", r"mcp\.json"),
    ("remote|show", r""),
    ("policy", r"."),
    ("migrate|--to|sqlite", r"."),
    ("recall|menus|-F|plain", r"Café"),
]
HOOKS = [
    ("session_start", {"source": "startup"}, r"\A\[Rainman\](.*\n)+.*Money"),
    ("post_compact", {"summary": "We were changing money units"}, r"\A\[Rainman\](.*\n)+.*Money"),
    ("post_tool_use", {"tool_name": "Write", "tool_input": {"file_path": "new.py"}}, r"\A\Z"),
    ("session_end", {"reason": "clear"}, r"\A\Z"),
]
TOOLS = [
    (
        "remember",
        {
            "content": "Refunds use the ledger",
            "category": "pattern",
            "tags": ["pay"],
            "global": True,
        },
        r"\ARemembered \[pattern\]: Refunds use the ledger\nID: \S+\Z",
    ),
    (
        "recall",
        {"query": "refunds", "limit": 1, "files": ["tax.py"], "error": "ledger"},
        r"\AFound 1 memories:\s+1\. \[\w+\] .+\n   score=\d+\.\d{3} layer=\w+ trust=\w+ source=",
    ),
    ("recall", {"query": "zeppelin"}, r"\ANo memories found\.\Z"),
    ("context", {"limit": 2}, r"\ACurrent context:\s+1\. \["),
    ("links", {"ref": "i18n"}, r"\AMemories linked to 'i18n':\s+1\. \[note\] Café"),
    ("status", {}, r"\ATotal memories: \d+\nBy layer: \{.*\}\nBy category: \{.*\}\nTop tags: "),
    ("remember", {"content": "hi"}, r"\AError: "),
]
HELLO = {
    "protocolVersion": "2024-11-05",
    "capabilities": {},
    "clientInfo": {"name": "script", "version": "1"},
}


def run(python: str, project: Path, *arguments: str, stdin: str = "") -> str:
    done = subprocess.run(
        [python, "-m", *arguments], cwd=project, input=stdin, capture_output=True, encoding="utf-8"
    )
    return f"exit {done.returncode}: {done.stderr}" if done.returncode else done.stdout


def tool_texts(python: str, project: Path) -> Iterator[str]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([python, "-m", "rainman", "serve"], cwd=project, **pipes) as server:

        def send(**message: object) -> None:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        send(id=0, method="initialize", params=HELLO)
        server.stdout.readline()
        send(method="notifications/initialized")
        for number, (name, arguments, _) in enumerate(TOOLS, 1):
            send(id=number, method="tools/call", params={"name": name, "arguments": arguments})
            yield json.loads(server.stdout.readline())["result"]["content"][0]["text"]


def outputs(python: str, project: Path) -> Iterator[tuple[str, str, str]]:
    """Each check's name, pattern and output."""
    (project / "tax.py").write_text('"""VAT rates by country."""\n')
    for arguments in (["add", "."], ["commit", "-qm", "Fix VAT rounding for Irish invoices"]):
        subprocess.run(["git", *arguments], cwd=project, check=True)
    first_id = ""
    for line, pattern in COMMANDS:
        words = [first_id if word == "ID" else word for word in line.split("|")]
        output = run(python, project, "rainman", *words)
        first_id = first_id or "".join(re.findall(r"^  id: (\S+)", output, re.M)[:1])
        yield line.replace("|", " "), pattern, output
    for (name, _, pattern), text in zip(TOOLS, tool_texts(python, project), strict=True):
        yield f"MCP {name}", pattern, text
    for module, payload, pattern in HOOKS:
        stdin = json.dumps({"cwd": str(project)} | payload)
        yield (
            f"hook {module}",
            pattern,
            run(python, project, f"rainman.hooks.{module}", stdin=stdin),
        )


def run_script(name: str, python: str, project: Path) -> int:
    results = list(outputs(python, project))
    failed = [
        (check, output)
        for check, pattern, output in results
        if output.startswith("exit ") or not re.search(pattern, output, re.M)
    ]
    print(f"{name}: {len(results) - len(failed)} of {len(results)} checks hold")
    for check, output in failed:
        print(f"  {check}: {output[:300]!r}")
    return len(failed)


def hand_over(peer: str, project: Path) -> int:
    """Every field of every record that the real tool exports must be in our export too."""
    theirs = json.loads(run(peer, project, "rainman", "export"))
    folders = [project / ".rainman", Path.home() / ".rainman"]
    before = {path: path.read_bytes() for folder in folders for path in folder.iterdir()}
    ours = {
        each["id"]: each for each in json.loads(run(sys.executable, project, "rainman", "export"))
    }
    differences = [
        f"{record['id']}: {field}"
        for record in theirs
        for field, value in record.items()
        if field != "layer" and ours.get(record["id"], {}).get(field, ...) != value
    ]
    if before != {path: path.read_bytes() for folder in folders for path in folder.iterdir()}:
        differences.append("its files changed")
    print(f"Picked up {len(ours)} of {len(theirs)} records; differences: {differences or 'none'}")
    return len(differences)


def time_pickup(peer: str, project: Path) -> None:
    """A store at rainman-memory's cap, made of copies of the records that it has just written."""
    records = json.loads(run(peer, project, "rainman", "export"))
    copies = [
        record | {"id": f"rm_{number}", "content": f"{record['content']} ({number})"}
        for number, record in zip(range(PEER_CAP), itertools.cycle(records))
    ]
    full = new_project(Path.home(), "full")
    (full / ".rainman").mkdir()
    for title, changed in [
        ("first use", True),
        ("only counters changed", True),
        ("unchanged", False),
    ]:
        if changed:
            (full / ".rainman" / "memories.json").write_text(json.dumps(copies, indent=2))
            copies[0]["recall_count"] += 1
        with closing(Engine(full)) as engine:
            start = time.process_time()
            pick_up(engine)
            spent = (time.process_time() - start) * 1000
            assert engine.find(copies[-1]["id"])
        print(f"Pick-up of {PEER_CAP:,} records, {title}: {spent:.0f} ms of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer", required=True, metavar="PYTHON")
    peer = str(Path(parser.parse_args().peer).absolute())
    with throwaway_home() as home:
        project = new_project(home, "shop")
        faults = run_script("rainman-memory", peer, project) + hand_over(peer, project)
        time_pickup(peer, project)
    with throwaway_home() as home:
        faults += run_script("Rainman", sys.executable, new_project(home, "shop"))
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
