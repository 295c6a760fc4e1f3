"""Places that take a password and nothing else, so that even a plain word there is one."""

from collections.abc import Iterator

from rainman_core.redaction import values
from rainman_core.redaction.spans import Span, compiled

_VALUE = r"[\"']?(?P<value>[^\s\"'`\\-][^\s\"'`\\]{3,127})"
_USER = r"[\w.@\\-]{1,64}"
_ARGUMENTS = r"(?: [^\s|;&]{1,128}){0,6}?"
_ORACLE = r"(?:sqlplus|(?:ex|im)pdp)(?: -\w)? \w{1,64}/(?P<value>\S{4,128}(?=@)|[^\s@]{4,128})"
_CISCO = (
    rf"(?m)^(?:enable|username {_USER}(?: privilege \d+)?) (?:secret|password) (?:\d )?{_VALUE}$"
)
# A word that must be present, and a pattern over the lower-cased text.
_SLOTS = (
    ("sqlplus", _ORACLE),
    ("pdp ", _ORACLE),
    ("snmp", rf"(?:snmp[a-z]{{3,8}}{_ARGUMENTS} -c|snmp-server community) {_VALUE}"),
    ("ssh-keygen", rf"ssh-keygen{_ARGUMENTS} -[np] (?=[\"']){_VALUE}"),
    ("openssl ", rf"openssl (?:enc|aes){_ARGUMENTS} -k {_VALUE}"),
    ("wpa_passphrase", rf"wpa_passphrase \S{{1,64}} {_VALUE}"),
    ("lftp", rf"lftp{_ARGUMENTS} -u {_USER},{_VALUE}"),
    ("rabbitmqctl", rf"rabbitmqctl (?:add_user|change_password) {_USER} {_VALUE}"),
    ("-keychain", rf"(?:unlock|create)-keychain -p {_VALUE}"),
    ("mosquitto_", rf"mosquitto_\w{{3}}{_ARGUMENTS} -u {_USER} -p {_VALUE}"),
    ("net use", rf"net use{_ARGUMENTS} /user:{_USER} (?!/){_VALUE}"),
    ("mc alias", rf"mc alias set \S{{1,64}} \S{{1,200}} {_USER} {_VALUE}"),
    ("machine ", rf"\bmachine \S{{1,128}}\s{{1,16}}login {_USER}\s{{1,16}}password {_VALUE}"),
    (":5432:", rf":5432:[\w*-]{{1,64}}:[\w-]{{1,64}}:{_VALUE}"),
    ("redis-cli", rf"redis-cli{_ARGUMENTS} auth (?:{_USER} (?=\w))?{_VALUE}"),
    ("nmcli", rf"nmcli{_ARGUMENTS} password {_VALUE}"),
    ("ipmitool", rf"ipmitool{_ARGUMENTS} -u {_USER} -p {_VALUE}"),
    ("7z", rf"\b7za? [aextl]{_ARGUMENTS} -p{_VALUE}"),
    ("rar ", rf"rar [aextl]{_ARGUMENTS} -h?p{_VALUE}"),
    ("adb pair", rf"adb pair \S{{1,64}} {_VALUE}"),
    ("net user", rf"net user {_USER} (?!/){_VALUE} /"),
    ("| base64", rf"(?:echo -n|printf) [\"']?{_USER}:(?!//){_VALUE}[\"']? \| base64"),
    ("freerdp", rf"freerdp{_ARGUMENTS} /p:{_VALUE}"),
    ("acl setuser", rf"acl setuser{_ARGUMENTS} [\"']?>{_VALUE}"),
    ("zip -p ", rf"zip -p (?!\S{{0,200}}\.[a-z]{{3}} ){_VALUE} \S{{1,200}}\.zip"),
    ("signtool", rf"signtool{_ARGUMENTS} /p {_VALUE}"),
    ("http", rf"(?:^|\s)https?{_ARGUMENTS} (?:-a|--auth) [\"']?{_USER}:(?!/){_VALUE}"),
    ("btoa(", rf"btoa\([\"']{_USER}:(?!/){_VALUE}"),
    ("ftp> user", rf"ftp> user {_USER} {_VALUE}"),
    ("admin ", rf"mysqladmin{_ARGUMENTS} password {_VALUE}"),
    ("rclone obscure", rf"rclone obscure {_VALUE}"),
    ("_auth", rf"neo4j_auth(?:=|: ){_USER}/{_VALUE}"),
    ("enable ", _CISCO),
    ("username ", _CISCO),
    ("assword", rf"assword:? ?\"\s{{1,16}}send (?=\"){_VALUE}"),
)


def find(text: str, lowered: str) -> Iterator[Span]:
    for word, pattern in _SLOTS:
        if word in lowered:
            for found in compiled(pattern).finditer(lowered):
                if not values.is_stand_in(text[slice(*found.span("value"))]):
                    yield found.span("value")
