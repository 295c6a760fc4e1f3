"""Judging a value: is it a stand-in, a piece of code, or something that could open a door?"""

from rainman_core.redaction.spans import MASK, compiled

# A verdict rests on this many characters, which keeps the cost of each candidate bounded.
SAMPLE = 160

_STAND_IN = (
    r"\$[{(]|\$(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*|\d)(?:$|[\s:./@\\-])|%\w+%|%[sdvq]$|%\("
    r"|[#@]?\{\{|[#@]?\{[\w.\[\]'\"()]*(?:\}|$)|<[\w .:/|-]*(?:>|$)|<%|\[[A-Za-z _-]*\]?$"
    r"|[ -/:-@\[-`{-~xX•●…]*$|![A-Z][a-z]+$|![a-z]+$|[\w-]{0,16}(?:\.\.\.|…|\*\*\*|[_.-][xX]{3,}$)"
    r"|(?i:(?:[a-z]{1,8}[_-]){0,2}(?:your|insert|replace|enter)[a-z_ -]*$|[a-z_-]*[_-]here$)"
)
_PLAIN_WORDS = frozenset(
    """true false yes no on off none null nil undefined empty blank unset missing required optional
    str string text bytes int integer number bool boolean any object char varchar secretstr
    redacted hidden masked removed placeholder example todo tbd value env default auto always never
    include omit same-origin inherit read write enabled disabled invalid incorrect wrong expired
    unknown error failed ok await new lambda not bearer basic password pass pwd passwd token secret
    key""".split()  # noqa: SIM905
)
_PATH = r"(?:~|\.{1,2})?/[a-z_.][\w.-]*(?:/|$)|/Users/|~/|\.\.?[/\\]|[A-Za-z]:[\\/]|\\\w+\\|\w+://"
_FILE = r"[\w./\\-]+\.(?:pem|key|json|txt|ya?ml|xml|py|[jt]sx?|go|java|rs|rb|exs?|md)(?::\d+)*$"
_DOT = r"(?:\??\.|::|->)"
_CODE = (
    rf"[&*@:(\[!]{{0,2}}[A-Za-z_]\w*(?:{_DOT}[A-Za-z_]\w*)*(?:\?\.|!)?"
    r"(?:\((?:[\w.,=*]*\)[)!?]*(?:$|[.\[])|[A-Za-z_.:]*(?:$|[(\[]))|\[[A-Za-z_]*(?:[+-]?\d)?(?:\]|$)"
    r"|<[A-Za-z]+[<>,]|\{[A-Za-z]*(?:=|$))"
    rf"|[&*@]?[A-Za-z_]\w*(?:{_DOT}[A-Za-z_]+\d?)+!?$"
    r"|\([A-Za-z_]+(?:$|[):,])|[A-Z][a-z]+\d{1,2}Array|[\w.]+\(\)"
)
# A version, an algorithm, "32-byte" or "and/or".
_TERM = (
    r"(?i)(?:v?\d[\d.]*(?:-?[a-z]{1,8}\d?)?|v?\d+-[a-z-]+|[a-z]+(?:['/][a-z]+)+|[a-z-]+[)}\]]+"
    r"|[a-z]\d{1,2}[a-z](?:-[a-z]+)+"
    r"|(?:sha|md|aes|aws|rsa|hs|rs|es|ed|base|utf|oauth|argon|pbkdf)-?\d{1,5}[a-z]{0,2}(?:[.-]\w+)*)$"
)
_VERSION_OR_DATE = (
    r"[~^<>=v]{0,2}\d{1,4}(?:\.\d{1,4}){1,3}(?:$|[-+:][\w.:-]+$)|\d{4}-\d\d-\d\d(?:$|T)"
)
_HEX = r"[0-9a-f]{24,}$"
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"


def is_stand_in(value: str) -> bool:
    """A variable, a template slot, a mask, a type or a switch: it stands where a secret would."""
    value = value[:SAMPLE]
    return (
        value.lower() in _PLAIN_WORDS
        or value.startswith(MASK[:-1])
        or bool(compiled(_STAND_IN).match(value))
    )


def is_location(value: str) -> bool:
    """A path, a file name or a URL: it says where a secret is kept."""
    if compiled(r"[A-Za-z0-9+/=]{32,}$").match(value) and looks_random(value, 2.8):
        return False  # base64 can start with a slash
    return bool(compiled(_PATH).match(value) or compiled(_FILE).match(value))


def is_code(value: str) -> bool:
    """A call, a subscript or an attribute, such as `os.environ[` or `self.password`."""
    found = compiled(_CODE).match(value)
    return found is not None and not (len(found[0]) >= 20 and looks_random(found[0], 2.6))


def is_wordy(value: str) -> bool:
    """Only letters and separators, as in a word or an identifier."""
    return bool(compiled(r"[A-Za-z_. -]+").fullmatch(value)) and not looks_random(value, 2.6)


def looks_random(value: str, piece_length: float = 3.3) -> bool:
    """Names are made of words, while generated text changes case or kind every other character."""
    pieces = compiled(_PIECE).findall(value[:SAMPLE])
    joined = "".join(pieces).lower()
    if len(joined) < 12:
        return False
    # Words are about two fifths vowels, and random letters one fifth.
    if sum(map(joined.count, "aeiou")) < len(joined) / 4:
        if max(map(len, pieces)) >= 16 and not joined.isdigit():
            return True
        piece_length *= 1.7 if value.isalnum() else 1
    return len(joined) / len(pieces) < piece_length or bool(compiled(_HEX).match(value))


def looks_secret(value: str) -> bool:
    """Enough like a credential to be masked on a hint: not a word, a number or a version."""
    value = value[:SAMPLE]
    if len(value) < 6 or is_stand_in(value) or is_location(value) or is_code(value):
        return False
    if is_wordy(value) or not value.isascii() or " " in value:
        return False
    return any(map(str.isalpha, value)) and not (compiled(_TERM).match(value) or is_version(value))


def is_version(value: str) -> bool:
    return bool(compiled(_VERSION_OR_DATE).match(value))
