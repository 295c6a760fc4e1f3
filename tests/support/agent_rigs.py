"""Drive the real Codex, Copilot CLI and Gemini CLI against scripted APIs on loopback.

Each shares the home, the project and the clean environment of a Claude Code rig. A script is a
list of steps, played as the assistant: a string is a reply, and a `Call` a tool call.
"""

import html
import json
import os
import re
import select
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.plugin import require
from support.rig import PATIENCE_SECONDS

SUMMARY = "Some work was done."
_ESCAPES = re.compile(r"\x1b\[[0-9;?>]*[a-zA-Z]")


@dataclass(frozen=True)
class Call:
    name: str
    arguments: object
    tokens: int = 100  # the size of the context that the API reports; a large one compacts
    until: str = ""  # it is repeated until a request holds this text, and then left out


def _strings(node):
    if isinstance(node, str):
        yield node
    elif isinstance(node, list | dict):
        for item in node.values() if isinstance(node, dict) else node:
            yield from _strings(item)


def _stream(*events):
    frames = (f"data: {e if isinstance(e, str) else json.dumps(e)}\n\n" for e in events)
    return "text/event-stream", "".join(frames)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        content_type, text = self.server.rig.answer(self.path, body)
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        self.send_error(404)

    def do_CONNECT(self):
        self.send_error(403)

    def log_message(self, *args):
        """Keep test output quiet."""


class Terminal:
    """The user's side of an interactive session."""

    def __init__(self, descriptor):
        self.descriptor, self.shown = descriptor, b""

    def text(self):
        return _ESCAPES.sub("", self.shown.decode("utf-8", "replace"))

    def wait(self, is_done, pressing=""):
        deadline, next_press = time.monotonic() + PATIENCE_SECONDS, time.monotonic() + 0.4
        while not is_done():
            assert time.monotonic() < deadline, self.text()[-2000:]
            if select.select([self.descriptor], [], [], 0.05)[0]:
                self.shown += os.read(self.descriptor, 1 << 16)
            if pressing and time.monotonic() > next_press:
                os.write(self.descriptor, pressing.encode())
                next_press = time.monotonic() + 0.4


class AgentRig:
    """A context manager. A host supplies `configure`, `kind`, `encode` and `arguments`."""

    def __init__(self, rig):
        variable = f"{self.name.upper()}_BIN"
        self.binary = require(os.environ.get(variable), f"{variable} names no CLI")
        self.home, self.project = rig.home, rig.project
        self.config = self.home / f".{self.name}"
        self.config.mkdir(exist_ok=True)
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.rig, self.url = self, f"http://127.0.0.1:{self.server.server_port}"
        self.env = {k: v for k, v in rig.env.items() if not k.startswith(("CLAUDE", "ANTHROPIC"))}
        self.env |= {"HTTPS_PROXY": self.url, "LANG": "C.UTF-8"}
        self.script, self.requests, self.count, self.lock = [], [], 0, threading.Lock()
        self.configure()

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exc):
        self.server.shutdown()
        self.server.server_close()

    def answer(self, path, body):
        with self.lock:
            self.count += 1
            kind, step = self.kind(path, body), SUMMARY
            if kind == "turn":
                self.requests.append(html.unescape("\n".join(_strings(body))))
                step = self._next_step(self.requests[-1])
            return self.encode(step, path, body)

    def _next_step(self, request):
        while self.script and (awaited := getattr(self.script[0], "until", "")):
            if awaited not in request:
                return self.script[0]
            self.script.pop(0)
        return self.script.pop(0) if self.script else "(unscripted)"

    def wait_for(self, text):
        return replace(self.shell("sleep 0.2"), until=text)

    def cli(self, *args):
        done = subprocess.run(
            [self.binary, *args],
            cwd=self.project,
            env=self.env,
            input="",
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_SECONDS,
        )
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
        return done

    def run(self, prompt, script, *options):
        """The text of each request of the agent's loop."""
        self.script, self.requests = list(script), []
        self.cli(*options, *self.arguments(prompt))
        assert self.script == []
        return self.requests

    @contextmanager
    def terminal(self, prompt, script):
        """As a person starts it. They quit once the last turn's hook has run."""
        termios = pytest.importorskip("termios")
        self.script, self.requests = list(script), []
        ours, theirs = os.openpty()
        size = b"".join(n.to_bytes(2, sys.byteorder) for n in (50, 200, 0, 0))
        pytest.importorskip("fcntl").ioctl(theirs, termios.TIOCSWINSZ, size)
        command = [self.binary, *self.arguments(prompt, "-i")]
        options = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        env, terminal = self.env | {"TERM": "xterm-256color"}, Terminal(ours)
        cli = subprocess.Popen(
            command, cwd=self.project, env=env, start_new_session=True, **options
        )
        try:
            stopped = self._last_stop()
            yield terminal
            terminal.wait(lambda: not self.script and self._last_stop() != stopped)
            terminal.wait(lambda: cli.poll() is not None, pressing="\x03")
        finally:
            with suppress(ProcessLookupError):
                os.killpg(cli.pid, signal.SIGKILL)
            cli.wait()
            os.close(ours)
            os.close(theirs)

    def _last_stop(self):
        beats = self.home.glob(f"**/heartbeat-{self.name}/*")
        return [beat.stat().st_mtime for beat in beats if beat.name in ("Stop", "AfterAgent")]

    def converse(self, prompt, script):
        with self.terminal(prompt, script):
            return self.requests


