"""Values given to a secret's name: in env files, YAML, JSON, XML, code, URLs and command flags."""

import re
from collections.abc import Iterator

from rainman_core.redaction import names, values
from rainman_core.redaction.spans import Span, compiled

_NAME_REST = r"[\w.-]{0,48}"
_QUOTE = r"\\{0,3}[\"'`]"
_TYPE = r"(?::[ ]?&?[A-Za-z]{3,9}|[ ]string)(?=[ ]=[ ]|=[\"'])"
_SIGN = (
    rf"(?:{_TYPE})?[ \t]{{0,40}}(?P<sign>:=|=>|<-|:-|\?=|=(?!=)|:(?!:))(?:\*\*(?= ))?[ \t]{{0,40}}"
)
# A YAML block, or a value that a formatter moved down.
_NEXT_LINE = r"[|>]-?\n[ \t]{1,40}|\n[ \t]{1,40}(?=[\"']|[!-9;<>-~]{6,160}(?:\n|$))"
# An XML element, a name and value pair, or the next argument of a call.
_PAIR = (
    r"(?:</name>\s{0,40}<value)?>|(?:\s|\\n){1,40}value(?:=|:[ ])|,\s{1,40}\"value\":[ ]?"
    r"|(?<=[\"']),[ ]?(?=[\"'])|\((?=[\"'])"
)
_SEPARATOR = (
    rf"(?:{_QUOTE})?\]?\*{{0,2}}"
    rf"(?:{_SIGN}(?:{_NEXT_LINE})?|(?P<pair>{_PAIR})|(?P<space>[ \t]{{1,8}}))"
    rf"(?:(?:Bearer|Basic|Token)[ ])?(?:[bru@]?(?P<quote>{_QUOTE})(?:\"\"|'')?)?"
)
# A backslash or a quote inside a bare value, as opposed to one that ends it.
_INNER = r"\\(?![n\"'\\])|[\"'](?<=\w.)(?=\w)"
_DIRECTIVES = ("requirepass", "masterauth", "rootpw", "bindpw")
_SETTER = r"(?:\b(?:ENV|ARG|setx?|setenv|export)|\bset -\w+|\bconfig(?:ure)? (?:set|--\w+))[ ]$"
_NAMES_A_SECRET = r"(?i)pass|pwd|secret|token|key|cred|auth"
_SURELY_A_CREDENTIAL = r"(?i)(?:api|access|auth|secret|db).?(?:key|tok|pa)|^Pwd$"
_SETS_BY_NAME = r"(?i)(?:set|put|def|env)[\w.]{0,80}\(.$"
_SQL_TYPE_OR_SYNTAX = r"(?i)(?:n?(?:var)?char2?|(?:var)?binary)\((?:\d+|max)\b|[a-z]+\(\W\)?$"
_COMMAND = r"[a-z][\w-]{1,20}(?: [a-z]{2,20}){0,3} --?[a-z]{1,20} "  # that makes or fetches it
_SENTENCE = (
    r"(?i)\b(?:pass\w+|secret|is|must|should|be|not|the|required|invalid|please|your|for|to)\b"
)


def find(text: str, lowered: str) -> Iterator[Span]:
    done = 0
    for stem in _stems(lowered):
        if stem < done:
            continue
        done = _end(_NAME_REST, text, stem)
        separator = compiled(_SEPARATOR).match(text, done)
        if separator and (span := _secret_after(text, stem, separator)):
            done = span[1]
            yield span


