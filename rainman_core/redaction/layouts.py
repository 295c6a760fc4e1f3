"""Values that their place names: a column, a name and value pair, a form's field, a pipe."""

from collections.abc import Iterator

from rainman_core.redaction import cues, names, values
from rainman_core.redaction.assignments import is_secret_field
from rainman_core.redaction.spans import Span, compiled

_QUOTED = r"\\?[\"'`](?P<value>[^\"'`\n]{1,256}?)\\?[\"'`]"
_VALUE = r"\\?[\"']?(?P<value>(?<=[\"'])[^\"'\n\\]{1,512}|[^\s\"',}<\\]{1,512})"
_NAME = r"\\?[\"']?(?P<name>[\w./:-]{2,80})\\?[\"']?"
_IS = r"\\?[\"']?(?: {0,8}[:=] {0,8}|>| )"
_NAME_FIELD = rf"(?:name|key|id){_IS}{_NAME}"
_VALUE_FIELD = rf"(?:value|secret-string|default){_IS}{_VALUE}"
_OTHER_FIELDS = r"(?:(?!name|key\b)[^{}]){1,80}?"
# Words of which one must be present, and a pattern with a name and its value.
_PAIRS = (
    (("value", "secret-string"), rf"{_NAME_FIELD}(?![\w./:-]){_OTHER_FIELDS}{_VALUE_FIELD}"),
    (
        ("value",),
        rf"[{{<][^{{}}<\n]{{0,40}}?{_VALUE_FIELD}\\?[\"'],? {{0,8}}\\?[\"']?{_NAME_FIELD}",
    ),
    (("<key>",), r"<key>(?P<name>[\w .-]{2,80})</key>\s{0,40}<string>(?P<value>[^<\n]{1,512})"),
    (("default",), rf"variable {_NAME} \{{[^{{}}]{{0,200}}?default{_IS}{_VALUE}"),
    # page.fill('#password', 'x'), getByLabel('Password').fill('x'), fill_in "Password", with: "x"
    (
        ("passw",),
        r"(?P<name>password)[\w \]'\"/-]{0,24}"
        r"(?:\){0,2}\s{0,20}\.(?:fill|type|send_?keys|setvalue)\("
        rf"|[\"'], with: |[\"']? ?===? ?|\)\.to(?:be|equal)\(){_QUOTED}",
    ),
    (
        ("fill", "type"),
        rf"(?:fill|type)\([^\n,]{{0,60}}?(?P<name>password)[^\n,]{{0,24}}, ?{_QUOTED}",
    ),
    # wrangler secret put NAME <<< x, dotnet user-secrets set NAME x
    (
        ("secret",),
        rf"(?P<name>secret)s? (?:put|set|add|create) [^\s=-][^\s=]{{0,80}} "
        rf"(?:<<< ?)?(?![<|&>-]){_VALUE}"
        r"(?=[\"']|\s{0,4}$|\n| -)",
    ),
)
_READS_A_SECRET = (
    r"(?:chpasswd|passwd|sudo -s|kinit|cryptsetup|[^\n|]{0,120}?"
    r"(?:secrets? (?:put|set|create|versions add)|--with-token|--passphrase-fd|password-stdin))"
)
_PIPED = (
    rf"\b(?:echo|printf)(?: -n| [\"']%s(?:\\n)?[\"'])? [\"']?(?:[\w.-]{{1,32}}:)?"
    rf"(?P<value>[^\s\"'|]{{4,256}})[\"']? ?\| ?(?:sudo )?{_READS_A_SECRET}"
)
_INSERT = r"\((?P<columns>[\w`\", ]{1,400})\)\s{0,20}values\s{0,20}\("
_SQL_VALUE = r"\s{0,20}(?:'(?P<value>[^'\n]{0,256})'|\w{0,40}\(\)|[^'(),]{1,80})[,)]"
_MANIFEST_DATA = r"(?m)^ {0,12}(?:string)?data:\n(?P<entries>(?: {1,16}\S.*\n?){1,200})"
_MANIFEST_REACH = 600
_COLUMN_BREAKS = (r"[|│]", r"\t", r",", r";", r" {2,}")
_LONGEST_ROW = 1000
_LONGEST_HEADING = 30


def find(text: str, lowered: str) -> Iterator[Span]:
    for words, pattern in _PAIRS:
        if any(word in lowered for word in words):
            for found in compiled(pattern).finditer(lowered):
                name, value = (text[slice(*found.span(part))] for part in ("name", "value"))
                if is_secret_field(name, value) and _is_literal(text, found.span("value")):
                    yield found.span("value")
    if "|" in text:
        for found in compiled(_PIPED).finditer(lowered):
            if not values.is_stand_in(text[slice(*found.span("value"))]):
                yield found.span("value")
    if "insert into" in lowered:
        yield from _inserted(text, lowered)
    if "kind: secret" in lowered:
        yield from _manifest_entries(text, lowered)
    if "\n" in text:
        yield from _table_cells(text, lowered)