class Codex(AgentRig):
    name, full_context = "codex", 150_000

    def configure(self):
        # As the SDK does. A plain `codex exec` is a script, whose prompts state no rules.
        self.env |= {"MOCK_KEY": "made-up", "CODEX_INTERNAL_ORIGINATOR_OVERRIDE": "codex_sdk_ts"}
        (self.config / "config.toml").write_text(
            'model = "gpt-6.3-astra"\nmodel_provider = "mock"\napproval_policy = "never"\n'
            'model_auto_compact_token_limit = 100000\nsandbox_mode = "workspace-write"\n'
            "mcp_optional_startup_grace_ms = 60000\n"  # a script outruns a server's start
            "check_for_update_on_startup = false\nanalytics.enabled = false\n"
            "feedback.enabled = false\n[features]\napps = false\nremote_plugin = false\n"
            "daemon_auto_start = false\ndaemon_updates = false\n"
            f'[model_providers.mock]\nname = "mock"\nbase_url = "{self.url}/v1"\n'
            'env_key = "MOCK_KEY"\nwire_api = "responses"\n'
        )

    def install_plugin(self, source):
        self.cli("plugin", "marketplace", "add", str(source))
        self.cli("plugin", "add", "rainman@rainman")

    def approve(self, server):
        """Record what a user's approval of the hooks, and of the server's tools, records."""
        hello = {"clientInfo": {"name": "rig", "version": "0"}}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        command = [self.binary, "app-server"]
        with subprocess.Popen(command, cwd=self.project, env=self.env, text=True, **pipes) as app:
            for n, (method, params) in enumerate([("initialize", hello), ("hooks/list", {})]):
                message = json.dumps({"id": n, "method": method, "params": params})
                print(message, file=app.stdin, flush=True)
                reply = next(r for r in map(json.loads, app.stdout) if r.get("id") == n)
            app.terminate()
        [listed] = reply["result"]["data"]
        assert listed["warnings"] == listed["errors"] == []
        path = self.config / "config.toml"
        text, table = path.read_text("utf-8"), f"[{server}]\n"
        text += "" if table in text else f"\n{table}"
        text = text.replace(table, f'{table}default_tools_approval_mode = "approve"\n')
        for hook in listed["hooks"]:
            text += f"\n[hooks.state.{json.dumps(hook['key'])}]\n"
            # A plugin's hook has a second hash, of the plugin's files.
            hashes = zip(("hash", "content_hash"), hook["currentHash"].split("/"), strict=False)
            text += "".join(f'trusted_{name} = "{value}"\n' for name, value in hashes)
        path.write_text(text, "utf-8")

    def shell(self, command, tokens=100):
        return self._from_javascript("exec_command", {"cmd": command}, tokens)

    def edit(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
        return self._from_javascript("apply_patch", patch)

    def remember(self, content):
        return self._from_javascript("mcp__rainman__remember", {"content": content})

    def _from_javascript(self, name, arguments, tokens=100):
        return Call("exec", f"text(await tools.{name}({json.dumps(arguments)}));", tokens)

    def arguments(self, prompt):
        return ["exec", prompt]

    converse = AgentRig.run

    def kind(self, path, body):
        is_summary = "CONTEXT CHECKPOINT COMPACTION" in json.dumps(body["input"][-1:])
        return "summary" if is_summary else "turn"

    def encode(self, step, path, body):
        n, tokens = self.count, getattr(step, "tokens", 100)
        if isinstance(step, str):
            content = [{"type": "output_text", "text": step}]
            item = {"type": "message", "role": "assistant", "id": f"msg_{n}", "content": content}
        else:
            item = {"type": "custom_tool_call", "name": step.name, "input": step.arguments}
            item["call_id"] = f"call_{n}"
        usage = {"input_tokens": tokens, "output_tokens": 10, "total_tokens": tokens + 10}
        return _stream(
            {"type": "response.created", "response": {"id": f"resp_{n}"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{n}", "usage": usage}},
        )


class Copilot(AgentRig):
    name, full_context = "copilot", 125_000

    def configure(self):
        self.env |= {
            "COPILOT_OFFLINE": "true",  # no login, telemetry or update
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "claude-sonnet-4.5",
            "COPILOT_PROVIDER_BASE_URL": f"{self.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "made-up",
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "128000",
            # It unpacks itself on first use, which takes seconds.
            "COPILOT_PKG_CACHE_HOME": os.path.join(os.path.dirname(self.binary), "..", ".cache"),
        }
        (self.config / "config.json").write_text(
            json.dumps({"trustedFolders": [str(self.project)]})
        )

    def install_plugin(self, source):
        self.cli("plugin", "marketplace", "add", str(source))
        self.cli("plugin", "install", "rainman@rainman")

    def shell(self, command, tokens=100):
        return Call("bash", {"command": command, "description": "Run it"}, tokens)

    def edit(self, path, old, new):
        return Call("edit", {"path": str(self.project / path), "old_str": old, "new_str": new})

    def remember(self, content):
        return Call("rainman-remember", {"content": content})

    def arguments(self, prompt, mode="-p"):
        return ["--allow-all-tools", "--allow-all-paths", mode, prompt]

    def kind(self, path, body):
        if "<overview>" in json.dumps(body["messages"][-1]):
            return "summary"
        return "turn" if body.get("tools") else "side"

    def encode(self, step, path, body):
        n, tokens = self.count, getattr(step, "tokens", 100)
        message, finish = {"role": "assistant", "content": step}, "stop"
        if isinstance(step, Call):
            function = {"name": step.name, "arguments": json.dumps(step.arguments)}
            call = {"index": 0, "id": f"call_{n}", "type": "function", "function": function}
            message, finish = message | {"content": None, "tool_calls": [call]}, "tool_calls"
        usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
        head = {"id": f"chat_{n}", "created": 1, "model": body["model"]}
        if not body.get("stream"):
            choice = {"index": 0, "message": message, "finish_reason": finish}
            return "application/json", json.dumps(head | {"choices": [choice], "usage": usage})
        head["object"] = "chat.completion.chunk"
        first = head | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]}
        last = head | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}
        return _stream(first, last | {"usage": usage}, "[DONE]")