def is_secret_field(name: str, value: str) -> bool:
    """Whether a string literal is a secret, going by the name that it is given."""
    level = names.strength(name[-80:])
    value = value[: values.SAMPLE]
    if not level or values.is_stand_in(value) or values.is_location(value):
        return False
    if values.is_version(value) or compiled(_SQL_TYPE_OR_SYNTAX).match(value):
        return False
    if values.is_dummy(value) or values.is_syntax(value) or compiled(_COMMAND).match(value):
        return False
    if level == names.HINT:
        return _is_generated(name, value)
    if values.is_wordy(value.rstrip("?!")) and " " in value:
        return level == names.PASSWORD and not compiled(_SENTENCE).search(value)
    if compiled(r"[A-Z]+(?:_[A-Z]+)+$").match(value) and _is_reference(value):
        return False
    if level == names.PASSWORD:
        is_issued = "secret" in name.lower() and compiled(r"[_-]").search(value)
        return len(value) >= 3 and not (is_issued and values.is_dummy_token(value))
    if values.is_dummy_token(value):
        return False
    if name.lower() in ("auth", "authorization") and value.isalpha() and values.is_wordy(value):
        return False  # the name of a scheme or a provider
    if name.isupper() or compiled(_SURELY_A_CREDENTIAL).search(name):
        return len(value) >= 6 and " " not in value and not _is_setting(value)
    if len(value) < 12 and name.lower() in ("auth", "authorization"):
        return ":" in value
    return values.looks_secret(value) or (values.looks_random(value) and " " not in value)


def _stems(lowered: str) -> list[int]:
    # str.find is several times quicker than one pattern of alternatives.
    found = []
    for stem in [stem for stem in names.STEMS if stem in lowered]:
        position = lowered.find(stem)
        while position >= 0:
            found.append(position)
            position = lowered.find(stem, position + 1)
    return sorted(found)


def _end(pattern: str, text: str, start: int, limit: int | None = None) -> int:
    found = compiled(pattern).match(text, start, len(text) if limit is None else start + limit)
    return found.end() if found else start


def _secret_after(text: str, stem: int, separator: re.Match[str]) -> Span | None:
    head = text[max(stem - 80, 0) : stem].rpartition("\n")[2]
    lead = head[: len(head) - _end(_NAME_REST, head[::-1], 0)]
    name = head[len(lead) :] + text[stem : separator.start()]
    if not names.strength(name) or not _assigns(lead, name, separator):
        return None
    start = separator.end()
    pattern = _value_pattern(lead, separator)
    sample = text[start : _end(pattern, text, start, values.SAMPLE)]
    if separator["quote"]:
        # `"password: " + value` closes a string rather than opening one.
        closes = compiled(r"[\s,);]|\\n|\+[A-Za-z_.]*(?:$|[\s+)])").match(sample)
        if closes or not is_secret_field(name, sample):
            return None
        return start, _end(pattern, text, start)
    value = _trimmed(sample)
    after = text[start + len(value) : start + len(value) + 8]
    if not _is_bare_secret(lead, name, separator, value, after):
        return None
    return start, start + len(_trimmed(text[start : _end(pattern, text, start)]))


def _value_pattern(lead: str, separator: re.Match[str]) -> str:
    if quote := separator["quote"]:
        return rf"(?:(?!{re.escape(quote)})(?:[^\n\\\"'`]+|\\.|[^\n]))*"
    if (separator["pair"] or "").endswith(">"):
        return r"[^<\s]*(?=</)"
    # A URL's query and a connection string have separators of their own.
    stop = "&#" if lead.endswith(("?", "&")) else ""
    semicolon = "" if lead.endswith(";") else r"|;(?![A-Z][\w ]{2,24}=)"
    return rf"(?:[^\s\"'`\\;{stop}]+{semicolon}|{_INNER})*"


def _trimmed(value: str) -> str:
    return value.rstrip(",;.:)}]") if "(" not in value else value.rstrip(",;.")


def _assigns(lead: str, name: str, separator: re.Match[str]) -> bool:
    """Whether the separator hands a value to the name, and does not merely follow it."""
    if separator["space"]:
        if separator[0].startswith("`"):  # the name ends a code span, and a sentence goes on
            return False
        if name.startswith("-"):
            return not name.startswith(("--no-", "--ask-", "--with-", "--show-", "--use-"))
        directive = name in _DIRECTIVES or ("_" in name and not name.startswith("test"))
        return bool(compiled(_SETTER).search(lead)) or (directive and not lead.strip())
    pair = separator["pair"] or ""
    if pair == "(":
        return bool(compiled(r"(?i)(?:^|\.)(?:set|with)_?[a-z]+$").search(name))
    if pair.rstrip() == ",":
        return name.startswith("--") or bool(compiled(_SETS_BY_NAME).search(lead))
    if pair == ">":
        return lead.endswith("<")
    if separator[0] == ":" and compiled(r"\w:$").search(lead):
        return False  # a Maven coordinate, an ARN, a task's name
    if separator[0] == ":" and lead.endswith("${"):
        return not separator.string.startswith(("+", "?"), separator.end())  # the shell's tests
    # Test runners print `PASS: name`, and `/etc/passwd: ...` opens an error message.
    return separator["sign"] != ":" or not (name == "PASS" or lead.endswith(("/", "\\")))


