"""Words which say that a secret is near, in the languages that programmers commonly write.

The patterns are for lower-cased text.
"""

import functools
import re

PASSWORD = (
    r"pass(?:w|phrase|code|[ -]phrase)|(?<![a-z])(?:pw|psk|pswd|p/w|mdp)(?![a-z])"
    r"|(?<![a-z])(?:pass|pwd|pin|t?otp)(?=[:=\"'](?! ?\$)|\s(?:is|code|for)\b)"
    r"|[_/]p(?:ass|wd)\b|getpass"
    r"|(?:verification|security|access|recovery|backup|2fa|mfa|door) code|kennwort|mots? de passe"
    r"|contrase[ñn]a|\bclave\b|\bsenha|palavra-passe|parola|wachtwoord|has[łl]o|hasłem|\bheslo"
    r"|l[öo]senord|passord|adgangskode|salasana|jelsz[óa]|[şs]ifre|kata sandi|m[ậa]t kh[ẩa]u"
    r"|парол|κωδικ|密码|密碼|口令|パスワード|パスフレーズ|暗証番号|비밀번호|비번|암호|รหัสผ่าน"
    r"|पासवर्ड|סיסמ|كلمة (?:ال)?(?:مرور|سر)|رمز عبور"
)
LOGIN = (
    r"(?<![a-z])(?:log(?:ged|ging|s)?[ _-]?[io]n(?:to)?|sign(?:ed|ing)?[ _-]?in|cred(?:ential)?s?"
    r"|authenticat\w{1,4}|basic.?auth|unlock\w{0,3}|wi-?fi|wpa2?|ssid|(?:get)?connect(?:ion)?(?=\()"
    r"|identified by|securestring|(?:de|en)crypt(?:ed)?|bind(?=\())(?![a-z])"
    r"|(?<![a-z])(?:(?:add|create|set|new)[ _-]?user|useradd|bcrypt|scrypt|argon2|pgpass|keystore)"
    r"|\bpdo\(|\bopenssl (?:enc|pkcs12)|\b(?:7z|unrar|rar|lftp|sqlplus|redis-cli|snmp\w{3,4}) "
    r"|\b(?:rdp|vnc|vpn|s?ftp|smtp|imap|ldap|net use|ssh-keygen)\b"
    r"|\b(?:root|admin) (?:account|user)"
    r"|anmeld|zugangsdaten|einlogg|identifiants|connecte[rz]|credencia|credenziali|inicia\w? sesi"
    r"|inlog|логин|вход|войти|登录|登入|账号|帳號|ログイン|로그인|계정"
)
TOKEN = (
    r"secret|token(?!i[sz])|(?<![a-z])(?:api|access|app|auth|license)?keys?(?![a-z])|bearer"
    r"|(?<![a-z])(?:o?auth|api|pat|hmac|jwt|dsn|appid|seed|cookie|fernet)(?![a-z])|authoriz"
    r"|curl [^\n]{0,80}-u $|\s-[kt][ =][\"']?$|secure ?string|a[ks]ia[0-9a-z]{16}"
    r"|schl[üu]ssel|geheim|\bcl(?:é|ef)\b|jeton|\bllave|\bchave|segredo|chiave|segreto|sleutel"
    r"|klucz|anahtar|nyckel|ключ|токен|секрет|密钥|秘钥|金鑰|令牌|トークン|キー|シークレット|토큰|키"
)
# An account and then its password, with no word for either: `-u app -P x`, `admin / x`.
ACCOUNT = (
    r"(?:(?<![\w./-])(?:admin(?:istrator)?|root|sa|postgres|[\w.+-]{1,40}@[\w-]{1,40}\.[\w.]{2,20})"
    r"[\"'`]?(?: ?[/:,|] ?| | with | and )"
    r"|\s(?:-u|--user(?:name)?|-l|/u(?:ser)?:)[ =]?\S{1,64}(?: \S{1,64}){0,4}? (?:-[pwa] ?|/p:)"
    r"|\s(?:-u|-a|--user|--auth)[ =][\"']?[\w.@-]{1,64}[:%]"
    r"|:\d{4,5}:[\w*-]{1,64}:[\w-]{1,64}:"  # .pgpass
    r"|\b(?:user(?:name)?|account)\b[^\n]{1,40} (?:/|with|and) )[\"'`]?$"
)
# What joins a word to its value: "is", a colon, an arrow.
LINK = (
    r"\w{0,8}?[\"'`*)\]]{0,3}(?:[ ]?[:：=]|[ ](?:[-–—→]|[-=]>)"
    r"|[ ](?:is|was|are|ist|lautet|est|c'est|es|era|é|è|är|er|je|jest|to|on|adalah|là|это|है)"
    r"(?: (?:now|still|just|jetzt|maintenant|ahora|agora))?[ ]?:?|[ ]?[是为為はが는은])"
    r"\s{0,4}[\"'`*«„“「]{0,2}[ ]?$"
)
# The value is then said to be something else.
PUBLIC = (
    r"(?:(?<![a-z])(?:ids?|uuid|guid|sid|sha\d{0,3}|md5|hash(?:ed)?|digest|checksum|commit|etag|cid"
    r"|fingerprint|revision|version|branch|build|tag|nonce|cursor|address|trace|request|session"
    r"|user(?:name)?|host|pod|container|ticket|issue|named?)"
    r"|(?:pub(?:lic|lishable)?|site|cache|idempotency|primary|partition|page|host)"
    r"[ _-]?(?:key|token))(?: is| was)?[\s\"'`:=(#*]{1,5}$"
)


@functools.cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Unlike the other finders' patterns, these know the letters of every script."""
    return re.compile(pattern)
