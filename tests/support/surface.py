"""The public surface, as lines. Each is a promise of its own, so that an addition changes none."""

import inspect
import json
import re

import click

import rainman
from rainman.cli.app import ALIASES
from rainman_core.project.settings import SETTINGS
from support.manual import PAGES, ROOT
from support.reference import command_contexts

_OPAQUE = ("metadata", "explain", "links", "top_tags", "env")  # their keys are private, or data
_RECORD = rainman.Memory("").to_dict().keys()
_SOURCES = ("rainman", "rainman_core", "ingest", "hooks", "mcp_server", "scripts")
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array"}
_TYPES |= {dict: "object", type(None): "null"}


def declared():
    """All that can be read from the code without running it."""
    return {*_commands(), *_mcp(), *_settings(), *_python(), *_plugin()}


def json_fields(name, value, path=""):
    """Each path in a JSON value, with its type. A whole record's fields are listed only once."""
    is_record = isinstance(value, dict) and value.keys() >= _RECORD
    yield f"{name}: {path or '.'} {'record' if is_record else _TYPES[type(value)]}"
    if isinstance(value, list):
        for item in value:
            yield from json_fields(name, item, f"{path}[]")
    elif isinstance(value, dict) and path.rpartition(".")[2] not in _OPAQUE:
        for key, item in value.items():
            owner, start = ("json record", "") if is_record and key in _RECORD else (name, path)
            yield from json_fields(owner, item, f"{start}.{key}")


def _commands():
    yield from (f"command rainman {alias}: same as {name}" for alias, name in ALIASES.items())
    for context in command_contexts():
        start = f"command {context.command_path}"
        yield start
        arguments = [each for each in context.command.params if isinstance(each, click.Argument)]
        for parameter in context.command.params:
            if parameter in arguments:
                name = f"argument {arguments.index(parameter) + 1}"
                yield f"{start}: {name} {_takes(parameter)}"
            else:
                name = max(parameter.opts, key=len)
                yield f"{start}: {name} {_takes(parameter)}"
                others = [
                    each for each in parameter.opts + parameter.secondary_opts if each != name
                ]
                yield from (f"{start}: {name} is also {other}" for other in others)
            choices = getattr(parameter.type, "choices", ())
            yield from (f"{start}: {name} may be {choice}" for choice in choices)


def _takes(parameter):
    words = ["flag" if getattr(parameter, "is_flag", False) else "value"]
    words += ["repeated"] if parameter.multiple or parameter.nargs == -1 else []
    words += ["required"] if parameter.required else []
    if type(parameter.default) in (int, str):  # what stands for "none" differs between clicks
        words.append(f"default={parameter.default!r}")
    return ", ".join(words)


def _mcp():
    from rainman_mcp import resources
    from rainman_mcp.tools import TOOLS

    for tool in TOOLS:
        yield f"mcp tool {tool.name}: {tool.effect}, requires {sorted(tool.required)}"
        for name, schema in tool.properties.items():
            start = f"mcp tool {tool.name}: {name}"
            default = f", default={schema['default']!r}" if "default" in schema else ""
            yield f"{start} {schema['type']}{default}"
            yield from (f"{start} may be {choice}" for choice in schema.get("enum", ()))
    yield from (f"mcp resource {each.uri}" for each in resources.RESOURCES)
    yield from (f"mcp resource {each.uri_template}" for each in resources.TEMPLATES)
    for prompt in resources.PROMPTS:
        yield f"mcp prompt {prompt.name}({', '.join(each.name for each in prompt.arguments or ())})"


def _settings():
    for name, setting in SETTINGS.items():
        yield f"setting {name}: default={json.dumps(setting.default)}, shared={setting.shared}"
        yield from (f"setting {name}: may be {choice}" for choice in setting.choices)
    code = [path for folder in _SOURCES for path in (ROOT / folder).rglob("*.py")]
    read = _variables_in([*code, ROOT / "scripts" / "rainman"])
    yield from (f"variable {name}" for name in read & _variables_in(PAGES))


def _variables_in(paths):
    text = b" ".join(path.read_bytes() for path in paths)
    return {name.decode() for name in re.findall(rb"RAINMAN_[A-Z_]+", text)}


def _python():
    yield from (f"python rainman.{name}" for name in rainman.__all__)
    for name, method in inspect.getmembers(rainman.Rainman, inspect.isfunction):
        if name == "__init__" or not name.startswith("_"):
            yield f"python Rainman.{name}: returns {method.__annotations__['return']}"
            for place, each in enumerate(list(inspect.signature(method).parameters.values())[1:]):
                where = "keyword" if each.kind == each.KEYWORD_ONLY else f"argument {place + 1}"
                yield f"python Rainman.{name}: {where} {each.replace(annotation=each.empty)}"
    memory = rainman.Memory("")
    hit = rainman.Hit(memory, 0.0, {})
    for thing, names in ((memory, memory.to_dict()), (hit, ["memory", "score", "explain"])):
        present = [name for name in [*names, "to_dict"] if hasattr(thing, name)]
        yield from (f"python {type(thing).__name__}.{name}" for name in present)


def _plugin():
    yield from (f"skill /rainman:{path.parent.name}" for path in ROOT.glob("skills/*/SKILL.md"))
    modules = (ROOT / "rainman" / "hooks").glob("[a-z]*.py")
    yield from (f"module rainman.hooks.{path.stem}" for path in modules)