def _is_bare_secret(lead: str, name: str, separator: re.Match[str], value: str, after: str) -> bool:
    """An unquoted value may also be a variable, or the next word of a sentence."""
    if name.lower().endswith("cookie") and compiled(values.COOKIE_ATTRIBUTE).match(value):
        return False
    if compiled(r"--|[{\[]|-[a-zA-Z]$|\w+=%\w$|len(?:gth)?=").match(value) or not is_secret_field(
        name, value
    ):
        return False
    if after.startswith("...") or (value.startswith("@") and values.is_wordy(value[1:])):
        return False  # cut short by its writer, or Ruby's variable
    is_env = separator[0] == "=" and (name.isupper() or lead.endswith((";", "?", "&")))
    if values.is_code(value):
        return is_env and not compiled(r"(?i)[(\[]|env|conf|settings|self|this").search(value)
    if value.isdigit():
        return len(value) >= 4
    if compiled(r"\d{1,3}[-+]\d{0,3}$").match(value):  # "Password: 8-64 characters"
        return False
    is_variable = compiled(r"[a-z]{2,}\d*(?:[A-Z][a-z]{2,}\d*){0,4}[A-Z][a-z]{2,}$").match(value)
    if is_variable and separator[0].endswith(" ") and after.startswith((",", ";", ")", " }")):
        return False
    if not values.is_wordy(value):
        return value.isascii() or separator[0] == "=" or any(map(str.isdigit, value))
    return is_env or _is_word_meant_literally(lead, name, separator, value, after)


def _is_word_meant_literally(
    lead: str, name: str, separator: re.Match[str], value: str, after: str
) -> bool:
    in_code = after.startswith((",", ")", ";", "}", " }")) or lead.endswith("(")
    if in_code or (not name.isupper() and _is_reference(value)):
        return False
    if separator["space"] and not name.startswith("-"):
        return lead.endswith(("ENV ", "setx ")) or name in _DIRECTIVES
    if separator["space"]:
        # In a command, a flag follows the program or another flag's value, not "the" or "use".
        in_prose = compiled(r"(?i)(?:^|\b(?:the|an?|use|pass|with|add|so|and|or|of|for) |`)$")
        return not in_prose.search(lead) and not after.startswith(".") and len(value) > 3
    if separator[0] == "=" or separator["pair"]:
        return True
    # Alone on its line, as in YAML or an INI file.
    return not lead.strip(" \t-") and after.lstrip(" ")[:1] in ("", "\n", "#")


def _is_reference(value: str) -> bool:
    """An identifier that itself names a secret: `password=db_password`."""
    compound = "_" in value or not (value.islower() or value.isupper())
    return compound and bool(compiled(_NAMES_A_SECRET).search(value))


def _is_setting(value: str) -> bool:
    """A dotted configuration key, as Java keeps in constants named `..._KEY`."""
    return bool(compiled(r"[a-z][a-z-]*\d?(?:\.[a-zA-Z][a-zA-Z-]*\d?)+$").match(value))


def _is_generated(name: str, value: str) -> bool:
    value = value.partition(",")[0]  # the first of a list speaks for the rest
    if len(value) < 16 or not compiled(r"[\w+/=%.~-]+$").match(value) or _is_setting(value):
        return False
    if compiled(r"(?:0x)?[0-9a-fA-F-]+$").match(value):
        # A hash or a UUID is a secret only as SOMETHING_KEY, or as a URL's signature.
        telling = compiled(r"(?i)..keys?$|-signature$|secret|token|salt")
        return len(value) >= 32 and bool(telling.search(name))
    if compiled(r"(?:[a-z0-9_.]+[/-]){3}").match(value):  # a cache key or an object's path
        return False
    runs = re.split(r"[./_-]" if value.islower() else r"[./]", value)
    return values.looks_random(value) and any(len(run) >= 12 for run in runs)
