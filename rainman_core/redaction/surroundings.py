"""What the text around a word says of it. Each check is for one look of word: see `nearby`."""

from rainman_core.redaction import cues, values
from rainman_core.redaction.spans import MASK, compiled

_BEFORE, _AFTER, _CLOSE = 120, 60, 48
_LINES_BEFORE = 3

# Every language's word has been replaced by "password", which keeps these quick to compile.
_PASSWORD = rf"(?:password|{cues.PASS})"
_WHOSE = (
    r"(?: (?:for|of|on|to|at|in|that|i|we|you|he|she|they|für|vom|von|zum|de|du|pour|del|do|da|dos"
    r"|para|per|di|della|van|voor|till|för|dla|untuk|của|от|для|к) [^\n,;]{1,50}?)?"
    r"(?: \([^()\n]{1,30}\)(?=:))?"
)
_CHANGED = r"(?: (?:was|has been|got) (?:changed|reset|set|updated))?"
_NAMED = rf"{_PASSWORD}\w{{0,6}}{_WHOSE}{_CHANGED}{cues.LINK}"
_NAMED_AFTER = r"^[\"'`]? (?:as|is|for) (?:the|my|our|your|its) (?:\w+ ){0,2}password\b"
# A call whose argument is a password: typed into a form, hashed or checked.
_TAKES_A_PASSWORD = (
    r"(?:password|\bpass\b|crypt|argon).{0,60}(?:\b|_)(?:type|fill|keys|hash\w{0,6}|check\w{0,6}"
    r"|verify|compare|encode|matches|make|set text)(?: sync)?\((?:\[\]byte\(|b)?.$"
    r"|(?:password(?:_hash|_verify| hash)?|\bcrypt)\((?:\[\]byte\(|b)?.$"
    r"|password[\"']? (?:field )?with .$|password\)? \{ .$|\b(?:with|using) the password .$"
)
_NAMED_SECRET = rf"\b(?:secret|security (?:question|answer)){_WHOSE}{cues.LINK}"
_BESIDE_A_PASSWORD = (
    r"(?<!\$)password(?!\w{0,40}\(|=\S|\.[a-z])"  # not a variable, a call, a file, or one just set
    r"(?:(?!\w[.!] )[^\n\"`$\[\]{}/]){0,48}[\s*:(][\"'`]?$(?<!', ')"
    r"|(?:\bpass is|identified by|password[\"'`]|password \S{1,40} ?/) \W?$"
)
# What follows is a tool, or what the password is for.
_BEFORE_A_NOUN = (
    r"\b(?:for|of|on|in|at|from|the|an?|my|our|your|by|into|via|uses|using|than|like|or"
    r"|with|-[uhd]|une?|una|uma?|eine?[mnr]?|l[ae]s?|el|de[lmnrs]?|du|d[aio])(?<!fied by) \W?$"
)
_AFTER_A_LOGIN = (
    r"(?:(?:\b(?:is|are|as|with|use)|:) [\w.@-]{1,40}(?: ?[/:] ?| and | with )|\bkey(?::| is) "
    r"|(?:unlock|crypt|locked|protected).{0,30} with )[\"'`]?$"
)
# With no word between that we know: only the value is in Latin letters.
_IN_ANOTHER_SCRIPT = r"password[^\n.a-z]{0,40}[^\x00-\u024f]{4} $"
# What follows names an account, or an entry of a vault.
_ACCOUNT_NAME = (
    r"\blogin\W{0,2} ?(?::|[=!]=) ?\W?$|(?:^|[{,(\"']) {0,40}(?:account|owner)\W? ?[:=] ?[\"']$"
    r"|(?:\s-u| in as) \W{0,2}$|\bsecrets? [a-z]{1,12} (?:[^\s|;&]{1,64} ){0,4}-n $"
)
_NUMBERED_NAME = r"^[A-Za-z]+-\d{1,4}[a-z]?$"
_IN_A_PHRASE = r"\b(?:on|in|into|as|for|by|of|from|the|an?|than) \W?$"
_GIVEN_AS_A_PASSWORD = r"(?:password\w*|password.{0,50} to|wi-?fi(?::| is)) \W?$"
_AFTER_AN_ACCOUNT = (
    r"\b(?:admin|root) / $|(?: is|'s| are| with| use|:) (?:admin|root)/$"
    r"|(?: is| are|:) [\w.@-]{1,40}(?: / |:)$"
)
_SIGNS_IN_WITH = r"\b(?:log|sign)\w* ?in (?:with|as) [\w.@-]{1,40} (?:and|with|/) $"
_AFTER_A_USER = (
    r"\s-u \S+ -p $|\b(?:user|log|sign).{0,80}(?: with| and|,) password \W?$"
    r"|\b(?:usu[aá]rio|benutzer|utilisateur|utente|gebruiker) \S{1,40} (?:y|e|und|et|en)"
    r"(?: (?:l[ae]|a|dem))? password \W?$"
)
_UNLINKED = (
    r"(?:, |\b(?:use|using|with|enter|try) (?:the )?)password $|(?:^\W*|[,/] )pass:? $"
    r"|password \| $|(?:^\W*|\b(?:the|wi-?fi|root|admin|sudo|db) )password (?=\W)\W$"
)
_BEFORE_A_CODE = (
    r"password $|\bunlock(?:[^\n.]{0,40} with |\W{2})$|\byour \w+ code: $"
    r"|\b(?:(?:the|my|your|der|dein|ihr|le|votre|el|tu|su|o|seu) (?:code|c[óo]digo)"
    r"|screen lock)\b[^\n\d.]{0,30} (?:is|ist|lautet|est|es):? $"
)
_BEFORE_SIX_DIGITS = (
    r"password[^\d.]{0,30}$|(?<!error )(?<!exit )(?<!zip )(?<!postal )(?<!status )(?<!source )"
    r"\b(?:the|this|my|a|new|digit) code\b[^\d.]{0,20}(?:is|was|it's|to|:) \W?$|^code: $"
    r"|^code (?:from|in|on|for) [^\d.]{1,24}(?: is|:) $"
    r"|\b(?:use|enter|type|try|with) (?:the )?code $"
)
_NEW_CLIENT = r"(?:client|\.init|\.start)\((?:\S{1,40}, )?[\"']$"
_AN_ARGUMENT = r"\w(?<!get)(?<!find)(?<!equal)(?<!be)(?<!id)\((?:[^()]{1,60}, ?)?b?[\"']$"
_COOKIE = r"(?:\s-b|cookie\W?) \W?\w+=$"
# A link that is its own key: a webhook, an invitation, a password reset, an API's endpoint.
_SECRET_LINK = (
    r"://(?!localhost|127\.)\S{0,80}(?:/v\d|\bapi\.[^\s/]{0,60}"
    r"|(?:hook|invit|/join|reset|verif|magic|token|secret|private|confirm|activat|\bping)[^\s?]{0,60})/$"
)
_ABOUT_A_HASH = (
    r"\b(?:in|at|by|of|from|see|since|after)\W{1,3}$|\bgit |sha\d|commit|[/@]$|\bv\d:$|primary"
)
_OF_AN_ACCOUNT = (
    r"\b(?:admin|root|account|(?:asks?|asked|prompts?|prompted) (?:\w+ )?for)\b.{0,24}$"
    r"|\b(?:asks?|asked|prompts?|prompted),? (?:just )?(?:use|enter|type|it's) $"
)
_BEFORE_A_NAME = r"(?:[/@.=#-]|-[uh] |\b(?:as|into|to|on|at|in|(?<!asks )user?s?|ssh) )$"
_SIGNING_IN = (
    r"\b(?:log ?in|sign ?in|cred(?:ential)?s|wi-?fi|ssid|unlock|(?:de|en)crypt)\w{0,3}\b[ :]"
    r"|\b(?:locked|protected)\b.{0,20} open"
)
_BEFORE_THE_WORD = (
    r"^\W? (?:\(|(?:is|was|as|at|for) (?:the|my|our|your) |.{0,20}(?:#|//)).{0,20}password"
)
_IS_THE_KEY = (
    r"^\W? (?:unlocks|opens|decrypts|to open|[ai]s (?:the|my|your) (?:\w+ )?(?:secret|key))"
)
_OF_HASHES = r"md5|hash|sum\b|digest|etag|trace|cache|uuid|\bids?\b|_id\b"


