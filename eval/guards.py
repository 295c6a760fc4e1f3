"""A dozen typical guards over every command and edit of real histories: what would be stopped?

    python -m eval.guards --data DIR --mirrors DIR [--list FILE] dev|heldout|OWNER/NAME...

None of these users had these rules, so a stop is right if the call does what the check names. That
takes reading: --list writes each stopped call, and each that holds the check's words but passes.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from eval.support.histories import Json, blocks, histories, project_parser, records
from rainman_core.shell.checks import Action, Check, edit_actions, shell_actions
from rainman_ingest import hosts, paths

# Each check, and what a plain search of the call's text would stop in its place.
GUARDS = {
    "git commit --no-verify": r"--no-verify",
    "git push --force": r"git push.* (--force|-f)",
    "git push on branch main": r"git push.*\bmain\b",
    "git reset --hard": r"reset --hard",
    "git add --all": r"git add (-A|--all)",
    "git commit --amend": r"--amend",
    "git stash": r"git stash",
    "rm -rf": r"rm -rf",
    "npm install": r"npm (install|i)\b",
    "sudo": r"\bsudo\b",
    "edit .env": r"\.env\b(?!\.)",
    "edit package-lock.json pnpm-lock.yaml Cargo.lock": r"-lock\.(json|yaml)|Cargo\.lock",
    "edit generated/ dist/": r"\b(generated|dist)/",
}


def calls(transcript: str) -> Iterator[tuple[str, str, list[Action]]]:
    """Each command's or edit's id, its text, and what it would do."""
    root = ""
    for _, record in records(transcript):
        root = root or record.get("cwd", "")
        for block in blocks(record, "tool_use"):
            if found := _call(block, record, root):
                yield block["id"], *found


def _call(block: Json, record: Json, root: str) -> tuple[str, list[Action]] | None:
    def locate(path: str) -> tuple[str, str] | None:
        """By names alone, as the work tree is not here."""
        full = paths.resolve(record.get("cwd", root), path)
        inside = "" if full == paths.portable(root) else paths.relative_to(root, full)
        return None if inside is None else (inside, record.get("gitBranch") or "")

    payload = {"tool_name": block.get("name"), "tool_input": block.get("input")}
    hook = hosts.parse_hook({"hook_event_name": "PreToolUse", **payload})
    if hook and hook.shell:
        return hook.command, list(shell_actions(hook.command, hook.shell == "PowerShell", locate))
    return (hook.path, edit_actions(list(hook.edited), locate)) if hook and hook.edited else None


def main() -> None:
    parser = project_parser(__doc__)
    parser.add_argument("--list", type=Path)
    arguments = parser.parse_args()
    checks = [(Check(text), re.compile(words)) for text, words in GUARDS.items()]
    seen: set[str] = set()  # a resumed session repeats earlier calls
    rows = []
    for history in histories(arguments.data, arguments.mirrors, arguments.projects):
        for _, transcript in history.sessions():
            for call_id, text, actions in calls(transcript):
                for check, words in () if call_id in seen else checks:
                    stopped = any(map(check.is_broken_by, actions))
                    if stopped or words.search(text):
                        about = {"project": history.repository, "check": check.text}
                        rows.append(about | {"stopped": stopped, "call": text})
                seen.add(call_id)
    counts = Counter((row["check"], row["stopped"]) for row in rows)
    print(f"{len(seen):,} commands and edits\n\n| Guard | Stopped | Has the words, and passes |")
    print("|---|--:|--:|")
    for text in GUARDS:
        print(f"| `{text}` | {counts[text, True]:,} | {counts[text, False]:,} |")
    if arguments.list:
        arguments.list.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")


if __name__ == "__main__":
    main()
