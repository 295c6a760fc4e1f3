"""Words which say that a secret is near, in the languages that programmers commonly write.

The patterns are for lower-cased text.
"""

import functools
import re

# Plain text, so that a quick search can rule out most texts.
PASSWORD_WORDS = (
    "passw|passphrase|pass phrase|pass-phrase|passcode|kennwort|de passe|phrase secr|contraseña"
    "|contrasena|senha|palavra-passe|parola|wachtwoord|hasło|haslo|hasłem|heslo|lösenord|passord"
    "|adgangskode|salasana|jelszó|şifre|sifre|kata sandi|mật khẩu|mat khau|recovery phrase"
    "|frase de paso|frase secreta|magic word|secret word|secret phrase"
    "|lösenfras|passfras|wachtzin|frase-senha|frase segreta|кодовая фраза|кодовое слово"
    "|парол|κωδικ|密码|密碼|口令|パスワード|パスフレーズ|비밀번호|비번"
    "|암호"
    "|รหัสผ่าน|पासवर्ड|סיסמ|كلمة المرور|كلمة مرور|كلمة السر|رمز عبور"
)
PIN = (
    r"(?<![a-z0-9])(?:pin|t?otp|2fa|mfa|cvv|puk)(?![a-z])|验证码|暗証番号|認証コード|인증번호"
    r"|(?:verif\w{1,7}|security|access|recovery|backup|door|login|one-time|sms|unlock|token|auth"
    r"|authenticator|confirmation|guard|pairing|alarm|gate)[ _-]?code"
    r"|пин|код (?:подтв|доступ|из)|c[óo]digo de (?:ver|acc?es)|codice (?:di|otp)|passkey|\bsms\b"
    r"|code (?:de v[ée]rif|d'acc|secret)|(?:bestätigungs|zugangs|sicherheits)code"
    r"|\b(?:authenticator|authy|keypad|lockbox|padlock|combination"
    r"|disarm\w{0,3}|two-factor|texted|unlock|pairing|asks for (?:the|a) code)\b"
)
PASSWORD = (
    rf"passw(?:or[dt]|d)|{PASSWORD_WORDS}|(?<![a-z])(?:(?:root)?pw|psk|pswd|p/w|mdp|clave)(?![a-z])"
    r"|(?<=[_/])p(?:ass|wd)\b|getpass|(?<=[=#])p(?:ass|wd)(?=[\]'\"]|  )|\bпасс\b|パス(?=[はが:：])"
)
# Tests pass and shells have a pwd, so these count only just before a value.
PASS = r"(?<![a-z])(?:pass|pwd)(?=[:=\"'](?! ?\$)|\s(?:is|for)\b)"
LOGIN = (
    r"(?<![a-z])(?:log(?:ged|ging|s)?[ _-]?[io]n(?:to)?|sign(?:ed|ing)?[ _-]?in|cred(?:ential)?s?"
    r"|authenticat\w{1,4}|basic.?auth|unlock\w{0,3}|wi-?fi|wpa2?|ssid|(?:get)?connect(?:ion)?(?=\()"
    r"|identified by|securestring|(?:de|en)crypt(?:ed)?|(?:protected|locked|opens) (?:with|by)"
    r"|(?:access|recovery|backup) (?:code|word)s?|bind(?=\()|keepass|bitwarden|luks|veracrypt"
    r"|bitlocker|keychain)(?![a-z])"
    r"|(?<![a-z])(?:(?:add|create|set|new)[ _-]?user|useradd|bcrypt|scrypt|argon2|pgpass"
    r"|key ?store)"
    r"|cryptsetup|\.(?:p12|pfx|jks|kdbx)\b|secure string|secrets? (?:set|put|add|create)|hash::make"
    r"|\bpdo\(|\bopenssl (?:enc|pkcs12)|\b(?:7z|unrar|rar|lftp|sqlplus|redis-cli|snmp\w{3,4}) "
    r"|\b(?:rdp|vnc|vpn|s?ftp|smtp|imap|ldap|net use|ssh-keygen)\b"
    r"|\b(?:root|admin) (?:account|user)"
    r"|anmeld|zugangsdaten|einlogg|identifiants|connecte[rz-]|zugang|credencia|credenziali"
    r"|inicia\w? sesi"
    r"|inlog|логин|вход|войти|登录|登入|账号|帳號|ログイン|로그인|계정"
)
TOKEN = (
    r"secret|token(?!i[sz])|(?<![a-z])(?:api|access|app|auth|license)?keys?(?![a-z])|bearer"
    r"|(?<![a-z])(?:o?auth|api|pat|hmac|jwt|dsn|appid|seed|cookie|fernet)(?![a-z])|authoriz"
    r"|curl [^\n]{0,80}-u $|\s-[kt][ =][\"']?$|secure ?string|a[ks]ia[0-9a-z]{16}"
    r"|schl[üu]ssel|geheim|\bcl(?:é|ef)\b|jeton|\bllave|\bchave|segredo|chiave|segreto|sleutel"
    r"|klucz|anahtar|nyckel|ключ|токен|секрет|密钥|秘钥|金鑰|令牌|トークン|キー|シークレット|토큰"
    r"|키"
)
# Too common to say much, but enough beside a value that looks like a password.
HINT = (
    r"(?<![a-z])(?:pass|pwd|user|account|admin|root|sudo|ssh|auth|secret|key|token|vault|prompt"
    r"|reset|rotated?|changed|enter|type|try|use|access|connect|db|database|(?:my|pg|postgre)?sql"
    r"|client|hash|verify|temp|new|old|benutzer|usu[aá]rio|utilisateur|utente)(?:s|name)?(?![a-z])"
    r"|用户|ユーザー"
)
# An account and then its password, with no word for either: `-u app -P x`, `admin / x`.
ACCOUNT = (
    r"(?:(?<![\w./-])(?:admin(?:istrator)?|root|sa|postgres|[\w.+-]{1,40}@[\w-]{1,40}\.[\w.]{2,20})"
    r"[\"'`]?(?: ?[/:,|] ?| | with | and )"
    r"|\s(?:-u|--user(?:name)?|-l|/u(?:ser)?:)[ =]?\S{1,64}(?: \S{1,64}){0,4}? (?:-[pwa] ?|/p:)"
    r"|\s(?:-u|-a|--user|--auth)[ =][\"']?[\w.@-]{1,64}[:%]"
    r"|:\d{4,5}:[\w*-]{1,64}:[\w-]{1,64}:"  # .pgpass
    r"|(?<![a-z])(?:u|user(?:name)?) ?[:=] ?\S{1,40}\s{1,3}(?:p|pass|pwd|password)(?: ?[:=] ?| )"
    r"|\b(?:user(?:name)?|account)\b[^\n]{1,40} (?:/|with|and) "
    r"|\b(?:user(?:pwd|pass)?|auth|cred(?:ential)?s)\W? ?[=:] ?[\"'][\w.@-]{1,40}:)[\"'`]?$"
)
# A call that takes a password after an account: `login("bob", "x")`.
SIGN_IN = (
    r"(?:log ?_?in|sign ?_?in|auth|authenticate|credentials?|user|bind|pdo|begin|basic"
    r"|sequelize)\w{0,8}(?: ?[(=]\(?| as )(?:[^()\n]{0,80}, ?)?[\"'][^\"'\n]{1,60}[\"']"
    r"(?:, ?| with | and )[\"']$|\b(?:log ?_?in|sign ?_?in|authenticate)\([\w.]{1,40}, ?[\"']$"
    r"|connect(?:ion)?\([^(),\n]{1,80}, ?[\"'][^\"'\n]{1,60}[\"'], ?[\"']$"
)
# What joins a word to its value: "is", a colon, an arrow.
LINK = (
    r"\w{0,8}?[\"'`*)\]]{0,3}(?:[ ]?[:：=]|'s|[ ](?:[-–—→]|[-=]>)"
    r"|,?[ ](?:is|was|are|ist|lautet|est|c'est|es|era|é|è|är|er|je|jest|to|on|sind|sont|son|este"
    r"|(?:should|will|would|might) be|it's|remains|stays|war|heißt|était|adalah|là|это|है)"
    r"(?: (?:now|still|just|set to|always|also|[a-z]{3,9}ly|the word|übrigens|jetzt|immer noch"
    r"|einfach|maintenant|toujours|ahora|agora|nu|ora|teraz)){0,2}[ ]?:?|[ ]?[是为為成はが는은])"
    r"\s{0,4}[\"'`*«„“「]{0,2}[ ]?$"
)
# The value is then said to be something else.
PUBLIC = (
    r"(?:(?<![a-z])(?<!secret[ _])(?:u?ids?|uuid|guid|sid|h1|integrity|wallet|mint|tx|pubkey|slug"
    r"|sha\d{0,3}|md5|hash(?:ed)?|digest|checksum|commit|etag|cid"
    r"|fingerprint|revision|version|branch|build|tag|nonce|cursor|address|trace|request|session"
    r"|user(?:name)?|host|pod|container|ticket|issue|named?)|(?<![a-z])ref|--tenant"
    r"|(?:pub(?:lic|lishable)?|site|cache|idempotency|partition|page|host)"
    r"[ _-]?(?:key|token))(?: is| was)?[\s\"'`:=(#*]{1,5}$"
)


@functools.cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Unlike the other finders' patterns, these know the letters of every script."""
    return re.compile(pattern)