class Surroundings:
    """The lower-cased text before a word, the part of that on its line, and the line's rest."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.word = text[start : min(end, start + _BEFORE)]
        # Not looking past a mask keeps a second pass from reaching further than the first.
        before = text[max(start - _BEFORE, 0) : start].rpartition(MASK)[2]
        before = before.replace("PASS:", "")  # a test's verdict
        before = compiled(r"(?<=[A-Za-z])(?=[A-Z][a-z])|(?<=[a-z])(?=ID)").sub(" ", before)
        self.before = _in_english("\n".join(before.split("\n")[-_LINES_BEFORE - 1 :]))
        self.own_line = self.line = self.before.rpartition("\n")[2]
        if not self.line.strip(" \t`\"'"):  # a value alone on its line belongs to the one above
            self.line = self.before.rstrip(" \t\n`\\\"'").rpartition("\n")[2] + " "
        self.after = _in_english(text[end : end + _AFTER].partition("\n")[0].partition(MASK)[0])

    def tell_of_plain_word(self) -> bool:
        """`swordfish`: only in a place that takes a password and nothing else."""
        line, after, is_long = self.own_line, self.after, len(self.word) > 8
        is_quoted = line.endswith(("'", '"')) and after.startswith(line[-1])
        takes_one = rf"{cues.SIGN_IN}|{_TAKES_A_PASSWORD}|\buser.{{0,80}}\bpass\W? ?[:=] ?.$"
        if is_quoted and _has(takes_one, line):
            return True
        if values.is_unusual(self.word) and self._tell_of_unusual_word():
            return True
        ends_a_clause = _has(r"^[\"'`*]{0,2}(?:$|[.,;!)](?: |$)| [-(])", after)
        if ends_a_clause and self._is_called_secret(is_quoted):
            return True
        if _has(_AFTER_A_USER, line):
            return True
        if line.endswith("password ("):
            return is_long and after.startswith(") ")
        if _has(_SIGNS_IN_WITH, line) or _has(r"\buser.{0,60}\bpass: $", line):
            return ends_a_clause or _has(r"^ (?:to|for|and) ", after)
        if _has(_UNLINKED, line):
            return is_long and not _has(r"^ (?!to |for |and )[a-z]", after)
        if _has(_NAMED_AFTER, after):
            is_given = _has(r"\b(?:use[sd]?|using|try|with|enter|type|set|put) $", line)
            return (is_quoted or is_given) and not _has(r"password (?!to|for|on|and|if)\w", after)
        if _has(_AFTER_AN_ACCOUNT, line):
            return _has(cues.LOGIN, f"{line} {after}")
        if "password" not in line or not _has(_NAMED, line):
            return False
        if _has(r"\b(?:to|on) \W?$", line):  # "send the password to support"
            return _has(r"\b(?:(?:re)?set|changed?|updated?|rotated?) (?:.{0,80} )?to \W?$", line)
        is_code = _has(r"[({].{0,80}[:=] ?$|[=`]$|= $|\) → $", line) or _has(r"^[;)]|^,$", after)
        is_label = len(self.word) < 11 and _has(r"^ [a-z]", after) and _has(r"[:–—>-] ?$", line)
        return is_quoted or not (is_code or is_label)

    def tell_of_digits(self) -> bool:
        """`481516`: called a password, a PIN or a one-time code."""
        line, after, length = self.line, self.after, len(self.word)
        is_a_count = _has(r"^[-:,.]\d|^[a-z_]|^, ?\d|^ (?:ch|by|bit|sec|ms|it|li|ro)", after)
        if is_a_count or _has(r"\bpass\W*$|://\S{0,80}:$|#$|\b(?:adr|rfc|issue|pr|port) $", line):
            return False
        if self._is_named() or (length > 5 and _has(_BEFORE_A_CODE, line)):
            return True
        if length > 8 or _has(r"^(?:19|20)\d\d$", self.word):
            return False
        if _has(r"^\W? (?:(?:is|as|for|to|on|at|into|when) |\(|#)", after) and _has(
            cues.PIN, after
        ):
            return True
        is_round = self.word.endswith("000")
        if length == 6 and not is_round and _has(_BEFORE_SIX_DIGITS, line):
            return not self._is_public()
        cue, *rest = cues.compiled(cues.PIN).split(line)
        if not rest or _has(r"\d", rest[-1]) or len(rest[-1]) > 40:
            return False
        if line.endswith(" to "):  # "pin the build to 123456"
            return _has(r"\b(?:(?:re)?set|changed?)\b", f"{cue} {rest[-1]}")
        return length == 6 or _has(rf"^\W{{1,4}}$|^[^.]*{cues.LINK}", rest[-1])

    def tell_of_odd_word(self) -> bool:
        """`hunter2`: as in "das Passwort ist …", where another word would go on with the text."""
        line = self.line
        if self._is_named() or _has(_NAMED_AFTER, self.after):
            return True
        if _has(r"\b(?:with|and) password \W?$|(?:secret|token|api key) is \W?$", line):
            return True
        if line.endswith(("'", '"')) and _has(cues.SIGN_IN, line):
            return True
        return _has(r"(?:[/:]|-p| with| and) ?\W?$", line) and (
            _has(cues.ACCOUNT, line) and (" -u " in line or _has(cues.LOGIN, line))
        )

    def tell_of_passphrase(self) -> bool:
        """`maple-harbor-otter-quartz`, which could also be the name of a branch."""
        line = self.line
        if self.tell_of_odd_word():
            return True
        if self.word.count("-") < 3 or line.endswith("/") or _has(_ACCOUNT_NAME, line):
            return False
        if self._is_public() or (_has(r"\b(?:the|an?) $", line) and "password" not in self.after):
            return False
        telling = (
            r"\b(?:phrase|gpg|vault|seed|mnemonic|words|secret\W?:|zip .{0,80}-p )"
            r"|(?:sign|verify|derive|crypt|secret|hmac|kdf|cipher|unlock|open)\w{0,9}\(.{0,40}[\"']$"
            r"|\b(?:prompt(?:s|ed)?|asks?|asked)\b.{0,40}\b(?:enter|type|use|it's|give it) \W?$"
            r"|(?:secret|key)(?:[^\n.,:]{0,30} is:? |\w{0,9}\(.{1,40})\W?$"
            r"|(?:secret|token|\w key)s?[\"']?[:=]? \W{0,2}$|\b(?:borg|restic|age -p)\b"
            r"|\b(?:fras[ei]|ssh key|private key|keyring|wallet|protected|locked)\b[^.]{0,40}$"
            r"|(?:, key |\bpragma (?:re)?key ?= ?\W)$"
        )
        if _has(_IS_THE_KEY, self.after):
            return True
        return self._is_near_a_password() or _has(cues.ACCOUNT, line) or _has(telling, line)

    def tell_of_hex(self) -> bool:
        """Hashes and UUIDs are everywhere, so the word must be close and must not be about one."""
        line, after, close = self.line, self.after, self.line[-_CLOSE - 20 :]
        is_commit_sized = len(self.word) == 40
        if _has(_COOKIE, line) or (not is_commit_sized and _has(_SECRET_LINK, line)):
            return True
        if self._is_public() or _has(_ABOUT_A_HASH, close):
            return False
        if _has(r"\b(?:login|auth) (?:-\S+ )?$|[?&]appid=$|curl .{0,80}-u $|\s-k $", close):
            return True
        if is_commit_sized and not self.own_line and _has(r"^\t|^ [^#/<>]{12}", after):
            return False  # a line of git's log
        names = r"secret|token(?!i[sz])|(?:api|access|licen[sc]e|auth|signing).?key|\bpat\b"
        if not is_commit_sized:
            names += rf"|{_NEW_CLIENT}|(?:activation|recovery|invite|product) (?:code|key)"
        if _has(r"^\W{0,4} ?(?:#|//|as|is|for|that|this|<-+|>|\|)|^\W? \(", after):
            close = f"{after[:40]}\n{close}"
        if _has(cues.ACCOUNT, line) or _has(names, close) or self._is_named():
            return True
        if "-" in self.word:
            return self._tell_of_uuid(close)
        return not is_commit_sized and self._tell_of_short_hex(close)

    def _tell_of_uuid(self, close: str) -> bool:
        """In "my key is …", while `key: …` is a record's id."""
        is_a_key = (
            r"(?:\b(?:my|your|our|new|old|this|api) key:|(?:^|\w )key|cate with) \W?$"
            r"|client\(.{0,40}key: .$"
        )
        if _has(is_a_key, self.line) or _has(_IS_THE_KEY, self.after):
            return True
        is_in_prose = _has(r"(?:\w\w| \w+ \w+ \w+:|[^\x00-\x7f].{0,12}:) [\"'`]?$", close)
        return is_in_prose and _has(cues.TOKEN, close) and _is_linked(close)

    def _tell_of_short_hex(self, close: str) -> bool:
        line, after = self.line, self.after
        if len(self.word) == 32 and not _has(_OF_HASHES, f"{self.before} {after}"):
            # Few things but keys are written so, and a table's heading may be the telling word.
            close = f"{self.before} {after}"
            if _has(_AN_ARGUMENT, line) or _has(cues.HINT, f"{line} {after}"):
                return True
        return _is_telling(close) or _has(r"licen[sc]e|\b(?:aes|salt|pepper)\b", close)

    def tell_of_chosen_password(self) -> bool:
        """`Summer2024`: a word for a password or for logging in, on its line."""
        line = self.line
        if _has(_NUMBERED_NAME, self.word):
            return self._tell_of_numbered_name()
        if self._follows_an_account():
            return True
        if self._is_public() or (_has(_ACCOUNT_NAME, line) and _has(r"^[\w-]+$", self.word)):
            return False
        if self._is_a_product():
            return _has(r"password(?:\w*|.{0,50} (?:to|in|auf|en|para|a)) $", line)
        if self._is_near_a_password() or _has(r"(?:^|\(|, |as |and )(?:pass|pwd)\W{1,2}$", line):
            return True
        if _has(r"^[A-Za-z][a-z]{3,}\d{2,4}$", self.word) and _has(_OF_AN_ACCOUNT, line):
            return not _has(_BEFORE_A_NAME, line)
        _, *rest = cues.compiled(cues.TOKEN).split(line)
        named = rf"^(?! name)[^.,]{{0,30}}{cues.LINK}|^(?: \d)?\W{{1,4}}$"
        return bool(rest) and _has(named, rest[-1])

    def tell_of_strong_password(self) -> bool:
        """`Blue-otter42` needs no word near it, and a short jumble only a hint."""
        if self.tell_of_chosen_password():
            return True
        is_hinted = values.is_strong_password(self.word) or _has(cues.HINT, self.line + self.after)
        return is_hinted and not (self._is_public() or self.line.endswith("/"))

    def tell_of_generated(self) -> bool:
        """A random run: any telling word will do, and one of a key's usual size needs none."""
        line, after = self.line, self.after
        if self._follows_an_account() or _has(_COOKIE, line):
            return True
        if self._is_public():
            return False
        is_in_url = "://" in self.own_line.rpartition(" ")[2]
        if is_in_url and line.endswith("/"):
            return _has(_SECRET_LINK, line)
        if "password" in self.before or _is_telling(f"{self.before[-80:]} {line} {after}"):
            return True
        if is_in_url:
            return _has(r"[?&](?:access|code|[tk]|invite|ticket)=$", line)
        if _has(r"[-_/.,]$|&\w+=$", line) or _has(r"^[-_/]|^\.\w", after):
            return False
        # Ids are shorter or have a prefix, and encoded data is longer.
        if _has(r"^(?:[A-Za-z\d]{24,63}|[A-Za-z\d+/]{43}=|[A-Za-z\d+/]{86}==)$", self.word):
            return True
        return len(self.word) <= 20 and self.word.isalnum() and _has(cues.HINT, f"{line} {after}")

    def tell_of_unmistakable_password(self) -> bool:
        """`Xk9!mP2#vQ`: anywhere but in a URL, unless it is called something else."""
        if self._follows_an_account():
            return True
        is_in_url = "://" in self.before.rpartition(" ")[2]
        return not self._is_public() and (not is_in_url or "password" in self.before)

    def _is_named(self) -> bool:
        return ("pass" in self.line or "pwd" in self.line) and _has(_NAMED, self.line)

    def _tell_of_numbered_name(self) -> bool:
        """`Latin-1` or `Week-5`: prose is full of them, so a word nearby is not enough."""
        line = self.line
        if self._is_named() or _has(_GIVEN_AS_A_PASSWORD, line) or _has(_NAMED_AFTER, self.after):
            return True
        if self._is_public() or _has(_IN_A_PHRASE, line):
            return False
        if _has(r"\d\d$", self.word) and _has(_PASSWORD, self.before):
            return True
        is_signing_in = _has(_SIGNING_IN, line)
        if self._follows_an_account():
            return is_signing_in or not _has(r"(?:,| with|(?<!admin)(?<!root) and) $", line)
        if is_signing_in and _has(r"(?:/|: \S{1,40}) $", line):
            return True
        return _has(r"(?:(?:\(|pass )[\"']| -p )$", line) and self._is_near_a_password()

    def _tell_of_unusual_word(self) -> bool:
        line, after = self.line, self.after
        if self._is_public() or _has(r"^[\w/:=(-]|^\.\w| ?=", after[:2]):
            return False
        if _has(_AFTER_A_LOGIN, line) and _has(_SIGNING_IN, line[-_CLOSE:]):
            return True
        if _has(_BEFORE_A_NOUN, line):
            return _has(r"password on $", line)  # it is what the password is for, but in Finnish
        if _has(_BESIDE_A_PASSWORD, line) or _has(_BEFORE_THE_WORD, after):
            return True
        return _has(_NAMED_SECRET, line) or _has(_IN_ANOTHER_SCRIPT, line)

    def _is_called_secret(self, is_quoted: bool) -> bool:
        if self.own_line.strip():
            return is_quoted and _has(rf"\b(?:the|my|our) (?:\w+ )?{_NAMED_SECRET}", self.own_line)
        return not self.after and self.word.islower() and _has(r"password: $", self.line)

    def _is_public(self) -> bool:
        return _has(cues.PUBLIC, self.before[-_CLOSE:])

    def _follows_an_account(self) -> bool:
        is_answer = _has(r"password[^\n]{0,60}\?\n[^\n]{0,20}$", self.before)
        return is_answer or _has(cues.ACCOUNT, self.before) or _has(cues.SIGN_IN, self.before)

    def _is_near_a_password(self) -> bool:
        ends_line = not self.after.strip(" \"'`.,;)|") or self.after.startswith("</")
        reach = self.before if ends_line else self.line
        return (
            "password" in f"{reach} {self.after}"
            or _has(cues.PASS, f"{reach[-_CLOSE:]} {self.after}")
            or _has(cues.LOGIN, f"{self.line} {self.after[:30]}")
        )

    def _is_a_product(self) -> bool:
        """`Chrome120` or `user42` in the middle of a sentence, which names a thing."""
        if not _has(r"^i?[A-Za-z][a-z]+\d{1,4}$", self.word):
            return False
        if self.word[-4:].isdigit():  # as many passwords end, so only `in Cp1252`
            return _has(r"\b(?:on|in|by|of|from) $(?<!log in )(?<!sign in )", self.line)
        goes_on = r"^ (?!(?:as|is|for|to|and|but|if|on|in)\b)[a-z]{3,20}(?:[ ,]|\.?$)"
        if _has(r"(?:^|\b(?:on|in|as|for|by|or|of|from|the|an?|than) )$", self.line):
            return True
        return _has(goes_on, self.after) and not _is_linked(self.line)


def _in_english(text: str) -> str:
    return cues.compiled(cues.PASSWORD).sub("password", text.lower())


def _is_telling(text: str) -> bool:
    return _has(_PASSWORD, text) or _has(cues.TOKEN, text) or _has(cues.LOGIN, text)


def _is_linked(line: str) -> bool:
    return _has(cues.LINK, line[-20:])


def _has(pattern: str, text: str) -> bool:
    return cues.compiled(pattern).search(text) is not None
