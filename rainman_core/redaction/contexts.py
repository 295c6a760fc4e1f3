"""Secrets known by where they stand: key blocks, URLs, headers, commands and sentences."""

from collections.abc import Callable, Iterator

from rainman_core.redaction import values
from rainman_core.redaction.spans import MASK, Span, compiled


def _given(value: str) -> bool:
    return not values.is_stand_in(value.strip("\"'"))


def _generated(value: str) -> bool:
    return values.looks_secret(value) and values.looks_random(value)


def _spoken_password(value: str) -> bool:
    is_commit_or_call = compiled(r"[0-9a-f]{7,12}$|[a-z]+\(\d*$").match(value)
    return values.looks_secret(value) and not is_commit_or_call and "\\n" not in value


def _header_token(value: str) -> bool:
    is_a_word = compiled(r"[a-z_-]+\.?$|[A-Z_]+$|base64$").match(value)
    return _given(value) and not is_a_word and not values.is_dummy_token(value)


def _cookies(value: str) -> bool:
    attribute = compiled(values.COOKIE_ATTRIBUTE)
    pairs = [pair for pair in value.split(";", 40) if not attribute.match(pair)]
    return MASK not in value and any(
        values.looks_secret(pair.partition("=")[2].partition(" ")[0]) for pair in pairs
    )


def _argument(stop: str = "") -> str:
    return rf"(?P<secret>'[^'\n]{{1,512}}'|\"[^\"\n]{{1,512}}\"|[^\s'\"`;|{stop}-][^\s'\"`]*)"


_SAME_COMMAND = r"\b(?:[^\n|;]|(?<=\\)\n){0,300}?\s"
# After mysql's -p: a port, or the rest of a long option that was typed with one dash.
_PORT_OR_LONG_OPTION = r"[\d:]{1,5}$|\d+:\d+$|(?:rotocol|ort|assword|ager|ipe)(?:=[A-Z\d]+)?$"
_BREAK = r"(?:[\s\"',+>]|\\{1,4}[nr]){0,80}"
_KEY_LABEL = r"[a-z0-9 ]{0,30}private key(?: block)?[ ]?-{3,5}"
# Each but the last has one possible end: were there more, their choices would multiply.
_KEY_HEADERS = (
    rf"(?:{_BREAK}(?:(?:proc-type|dek-info): [\w,-]{{1,100}}(?![\w,-])"
    rf"|(?:version|comment): [^\n\\]{{0,100}}(?![^\n\\]))){{0,4}}"
    rf"(?:{_BREAK}(?:proc-type|dek-info|version|comment): [^\n\\]{{0,100}})?"
)
_SPOKEN = r"[\"'`*]{0,2}(?P<secret>[^\s\"'`]{0,255}[^\s\"'`.,;:)?*])"
_PASSWORD = r"p(?:ass(?:word|wd|phrase|code)|wd?(?:(?<=\bpw)|(?<=\bpwd)))"
_IS = r"(?: (?:is|was|as|be)(?: (?:now|still|just|set to))?:?|:| [-|])"
_PURPOSE = r"(?: (?:for|of|to|on)(?: [^\s:]{1,40}){1,4}?)?"

# Words of which one must be present, a pattern over the lower-cased text, and a test of the value.
_Rule = tuple[tuple[str, ...], str, Callable[[str], bool]]