def _is_literal(text: str, span: Span) -> bool:
    value = text[slice(*span)]
    return text[span[0] - 1] in "\"'`>" or not (values.is_code(value) or values.is_wordy(value))


def _inserted(text: str, lowered: str) -> Iterator[Span]:
    """The values that SQL's INSERT gives to a secret's column."""
    for insert in compiled(_INSERT).finditer(lowered):
        at = insert.end()
        for column in insert["columns"].split(","):
            if not (found := compiled(_SQL_VALUE).match(text, at)):
                break
            at = found.end()
            if found["value"] and is_secret_field(column.strip(' `"'), found["value"]):
                yield found.span("value")


def _manifest_entries(text: str, lowered: str) -> Iterator[Span]:
    """Every value of a Kubernetes Secret, whatever its name."""
    for data in compiled(_MANIFEST_DATA).finditer(lowered):
        above = lowered[max(data.start() - _MANIFEST_REACH, 0) : data.start()].rpartition("---")[2]
        below = lowered[data.end() : data.end() + _MANIFEST_REACH].partition("---")[0]
        if compiled(r"kind: secret\b").search(f"{above}\n{below}"):
            entry = compiled(r"(?m)^ +[\w.-]+: +[\"']?([^\s\"']{4,})")
            for found in entry.finditer(text, *data.span("entries")):
                if not values.is_stand_in(found[1]):
                    yield found.span(1)


def _table_cells(text: str, lowered: str) -> Iterator[Span]:
    """The cells under a heading such as "password", in Markdown, CSV or a program's columns."""
    if text.isascii() and not any(
        stem in lowered for stem in ("pass", "pw", "secret", "token", "key", "pin")
    ):
        return
    column_break, width, start = "", 0, 0
    columns: dict[int, str] = {}
    for line in text.split("\n"):
        cells = _cells(line, column_break) if columns else []
        if cells and len(cells) == width:
            for column, name in columns.items():
                first, last = cells[column]
                if _is_secret_cell(name, line[first:last]):
                    yield start + first, start + last
        elif not (columns and line and not line.strip("-+=|:─┼├┤ ")):
            column_break, width, columns = _heading(line)
        start += len(line) + 1


def _heading(line: str) -> tuple[str, int, dict[int, str]]:
    """How a heading's cells are separated, how many there are, and which name secrets."""
    is_telling = cues.compiled(f"{cues.PASSWORD}|secret|token|key|pass|pin").search
    if len(line) < _LONGEST_ROW and is_telling(line.lower()):
        for column_break in _COLUMN_BREAKS:
            cells = [line[first:last] for first, last in _cells(line, column_break)]
            if sum(map(bool, cells)) > 1 and all(map(_is_heading, cells)):
                named = {at: _secret_name(cell) for at, cell in enumerate(cells)}
                return column_break, len(cells), {at: name for at, name in named.items() if name}
    return "", 0, {}


def _is_heading(cell: str) -> bool:
    return len(cell) <= _LONGEST_HEADING and not compiled(r"[=:;,{}\[\]\t]|  |^string$").search(
        cell
    )


def _secret_name(heading: str) -> str:
    if "/" in heading or heading.count(" ") > 2:
        return ""
    if heading.lower() == "pass":  # also a column of a test run, so only a word with digits counts
        return "pass"
    if names.strength(heading) >= names.TOKEN:
        return heading
    return (
        "password"
        if cues.compiled(rf"(?:{cues.PASSWORD}|^pin)\w?$").search(heading.lower())
        else ""
    )


def _is_secret_cell(name: str, cell: str) -> bool:
    is_made_up = values.is_generated(cell) or values.is_strong_password(cell)
    if len(cell.split()) != 1 or (values.is_technical(cell) and not is_made_up):
        return False
    is_password = names.strength(name) == names.PASSWORD and "secret" not in name.lower()
    if is_password and compiled(r"\d{4,}$|[a-z]+(?:-[a-z]+){2,}$|[a-z]{5,}$").match(cell):
        return not values.is_stand_in(cell) and not values.is_description(cell)
    is_chosen = values.is_chosen_password(cell) and not compiled(r"(?i)key|token").search(name)
    return values.looks_secret(cell) and (is_password or is_chosen or values.looks_random(cell))


def _cells(line: str, column_break: str) -> list[Span]:
    if len(line) >= _LONGEST_ROW:
        return []
    breaks = [found.span() for found in compiled(column_break).finditer(line)]
    cells = []
    for (_, first), (last, _) in zip([(0, 0), *breaks], [*breaks, (len(line), 0)], strict=True):
        cell = line[first:last]
        first += len(cell) - len(cell.lstrip(' `"*'))
        cells.append((first, first + len(cell.strip(' `"*'))))
    return cells
