"""Judging a value: is it a stand-in, a piece of code, or something that could open a door?"""

from rainman_core.redaction.spans import MASK, compiled

# A verdict rests on this many characters, which keeps the cost of each candidate bounded.
SAMPLE = 160

COOKIE_ATTRIBUTE = r"(?i) ?(?:samesite|path|domain|max-age|expires)="
_STAND_IN = (
    r"\\\$|\$[{(]|\$(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*|\d)(?:$|[\s:./@\\-])|%\w+%|%[sdvq]$|%\("
    r"|[#@]?\{\{|[#@]?\{[\w.\[\]'\"()]*(?:\}|$)|<[\w .:/|-]*(?:>|$)|<%|\[[A-Za-z _-]*\]?$|[A-Z_]+>$"
    r"|[ -/:-@\[-`{-~xX•●…]*$|![A-Z][a-z]+$|![a-z]+$|[\w-]{0,16}(?:\.\.\.|…|\*\*\*|[_.-][xX]{3,}$)"
    r"|(?i:(?:[a-z]{1,8}[_-]){0,2}(?:your|insert|replace|enter)[a-z_ -]*$|[a-z_-]*[_-]here$)"
    r"|\[(?:\^|A-Z|a-z|0-9)[^\]]{0,40}\][*+]$"
)
# How a regular expression for a value begins, also in sed's syntax.
_ANY_TEXT = r"(?:\\?\()?(?:\.?\.[*+]|\[\^|\[(?:A-Z|a-z|0-9|\[:)|\\[Swds][*+])|\).?\.\*"
_DUMMY_MARK = (
    r"test(?:ing)?|fake|dummy|mock|stub|example|sample|placeholder|wrong|invalid|bad|bogus|expired"
    r"|redacted|foo|bar|abc|xyz|x{3,}|changeme|unused"
)
_SURE_DUMMY_MARKS = {"placeholder", "dummy", "fake", "example", "redacted", "changeme"}
# A JSON Web Token's header alone, and the key of AWS's manuals.
_SAMPLE_TOKEN = r"eyJ(?:hbGci|0eXAi)[\w-]{0,32}|A[KS]IA\w{9}EXAMPLE"
_DEFAULT_ACCOUNTS = ("postgres", "mysql", "redis", "mongo", "minioadmin", "root", "guest")
_CREDENTIAL = r"(?:api)?key|token|secret|pass(?:word)?|pwd?"
_COUNTING = r"(?:123){1,3}|0?1234(?:5|56|567|5678|567890?)?|0*\d|456|789|111|222|333|444|999"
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
_DOT = r"(?:\??\.|(?<=[a-z])!\.(?=[a-z]{3})|::|->)"
_CODE = (
    rf"[&*@:(\[!]{{0,2}}[A-Za-z_]\w*(?:{_DOT}[A-Za-z_]\w*)*(?:\?\.|!)?"
    r"(?:\((?:[\w.,:=*]*\)[)!?]*(?:$|[.\[])|&?[A-Za-z_.:]*(?:$|[(\[])|[a-z_]{3,}=$)"
    r"|\[[A-Za-z_]*(?:[+-]?\d)?(?:\]|$)"
    r"|<[A-Za-z]+[<>,]|\{[A-Za-z]*(?:=|$))"
    rf"|[&*@]?[A-Za-z_]\w*(?:{_DOT}[A-Za-z_]+\d?)+!?$"
    r"|!{0,2}[A-Za-z_]{3}\w*(?:!?(?:\.|::)[A-Za-z_]\w*)+(?:\(|\}$)|[a-z]+!\[|[A-Z]\w+<[uif]\d"
    r"|\([A-Za-z_]+(?:$|[):,])|[A-Z][a-z]+\d{1,2}Array|[\w.]+\(\)"
)
# A version, an algorithm, "32-byte" or "and/or".
_TERM = (
    r"(?i)(?:v?\d[\d.]*(?:-?[a-z]{1,8}\d?)?|v?\d+-[a-z-]+|[a-z]+(?:['/+][a-z]+)+|[a-z-]+[)}\]]+"
    r"|[a-z]\d{1,2}[a-z](?:-[a-z]+)+|[a-z]{3,12}\(\W{0,2}"
    r"|(?:n?(?:var)?char2?|(?:var)?binary|text|string|bytea)\((?:\d{1,5}|max)\)?"
    r"|(?:sha|md|aes|aws|rsa|hs|rs|es|ed|base|utf|oauth|argon"
    r"|pbkdf)-?\d{1,5}[a-z]{0,2}(?:[.-]\w+)*)$"
)
_VERSION_OR_DATE = (
    r"[~^<>=v]{0,2}\d{1,4}(?:\.\d{1,4}){1,3}(?:$|[-+:][\w.:-]+$)|\d{4}-\d\d-\d\d(?:$|T)"
)
_DESCRIBES = (
    r".*(?:ed|ing|[ai]ble|[ai]tive|ous|less|[ao]r(?:y|i[ao])|ent|[ai]nt|al|ly|where|thing|ity"
    r"|ments?|[ae]nce|ngth|[st]ions?|[irt]ic|ful|ive|self|tten|[ai]d[ao]|lich|ig|[^e]ée?|case|text)$"
    r"|(?:in|un)?(?:corr?e[ck]?t[aeo]?|secure|safe|valide?)$"
    r"|(?:broken|stolen|unknown|forgotten|strong|simple|random|public|private|stale|unique|longer"
    r"|short|shorter|weaker|right|there|below|above|ready|reset|plain|clear|known|shown|given|taken"
    r"|written|chosen|secret|active|complex|enough|again|first|later|instead|which|here|field|input"
    r"|change|check|policy|manager|length|login|prompt|store|update|admin|users?|accounts?|hashes"
    r"|bcrypt|scrypt|falsch|abgelaufen|sicher|requis|obligatoire|faible|segur[ao]|onjuist)$"
)
# Built as the words of technical prose are, while people choose concrete ones: `swordfish`.
_OF_PROSE = (
    r"^(?:re|un|mis|over|auto|pre|pro|inter|co[nm]|de[^ae]|dis|ex|i[nm]|sub|trans|multi|micro|para"
    r"|ver[^ym]|ge[^o]|zur)|(?:ate|i[zs]e|if[yi]e?|ure|[ae]tor|nc[yi]e?|ct|is[mt]|ness|ship|ogy|ung|eur"
    r"|[^de]en|ar[yi]e?|[ei]r[ae]|ute|ique|ics?|wards?|ies|ity)r?s?$|[^s]s$"
    r"|base|board|work|host|file|line|time|name|cycle|box|page|ware|flow|load|hook|back|point|check"
    r"|list|space|script|type|test|screen|code|text|hash|mail|user|admin|auth|crypt|sql|holder|hand"
    r"|valid|format|charact|algor|thres|behav|stand|side|day$|fore|while|where|ever|forg|through"
    r"|key|lock|serv|manag|guard|chain|down|lead|length|simpl|diffic|chall|alpha|someo|every|tomor"
)
# Words of branch, package and option names, which a passphrase's random words seldom are.
_OF_SOFTWARE = (
    r"(?:^|-)(?:the|and|for|not|non|with|per|from|one|all|new|add|fix|get|set|use|feat|test|api|app"
    r"|web|dev|prod|git|cli|sdk|aws|auth|user|data|file|page|form|flow|code|key|token|secret|login"
    r"|pass\w*|sign|reset|server|service|client|config|plugin|check|update|create|error|when"
    r"|feature|bugfix|hotfix|chore|refactor|release|oauth|handler|callback|provider|backend|module"
    r"|\w+(?:tion|ment)|[^aeiouy-]+)s?(?:-|$)"
)
_PUBLIC = (
    r"sha\d+-|AAAA[BCE]|[a-z]{2,8}_0|pk[_.]|phc_|0x[0-9a-fA-F]{40}$|Qm\w{44}$|baf[ky]|k51|12D3Koo"
    r"|(?:cus|req|pi|ch|sub|price|prod|evt|acct|user|org|msg|call|run|dpl|prj|team|toolu)_|AC[0-9a-f]{32}$|age1"
    r"|0[01]\w{24}$"
    r"|[A-Z]{1,6}_k[gw]D|GHSA-|PVT[A-Z]*_|MD[A-Z]6|MDE[w-z]O|MII"
)
_TECHNICAL = (
    r"^[0-9a-f]{7,19}$|^[0-9A-F]{8,16}$|^[A-Z]{1,10}-?\d{1,6}$|^#|^-|/|^\d[\d.:-]*T\d"
    r"|\.[a-z]{1,5}$|@[\^~v]?\d+(?:\.|$)"
    r"|@(?:latest|localhost)|^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$|^[a-z]+\d?(?:[_.-](?:[a-z]+\d{0,2}|e2e"
    r"|\d{1,2}))+$"
    r"|(?i:^(?:[a-z]+-)?(?:secp|sha|aes|rsa|hkdf|hmac|pbkdf|argon|x25|ed25|chacha|base|utf|u?int"
    r"|float|win|aarch|riscv|ppc|mips|cuda"
    r"|bcrypt|arm|amd|x86|node|python|oauth|http|ipv|tls|pkcs|iso|rfc|eip|erc|bip|cve|es|ts|port"
    r"|line)-?\d|^pkcs#\d)|^\+[a-z]+$|@[1-4]x$|^[a-z_.]+![rsa]$"
    r"|[_-]20\d\d[01]\d[0-3]\d$|\.\.|A-Z|a-z|0-9|^[a-z]+(?:[A-Z][a-z]+)+\$\d$|^[a-z]+\.[A-Za-z]{8}"
    r"|^[\w.]+[*^][\w.]*(?:[*^]|\.[A-Za-z]|\d\.\d)"
    r"|^[a-z]+_\w+\*|^[a-z]+\.(?:sha|md)\d+$|^\d+(?:\.\d+)?[A-Za-z]{1,5}$|^\d+-[A-Za-z-]+$"
    r"|^\d+x\d+$"
)
_CHOSEN = (
    r"^[A-Za-z]{3,}[_.-]?\d{2,}[A-Za-z\d]{0,4}[!?*#$.]*$|[A-Za-z\d][!#$%&*@^]+[A-Za-z\d]|\d[!#$*]+$"
    r"|^[^_.-]*[A-Za-z]\d+[A-Za-z]{1,4}\d|^[A-Z][a-z]+[_.-](?:[A-Za-z][a-z]+[_.-]){0,3}(?:\d+"
    r"|[A-Za-z][a-z]+\d{2,})(?:[_.-]\w+)?$"
    r"|^[A-Za-z]{3,}(?:[_.-][A-Za-z]{3,}){1,3}[_.-]?\d{3,}$|^\d{1,4}[A-Z][A-Za-z\d]{6,}$"
    r"|[a-z]\d+[A-Z][a-z]?[A-Z\d]|^(?:[A-Z][a-z]{2,}){2,3}\d{2,4}$"
)
# Arithmetic, `Class#method`, `user@host`, an escape in HTML or a URL, a long name in camel case.
_EXPRESSION = (
    r"^[\d.]+(?:e-?\d+)?[*^][A-Za-z][a-z_]{2}|^[a-z]{2,}(?:[A-Z][a-z]*)*(?:\+\d+)?[*^]\d\d?(?:$"
    r"|[+.-])"
    r"|^\d*[a-z]+[A-Z]?[+*][\w.]+[+*][a-z]{3}|\*1e-?\d$"
    r"|^[A-Za-z][a-z]+(?:[A-Z._][a-z]+)*[#@&*][a-z]{3,}(?:[A-Z_-][a-z]+)*$"
    r"|&(?:#x\w\w|[lg]t|amp|quot)$|%(?:3A|2F|20|3D)|^(?:non?|pre|post)-|^E2E|-(?:to|as|gated)\b"
    r"|#L\d+$"
    r"|^[A-Z][a-z]+\.[A-Z][a-z]+(?:8|16|32|64)$|^[A-Z][A-Za-z][a-z]+\d(?:[A-Z][a-z]{3,})+$"
    r"|^[a-z]\d\d[a-z]\b"
    r"|^[a-z]{3,}(?:[A-Z][a-z]{2,}){2}|^[a-z]{4,}(?:\d[A-Z]{2}|[A-Z]{3}\d+)$"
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


def is_dummy(value: str) -> bool:
    """It says of itself that it opens nothing: `test-key`, `wrong-secret`, `sk-fake123`."""
    if value in _DEFAULT_ACCOUNTS:  # as in `postgres:postgres@localhost`
        return True
    if compiled(_SAMPLE_TOKEN).fullmatch(value):
        return True
    if not compiled(r"[\w. -]{3,80}$").match(value):
        return False
    pieces = [piece.lower() for piece in compiled(_PIECE).findall(value.replace("e2e", "test"))]
    is_mark = compiled(rf"(?:{_DUMMY_MARK})(?:{_CREDENTIAL})?").fullmatch
    others = [piece for piece in pieces if not is_mark(piece)]
    if others == pieces or not all(map(_is_word_or_count, others)):
        return False
    # `bad-otter` may be a real password, while `bad-github-token` is no one's.
    if any(map(compiled(_CREDENTIAL).fullmatch, others)) or _SURE_DUMMY_MARKS.intersection(pieces):
        return True
    return len(others) < 4 and all(len(piece) < 4 or piece.isdigit() for piece in others)


def is_dummy_token(value: str) -> bool:
    """Providers issue tokens, so `123123` and `my-key` were typed to fill the place."""
    if compiled(_COUNTING).fullmatch(value):
        return True
    names_itself = compiled(
        r"(?i)(?=[\w-]{3,40}$).*(?:(?<!mon|tur|don|hoc|joc|his)key|token|secret)"
    ).match(value)
    pieces = compiled(_PIECE).findall(value)
    return bool(names_itself) and all(map(_is_word_or_count, pieces)) and not looks_random(value)


def _is_word_or_count(piece: str) -> bool:
    return bool(
        compiled(rf"(?i){_COUNTING}|v|[a-z]{{2,3}}|(?=.*[aeiouy])[a-z]{{4,15}}").fullmatch(piece)
    )


def is_syntax(value: str) -> bool:
    """Words among brackets, bars or slashes: a search pattern, a list or an expression."""
    if compiled(_ANY_TEXT).match(value):
        return True
    if not compiled(r"[|\\()\[\]{}<>/,=]|\.[*+]|\?$|^[!*]").search(value):
        return False
    pieces = compiled(_PIECE).findall(value[:SAMPLE])
    words = [piece for piece in pieces if piece.isalpha() and len(piece) > 2]
    if compiled(r"[A-Za-z]\W?\d\d").search(value) and not compiled(r"\|.*\||\[0-9").search(value):
        return False
    is_in_words = sum(map(len, words)) > 0.8 * sum(map(len, pieces))
    return is_in_words and not looks_random(value)


def is_location(value: str) -> bool:
    """A path, a file name or a URL: it says where a secret is kept."""
    if compiled(r"[A-Za-z0-9+/=]{32,}$").match(value) and looks_random(value, 2.8):
        return False  # base64 can start with a slash
    return bool(compiled(_PATH).match(value) or compiled(_FILE).match(value))


def is_code(value: str) -> bool:
    """A call, a subscript or an attribute, such as `os.environ[` or `self.password`."""
    found = compiled(_CODE).match(value)
    if found is None:
        return False
    return "::" in found[0] or len(found[0]) < 20 or not looks_random(found[0], 2.6)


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
    if is_syntax(value):
        return False
    if is_wordy(value) or not value.isascii() or " " in value or "://" in value:
        return False
    return any(map(str.isalpha, value)) and not (compiled(_TERM).match(value) or is_version(value))


def is_version(value: str) -> bool:
    return bool(compiled(_VERSION_OR_DATE).match(value))


def is_generated(value: str) -> bool:
    """A long random run in both letter cases, as base64 and most keys are."""
    value = value[:SAMPLE]
    if ".." in value or compiled(r"\d\.\d+[/.-]\d*\.\d").search(value):  # commits, or numbers
        return False
    if not compiled(r"[\w+/.~-]{16,}={0,2}$").match(value) or value.islower() or value.isupper():
        return False
    is_made_of_words = compiled(r"(?:^|[/_.-])[A-Za-z][a-z]{3,}(?=$|[/_.-])").findall(value)[1:]
    if is_made_of_words or is_location(value) or is_version(value):
        return False
    has_digit = bool(compiled(r"\d").search(value))
    return _share_in_words(value) < 0.6 and looks_random(value, 3.0 if has_digit else 2.6)


def is_jumbled(value: str) -> bool:
    """A short generated password: letters of both cases that seldom spell anything."""
    if not compiled(r"(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d][\w!#$%&*+@^?-]{7,}$").match(value):
        return False
    pieces = compiled(_PIECE).findall(value)
    return len(pieces) > 3 and len(value) / len(pieces) < 4.1 and _share_in_words(value) < 0.55


def _share_in_words(value: str) -> float:
    words = compiled(r"[A-Z]?[a-z]{3,}|[A-Z][a-z]{2}").findall(value)
    is_unspeakable = compiled(
        r"(?i)^[^aeiouy]*$|q[^ul]|j[^aeious]|[^aeiounr]x[^aeiouy]|[^aeiouy]{5}"
    ).search
    return sum(len(word) for word in words if not is_unspeakable(word)) / len(value)


def is_description(word: str) -> bool:
    """An English word such as "rotated" or "incorrect", which is said of a password."""
    return bool(compiled(_DESCRIBES).match(word))


def is_unusual(word: str) -> bool:
    """A long word that would hardly be said of a password, so that it may be one."""
    return len(word) > 8 and word.islower() and not compiled(_OF_PROSE).search(word)


def is_passphrase(value: str) -> bool:
    """Words joined by hyphens, which are not those of a branch's or a package's name."""
    is_joined = compiled(r"[A-Za-z]{3,12}(?:-[A-Za-z]{3,12}){2,7}$").match(value)
    return bool(is_joined) and not compiled(_OF_SOFTWARE).search(value.lower())


def is_public(value: str) -> bool:
    """Random, but by its own prefix a digest, a public key, an address or an API object's id."""
    return bool(compiled(_PUBLIC).match(value))


def is_technical(value: str) -> bool:
    """A name with digits in it that programmers write near passwords: a host, a file, a ticket."""
    return bool(compiled(_TECHNICAL).search(value) or compiled(_EXPRESSION).search(value))


def is_chosen_password(value: str) -> bool:
    """As people make them up: `Summer2024`, `s3cr3t`, `Blue-Otter-42`, `open!sesame`."""
    return bool(compiled(_CHOSEN).search(value))


def is_strong_password(value: str) -> bool:
    """Made up to meet a site's rules, as few names are: `Blue-otter42`, `otter42!`."""
    made_up = r"[A-Z][a-z]{2,}[_.!@#-][A-Za-z][a-z]{2,}[_.-]?\d{2,4}$|[A-Za-z]{4,}\d{2,4}[!#$]$"
    return bool(compiled(made_up).match(value))


def is_unmistakable_password(value: str) -> bool:
    """Both letter cases, a digit and a symbol that no name, number or pattern holds there."""
    kinds = (r"[a-z]", r"[A-Z]", r"\d", r"[A-Za-z\d][!#$%&*@^]+[A-Za-z\d]|[A-Za-z\d]!$|\d\d[#$]$")
    is_pattern = compiled(
        r"\.[*+]|&&|\*\*|/|%[0-9A-F]{2}|%.%|^[%+.-]|\$[A-Z_]{3}"
        r"|[23]D!$|@[a-z]+$|[#@]L?v?[\d.-]+$|^\*.*\*$|\*[A-Za-z][a-z]{2,}\.[A-Za-z]{2,}$"
    )
    return (
        8 + 2 * value[-1].isalnum() <= len(value) <= 64
        and all(compiled(kind).search(value) for kind in kinds)
        and not is_pattern.search(value)
    )