_RULES: tuple[_Rule, ...] = (
    (
        ("private key",),
        rf"(?P<secret>-{{3,5}}[ ]?begin {_KEY_LABEL}(?:(?:[^-]|-(?!--)){{16,16000}}-{{3,5}}[ ]?end "
        rf"{_KEY_LABEL}|{_KEY_HEADERS}"
        rf"(?:{_BREAK}[a-z0-9+/=]{{16,}})+(?:(?:\n|\\n)[a-z0-9+/=]{{1,15}}(?![^\n\\\"]))?))",
        bool,
    ),
    (("private-lines:",), r"private-lines: \d{1,3}\n(?P<secret>(?:[a-z0-9+/=]+(?:\n|$))+)", bool),
    (("@",), r"://[^\s:/@\"'<>{]{0,128}:(?!\d{1,5}[/,?])(?P<secret>[^\s\"<>/]{1,256})@", _given),
    (
        ("@",),
        r"://[\w.-]{0,64}:(?!\d{1,5}\b|/)(?P<secret>[^\s\"<>@]{1,128})@\w",
        values.looks_secret,
    ),
    (("@",), r"://(?P<secret>[\w-]{20,256})(?::|:x-oauth-basic)?@", _generated),
    (
        ("@",),
        r"(?<![\w/:.-])\w{2,32}:(?P<secret>[^\s\"'@/:]{6,64})@[\w.-]{1,64}:\d",
        values.looks_secret,
    ),
    (("@tcp(", "@unix("), r":(?P<secret>[^\s:\"]{1,128})@(?:tcp|unix)\(", _given),
    (("@",), r"jdbc:oracle:\w{1,8}:\w{1,64}/(?P<secret>[^\s@]{1,128})@", _given),
    (
        ("hook",),
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks"
        r"|\.office\.com/webhook(?:b2)?|hooks\.zapier\.com/hooks/catch|/bot/v2/hook)"
        r"/(?P<secret>[\w/@-]{12,})",
        lambda value: not values.is_wordy(value),
    ),
    (
        ("authorization",),
        r"authorization[\\\"'\]]{0,4}[ ]?[:=,][ ]{0,4}[\\\"'`]{0,3}"
        r"(?:bearer|basic|token|bot|negotiate|ntlm|api-?key|key|ssws|splunk|oauth)[ ]{1,4}"
        r"(?P<secret>[\w+/=.~:|%-]{6,})",
        _header_token,
    ),
    (("bearer ",), r"bearer (?P<secret>[\w+/=.~|%-]{11,}[\w=])", values.looks_secret),
    (("cookie:",), r"cookie: {0,4}(?P<secret>[\w.-]{1,64}=(?:[^\s'\"]+|(?<=;) )*)", _cookies),
    (("net user ",), rf"net user \S{{1,64}} {_argument('/')}", values.looks_secret),
    (("securestring",), rf"convertto-securestring (?:-string )?{_argument()}", _given),
    (
        ("identified ", "password '"),
        r"(?:identified (?:with \w{1,40} )?by"
        r"|(?:with|login|encrypted|(?:user|role) \w{1,40}) password) "
        r"['\"](?P<secret>[^'\"\n]{1,256})['\"]",
        _given,
    ),
    (
        ("passw", "passphrase", "passcode"),
        rf"pass(?:word|phrase|code){_PURPOSE} is:? [\"'](?P<secret>[^\"'\n]{{4,128}})[\"']",
        _given,
    ),
    (("pass", "pw"), rf"{_PASSWORD}{_PURPOSE}(?:{_IS}| to|'s) {_SPOKEN}", _spoken_password),
    (("key=", "sig=", "code="), r"[?&](?:key|sig|code)=(?P<secret>[\w%+/=.-]{20,})", _generated),
)
_FLAG_RULES: tuple[_Rule, ...] = (
    (
        ("curl",),
        rf"curl{_SAME_COMMAND}(?:-[a-z]{{0,4}}u|--(?:proxy-)?user)"
        r"[ =]?[\"']?[^\s:\"']{0,128}:(?P<secret>[^\s\"'`]+)",
        _given,
    ),
    (
        ("mysql", "mariadb"),
        rf"\b(?:mysql|mariadb)[a-z-]{{0,8}}{_SAME_COMMAND}-p{_argument()}",
        lambda value: _given(value) and not compiled(_PORT_OR_LONG_OPTION).match(value),
    ),
    (
        ("sshpass", " login ", "mongo", "sqlcmd"),
        rf"\b(?:sshpass|(?:docker|podman|az|oc|cf|registry) login|mongo[a-z]{{0,7}}|sqlcmd)"
        rf"{_SAME_COMMAND}-p[ ]?{_argument()}",
        lambda value: _given(value) and not compiled(r"\d{1,5}(?::\d+)?$").match(value),
    ),
    (("redis-cli",), rf"redis-cli{_SAME_COMMAND}-a {_argument()}", _given),
    (("ldap",), rf"ldap[a-z]{{3,7}}{_SAME_COMMAND}-w {_argument()}", _given),
    (("zip -p ",), rf"zip -p {_argument()}", values.looks_secret),
    (("smbclient",), rf"smbclient{_SAME_COMMAND}-u ?[^\s%]{{1,64}}%(?P<secret>[^\s'\"]+)", _given),
    (("htpasswd",), rf"htpasswd -\w{{0,4}}b\w{{0,4}}(?: \S{{1,128}}){{1,2}} {_argument()}", _given),
    (("pass:",), rf"-pass(?:in|out)? pass:{_argument()}", _given),
    (("--password-stdin",), rf"\becho {_argument()} ?\|[^\n]{{0,200}}--password-stdin", _given),
    (("gh secret",), rf"gh secret set{_SAME_COMMAND}(?:-b|--body)[ =]{_argument()}", _given),
)


def _by_stem(rules: tuple[_Rule, ...]) -> dict[str, set[str]]:
    """The rules' words, grouped so that one failed search rules out several."""
    groups: dict[str, set[str]] = {}
    for word in (word for words, _, _ in rules for word in words):
        stems = (
            stem for stem in ("pass", "key", "secret", "token", "auth", "cred", "@") if stem in word
        )
        groups.setdefault(next(stems, word), set()).add(word)
    return groups


_WORDS, _FLAG_WORDS = _by_stem(_RULES), _by_stem(_FLAG_RULES)


def find(text: str, lowered: str) -> Iterator[Span]:
    yield from _apply(_RULES, _WORDS, text, lowered)
    if compiled(r"-(?<=\s-)[a-z-]").search(lowered):
        yield from _apply(_FLAG_RULES, _FLAG_WORDS, text, lowered)


def _apply(
    rules: tuple[_Rule, ...], groups: dict[str, set[str]], text: str, lowered: str
) -> Iterator[Span]:
    present = {
        word for stem in groups if stem in lowered for word in groups[stem] if word in lowered
    }
    for words, pattern, is_secret in rules if present else ():
        if not present.isdisjoint(words):
            for found in compiled(pattern).finditer(lowered):
                start, end = found.span("secret")
                if is_secret(text[start:end]):
                    yield start, end