class Gemini(AgentRig):
    name, full_context = "gemini", 600_000

    def configure(self):
        self.env |= {"GEMINI_API_KEY": "made-up", "GOOGLE_GEMINI_BASE_URL": self.url}
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
        }
        (self.config / "settings.json").write_text(json.dumps(settings))
        trusted = {str(self.project.parent): "TRUST_FOLDER"}
        (self.config / "trustedFolders.json").write_text(json.dumps(trusted))

    def shell(self, command, tokens=100):
        return Call("run_shell_command", {"command": command}, tokens)

    def edit(self, path, old, new):
        change = {"old_string": old, "new_string": new, "instruction": "Change it."}
        return Call("replace", {"file_path": path, **change})

    def remember(self, content):
        return Call("mcp_rainman_remember", {"content": content})

    def arguments(self, prompt, mode="-p"):
        return ["--approval-mode", "yolo", mode, prompt]

    def resume(self, prompt, script):
        return self.run(prompt, script, "--resume", "latest")

    def kind(self, path, body):
        return "turn" if "streamGenerateContent" in path else "summary"

    def encode(self, step, path, body):
        if "countTokens" in path:
            return "application/json", json.dumps({"totalTokens": len(json.dumps(body)) // 4})
        part, tokens = {"text": step}, getattr(step, "tokens", 100)
        if isinstance(step, Call):
            part = {"functionCall": {"name": step.name, "args": step.arguments}}
        reply = {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": tokens, "totalTokenCount": tokens},
        }
        return _stream(reply) if "stream" in path else ("application/json", json.dumps(reply))
