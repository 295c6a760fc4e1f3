"""A host's tool names, payload keys and environment variables stay in the code about that host."""

import ast
import re

from support.manual import ROOT

_SOURCES = ("rainman", "rainman_core", "ingest", "hooks", "mcp_server")
_ALLOWED = (
    "ingest/rainman_ingest/hosts/",
    "rainman/setup/",
    "rainman/doctor/",
    "rainman/demo/",
    "rainman/hooks/",  # entry points, named after the events
)
# "Bash" and "PowerShell" are the shells' own names, and so belong to no host.
_HOST_WORD = re.compile(
    r"Read|Write|(Multi|Notebook)?Edit|Glob|Grep|Agent|Task(Create|Update|Output)?|TodoWrite"
    r"|ToolSearch|Web(Fetch|Search)|AskUserQuestion|ExitPlanMode"
    r"|Session(Start|End)|UserPromptSubmit|(Pre|Post)(ToolUse\w*|Compact)|(Subagent)?Stop"
    r"|SubagentStart|hook_event_name|(agent_)?transcript_path|tool_(name|input|response|use_id)"
    r"|last_assistant_message|file_path|run_in_background|subagent_type|hookSpecificOutput"
    r"|additionalContext|systemMessage|isCompactSummary|parentUuid|CLAUDE(CODE|_[A-Z_]+)"
)


def host_words(source):
    texts = (node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant))
    return {text for text in texts if isinstance(text, str) and _HOST_WORD.fullmatch(text)}


def test_no_other_module_names_them():
    found = {
        path.relative_to(ROOT).as_posix(): words
        for source in _SOURCES
        for path in (ROOT / source).rglob("*.py")
        if (words := host_words(path.read_bytes()))
    }
    assert "ExitPlanMode" in found["ingest/rainman_ingest/hosts/claude_code/tools.py"]
    assert {name: words for name, words in found.items() if not name.startswith(_ALLOWED)} == {}
