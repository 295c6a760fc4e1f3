"""The parts of the manual between `<!-- generated: NAME -->` and `<!-- end -->`."""

import inspect
import json
import os
import re
import textwrap
from pathlib import Path
from unittest import mock

import click

from rainman.cli import options
from rainman.cli.app import app
from rainman.setup.agents import AGENTS
from rainman.setup.hosts import HOSTS
from rainman_core.project.settings import SETTINGS
from support.limits import limits
from support.manual import ROOT

PAGES = [ROOT / "docs" / "reference.md"]
_BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def regenerated(page):
    writers = {"commands": _commands, "mcp": _mcp, "settings": _settings}
    writers |= {"hosts": _hosts, "limits": _limits}
    text = page.read_text(encoding="utf-8")
    return _BLOCK.sub(lambda block: f"{block[1]}{writers[block[2]]()}{block[3]}", text)


def command_contexts(parent=None):
    """A context for each command and subcommand, in the order of `--help`."""
    parent = parent or click.Context(app, info_name="rainman")
    for name in parent.command.list_commands(parent):
        context = click.Context(parent.command.get_command(parent, name), parent, name)
        yield context
        if isinstance(context.command, click.Group):
            yield from command_contexts(context)


def _table(heads, rows):
    lines = [f"| {' | '.join(cell.replace('|', chr(92) + '|') for cell in row)} |" for row in rows]
    return "\n".join([f"| {' | '.join(heads)} |", "|---" * len(heads) + "|", *lines]) + "\n"


def _option_lines(context):
    shown = [each for each in context.command.params if isinstance(each, click.Option)]
    return [_option_line(each, context) for each in shown if not each.hidden]


def _option_line(option, context):
    value = "" if option.is_flag else f" {option.make_metavar(context)}"
    default = f" Default: {option.default}." if option.show_default else ""
    return f"- `{', '.join(option.opts + option.secondary_opts)}{value}`: {option.help}{default}\n"


def _lines_added_by(decorator):
    return _option_lines(click.Context(decorator(click.Command("any"))))


def _commands():
    filters, (style,) = map(_lines_added_by, (options.filter_options, options.format_option))
    parts = ["`[FILTERS]` below stands for these:\n", "".join(reversed(filters))]
    for context in command_contexts():
        rows = _option_lines(context)
        usage = [
            word for word in context.command.collect_usage_pieces(context) if "OPT" not in word
        ]
        for word, shared in (("[FILTERS]", filters), ("[--format FORMAT]", [style])):
            if all(row in rows for row in shared):
                usage.append(word)
                rows = [row for row in rows if row not in shared]
        about = " ".join(inspect.cleandoc(context.command.help).partition("\b")[0].split())
        line = " ".join([context.command_path, *usage])
        parts.append(f"**`{line}`**\n\n{textwrap.fill(about, 110, break_on_hyphens=False)}\n")
        if rows:
            parts.append("".join(rows))
    return "\n".join(parts)


def _argument(name, schema, required):
    sort = ", ".join(schema["enum"]) if "enum" in schema else schema["type"]
    default = f"default {schema['default']}" if "default" in schema else ""
    notes = [sort, "required" if name in required else default, schema.get("description")]
    return f"`{name}` ({'; '.join(filter(None, notes))})"


def _mcp():
    from rainman_mcp import resources
    from rainman_mcp.tools import TOOLS

    tools = []
    for tool in TOOLS:
        arguments = (_argument(*each, tool.required) for each in tool.properties.items())
        tools.append((f"`{tool.name}`", tool.description, "<br>".join(arguments)))
    others = [(f"`{each.uri}`", each.description) for each in resources.RESOURCES]
    others += [(f"`{each.uri_template}`", each.description) for each in resources.TEMPLATES]
    for prompt in resources.PROMPTS:
        names = ", ".join(argument.name for argument in prompt.arguments or ())
        others.append((f"`{prompt.name}({names})`", prompt.description))
    heads = ("Tool", "Does", "Arguments")
    return f"{_table(heads, tools)}\n{_table(('Resource or prompt', 'Gives'), others)}"


def _settings():
    rows = []
    for name, setting in SETTINGS.items():
        choices = ", ".join(f"`{choice}`" for choice in setting.choices)
        meaning = f"{setting.help} One of {choices}." if choices else setting.help
        default = json.dumps(setting.default).strip('"')
        rows.append((f"`{name}`", f"`{default}`", meaning, "yes" if setting.shared else ""))
    return _table(("Name", "Default", "Meaning", "A repository may tighten it"), rows)


def _hosts():
    # Folders differ by system, and the page must come out the same on each.
    home = Path("/~")
    with (
        mock.patch.dict(os.environ, clear=True, HOME=str(home), USERPROFILE=str(home)),
        mock.patch("sys.platform", "linux"),
        mock.patch("rainman.setup.hosts.user_config_path", _linux_config_path),
    ):
        paths = {name: host.user_file() for name, host in HOSTS.items()}
    rows = []
    for name, host in HOSTS.items():
        user_file = paths[name].as_posix().partition("/")[2]
        folder = user_file.rpartition("/")[0]
        hooks_file = f"`{folder}/{AGENTS[name].hooks_file}`" if name in AGENTS else ""
        project_file = host.project_file and f"`{host.project_file}`"
        rows.append((f"`{name}`", f"`{user_file}`", project_file, f"`{host.section}`", hooks_file))
    return _table(("`--host`", "Your file, on Linux", "A project's", "Under", "Hooks"), rows)


def _linux_config_path(name, **_):
    return Path.home() / ".config" / (name.lower() if name == "Zed" else name)


def _limits():
    return _table(("What", "Limit", "Past it"), limits())
