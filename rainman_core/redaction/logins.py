"""Places that take a password and nothing else, so that even a plain word there is one."""

from collections.abc import Iterator

from rainman_core.redaction import cues, values
from rainman_core.redaction.spans import Span

_VALUE = r"[\"']?(?P<value>[^\s\"'`\\-][^\s\"'`\\]{3,127})"
_USER = r"[\w.@\\-]{1,64}"
_ARGUMENTS = r"(?: [^\s|;&]{1,128}){0,6}?"
# A word that must be present, and a pattern over the lower-cased text.
_SLOTS = (
    ("sqlplus", r"sqlplus(?: -\w)? \w{1,64}/(?P<value>[^\s@]{4,128})"),
    ("lftp", rf"lftp{_ARGUMENTS} -u {_USER},{_VALUE}"),
    ("rabbitmqctl", rf"rabbitmqctl (?:add_user|change_password) {_USER} {_VALUE}"),
    ("-keychain", rf"(?:unlock|create)-keychain -p {_VALUE}"),
    ("mosquitto_", rf"mosquitto_\w{{3}}{_ARGUMENTS} -u {_USER} -p {_VALUE}"),
    ("net use", rf"net use{_ARGUMENTS} /user:{_USER} (?!/){_VALUE}"),
    ("mc alias", rf"mc alias set \S{{1,64}} \S{{1,200}} {_USER} {_VALUE}"),
    ("machine ", rf"\bmachine \S{{1,128}}\s{{1,16}}login {_USER}\s{{1,16}}password {_VALUE}"),
    (":5432:", rf":5432:[\w*-]{{1,64}}:[\w-]{{1,64}}:{_VALUE}"),
    ("enable ", rf"(?m)^enable (?:secret|password) (?:\d )?{_VALUE}$"),
    ("getconnection", rf"getconnection\([^,\n]{{1,200}}, ?\"{_USER}\", ?(?=\"){_VALUE}"),
    ("assword", rf"assword:? ?\"\s{{1,16}}send (?=\"){_VALUE}"),
)
# Only the word's place in the sentence tells, so the sentence must say whose password it is.
_SAID = (
    r"(?:\b(?:my|our) (?:\w{1,20} )?pass(?:word|phrase) is"
    r"|\bpass(?:word|phrase) (?:for|of|on|to) (?:[\w.@-]{1,40} ){1,4}?is"
    r"|\b(?:changed|reset) (?:[\w-]{1,20} ){1,3}?password to"
    r"|\b(?:log ?in|credentials|creds) (?:is|are):? [\w.@-]{1,64} /) "
    r"(?P<value>[a-z]{6,40})"
    r"(?=[.,;!]?(?:$|\n)|[.,;!] | (?:now|today|yesterday|this|last|btw)\b)"
)
# In a script of its own, a Latin word after "the password is" is not part of the sentence.
_SAID_IN_ANOTHER_SCRIPT = (
    r"(?:密[码碼]|口令|パスワード|비밀번호|пароль)(?:[是为為はが는은]| ?[:：—])\s?"
    r"(?P<value>[a-z]{6,40})(?![!-~])"
)
_PIN = (
    r"(?:\bpin|passcode|\botp|\b(?:login|one-time|verification|sms|2fa) code)\b"
    r"(?:(?:[^\n\d.]{0,40} (?:is|es|ist|est|é))?:? |[\"'\])]{1,3}\.\w{1,12}\([\"'])"
    r"(?P<value>\d{4,8})(?!\w|[.,:-]\d)"
)


def find(text: str, lowered: str) -> Iterator[Span]:
    for word, pattern in _SLOTS:
        if word in lowered:
            yield from _given(pattern, text, lowered)
    if "pass" in lowered or " / " in lowered:
        for start, end in _given(_SAID, text, lowered):
            if not values.is_description(lowered[start:end]):
                yield start, end
    if any(word in lowered for word in ("pin", "code", "otp")):
        yield from _given(_PIN, text, lowered)
    if not text.isascii():
        yield from _given(f"(?i){_SAID_IN_ANOTHER_SCRIPT}", text, text)


def _given(pattern: str, text: str, searched: str) -> Iterator[Span]:
    for found in cues.compiled(pattern).finditer(searched):
        start, end = found.span("value")
        if not values.is_stand_in(text[start:end]):
            yield start, end
