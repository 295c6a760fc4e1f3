"""Tell what the user wrote from what they pasted.

A rule is taken only from what was surely typed. That is what stands before the first and after the
last marked paste or block, outside quoted and indented lines, and before a lead-in. Of a prompt
with a log or a heading, and of a very long one, it is the first paragraph. Outside English only the
commonest lead-ins are known.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from rainman_core.language.sentences import fenced_lines, is_bullet, split_sentences
from rainman_core.system.patterns import pattern

_LONGEST_PROMPT = 40_000
_MOST_SENTENCES = 600
_LINE_SAMPLE = 300
_LONG_PROMPT = 2_500

_OPENING_TAG = pattern(r"<([A-Za-z][\w-]{1,40})(?:\s[^<>]{0,300})?>")
# Claude Code's own mark, whose closing tag repeats an id that pasted text cannot know.
_PASTE_TAG = pattern(r"</?pasted_content(?: id=\"\w{1,40}\")?>")
_ATTACHMENT = pattern(r"^(?: {0,3}\[Image #\d{1,4}\]){1,20}")
_HEADING = pattern(r"#{1,6} \S|-{3,}$|={3,}$")
_MACHINE_LINE = pattern(
    r"""[$❯›➜│┃|╭╰┌└├⎿⏺●✗✘×✓✔⚠{}\]]|//|/\*|@@|\+\+\+|PS\ [A-Z]:|\[[^\]]{1,40}\](?!\()
    |E\s{2}|at\ \S+\ ?\(|File\ "|Traceback|npm\ (?:ERR|WARN|error|warn)|\d{4}-\d\d-\d\d[T\ ]\d
    |\d\d:\d\d:\d\d|[\w.]{0,60}(?:Error|Exception|Warning)(?:\[\w+\])?:|\S+:\d+(?::\d+)?:
    |(?:error|warning|fatal|hint|help|remote|panic)(?:\[\w+\])?:|(?:ERROR|WARN|INFO|DEBUG|FAIL)
    |[^\s@]{1,80}@\S{1,200}[:\ ]\S{0,200}\ ?[$%#]
    |[A-Z][a-z]{2}\ {1,2}\d\d?\ \d\d:\d\d|[\w.-]{1,60}\ {1,20}\|\ |\#\d+\ \d
    |(?:time|ts|level)=|={3}|Exit\ code\ \d|(?i:notice|info|debug|warn|stderr|stdout):""",
    re.VERBOSE,
)
_CODE_ENDINGS = ("{", "}", ");", "};", "=>", "/>")
# "The reviewer wrote:", "here is the issue:". What follows is someone else's text.
_INTRODUCTION = pattern(
    r"\b(?:says?|(?<!\bi )said|wrote|writes|reads|replied|commented|reported|suggests|suggested"
    r"|states|pasted?|copied|contents? of \S{1,200}|translate|summari[sz]e|proofread|this (?:text"
    r"|message|email|comment|review)|here(?:'s| is| are) (?!.{0,30}\b(?:rules?|conventions?"
    r"|constraints?|i want|i need|how)\b)|the following(?! (?:rules?|conventions?|constraints?))"
    r"|(?:from|in) (?:the|our|their|a|my) (?:docs?|readme|issue|ticket|review\w*|blog|article|wiki)"
    r"|(?:output|logs?|error|feedback|comments?|response|transcript|email)(?= ?:)"
    r"|(?:it|they|ci|\w{1,20} (?:log|page|error|tool|bot)) "
    r"(?:told me|tells me|print(?:s|ed)|shows)"
    r"|schreibt|schrieb|sagt|übersetze|écrit|(?<!ai )dit|dice|escribió|escreveu|tradu(?:is|ce|z)"
    r"|пишет|переведи)[^:.!?]{0,60}:(?=\s|$)|(?:(?<!我)[说說]|[写寫]道|翻[译譯訳].{0,9})[:：]",
    re.IGNORECASE,
)
# The same, of the lines below: "What does this error mean?", "Found this online:".
_POINTS_AHEAD = pattern(
    r"\b(?:this|these|the following|the attached|(?:review|proofread) (?:my|our))(?: \w{1,20})? "
    r"(?:log|output|page|issue|ticket"
    r"|e-?mail|message|trace(?:back)?|text|comment|article|report|doc|thread|post|readme"
    r"|description|summary|draft|prompt|note|paragraph|letter|policy|instruction|snippet)s?\b"
    r"|\b(?:classify|translate|summari[sz]e|proofread|rephrase|reword) (?:this|these)\b"
    r"|\bbelow\b|\bthis(?: error)?(?: mean)?\?$|\bthis\b[^:.!?]{0,30}:$"
    r"|\b(?:diese[nrs]?|folgende[nrs]?|cet?|cette|es[st][ea]|quest[oa]|эт(?:от?|у)) (?:\w{1,9}-)?"
    r"(?:te[xs]t[eo]?|(?:e-?)?mail|beschreibung|nachricht|descri[pçz]|mens?s?a[gj]|[ck]om+ent"
    r"|текст|описани|письм|сообщени)"
    r"|(?:この|以下の|[这這][段篇封个個]).{0,6}(?:説明|文章|メール|描述|[话話]|[邮郵]件)",
    re.IGNORECASE,
)
_ANNOUNCES_RULES = pattern(
    r"\b(?:rules?|conventions?|constraints?|remember|in mind|from now on|going forward|future"
    r"|always|never|this (?:task|project|repo\w{0,6})|regeln?|règles?|reg[lr]as?)\b"
    r"|[规規][则則]|ルール",
    re.IGNORECASE,
)


# Every line of a quotation is marked, so its end is known. A log's is not.
_Kind = Literal["prose", "heading", "log", "quoted", "fenced"]


class _Line(NamedTuple):
    words: str
    kind: _Kind


def own_words(prompt: str) -> str:
    """The prompt without code, logs, quotations and tagged blocks. Doubtful text is kept."""
    text = _without_tagged_blocks(unmarked_paste(prompt[:_LONGEST_PROMPT]), str.find)
    return "\n".join(line.words if line.kind == "prose" else "" for line in _lines(text))


def unmarked_paste(prompt: str) -> str:
    return _PASTE_TAG.sub("\n", prompt)


def user_sentences(prompt: str) -> list[str]:
    """The sentences of `own_words`, word for word."""
    found = split_sentences(own_words(prompt))
    half = _MOST_SENTENCES // 2  # instructions stand before or after what was pasted
    return found if len(found) <= _MOST_SENTENCES else found[:half] + found[-half:]


def typed_words(prompt: str) -> str:
    """Only what the user surely wrote.

    Nothing marks where a pasted log or document starts or ends, so beside one only the prompt's
    opening is kept. Pasted text can close its own fence, so nothing between two fences is.
    """
    lines = _lines(_without_tagged_blocks(prompt[:_LONGEST_PROMPT], str.rfind))
    fenced = [number for number, line in enumerate(lines) if line.kind == "fenced"]
    if fenced:
        lines[fenced[0] : fenced[-1] + 1] = [_Line("", "fenced")]
    typed = []
    for number, (words, kind) in enumerate(_opening(lines)):
        if kind == "prose" and (found := _INTRODUCTION.search(words[:_LONG_PROMPT])):
            typed.append(words[: found.end()])
            break
        typed.append(words if kind == "prose" else "")
        if typed[-1] and _leads_to_paste(words, lines[number + 1 : number + 4]):
            break
    return "\n".join(typed)


def typed_paragraphs(prompt: str) -> list[list[str]]:
    """The sentences of `typed_words`, by paragraph. Of a very long prompt, only the first."""
    text = typed_words(prompt)
    if len(text) > _LONG_PROMPT:
        text = text[:_LONG_PROMPT].partition("\n\n")[0]
    return [found for part in text.split("\n\n") if (found := split_sentences(part))]


def typed_sentences(prompt: str) -> list[str]:
    return [sentence for paragraph in typed_paragraphs(prompt) for sentence in paragraph]


def has_paste(prompt: str) -> bool:
    """Whether some of the prompt may be other people's words."""
    return typed_words(prompt).split() != prompt.split()


def _opening(lines: list[_Line]) -> list[_Line]:
    """All, or the first paragraph if a log or a document follows, or one line if it runs on."""
    pasted = next((n for n, line in enumerate(lines) if line.kind in ("log", "heading")), None)
    if pasted is None:
        return lines
    first = next(number for number, line in enumerate(lines) if line.words)
    blanks = (number for number in range(first, pasted) if not lines[number].words)
    return lines[: next(blanks, min(first + 1, pasted))]


def _leads_to_paste(words: str, following: list[_Line]) -> bool:
    after = next((line for line in following if line.words or line.kind != "prose"), None)
    ending = words[-_LINE_SAMPLE:]
    if not after or after.kind != "prose" or _ANNOUNCES_RULES.search(ending):
        return False
    return bool(_POINTS_AHEAD.search(ending)) or (words[-1] in ":：" and not is_bullet(after.words))


def _lines(text: str) -> list[_Line]:
    lines: list[_Line] = []
    in_quotation, log_line = False, None
    for line, fenced in fenced_lines(text):
        if not fenced and (rest := _ATTACHMENT.sub("", line).strip()) and rest != line.strip():
            line = rest
        words = line.strip()
        if words.count('"""') % 2 and not fenced:
            in_quotation = not in_quotation
            opening = words.partition('"""')[0] if in_quotation else ""
            lines += [_Line(opening, "prose")] * bool(opening) + [_Line("", "fenced")]
            continue
        kind = "fenced" if fenced or in_quotation else _kind(line)
        if kind in ("log", "quoted"):
            # Sentences between two lines of a log are the log's.
            for number in range(len(lines) if log_line is None else log_line + 1, len(lines)):
                lines[number] = _Line("", kind)
            log_line = len(lines)
        elif not words:
            log_line = None
        lines.append(_Line(words, kind))
    return lines


def _kind(line: str) -> _Kind:
    words = line.strip()
    if words.startswith(("[Image", "[Pasted")):
        return "quoted" if words.endswith("]") else "prose"
    if words.startswith(">") or (line.startswith(("    ", "\t")) and not is_bullet(line)):
        return "quoted"
    if len(words) > 2 and words[0] in '"“' and words[-1] in '"”' and words.count('"') <= 2:
        return "quoted"
    if _HEADING.match(words):
        return "heading"
    is_log = words.endswith(_CODE_ENDINGS) or _MACHINE_LINE.match(words[:_LINE_SAMPLE])
    return "log" if is_log else "prose"


def _without_tagged_blocks(text: str, find: Callable[[str, str, int], int]) -> str:
    """With `str.rfind` a block runs to its last closing tag, since its text may hold one."""
    kept: list[str] = []
    position = 0
    unclosed: set[str] = set()
    for found in _OPENING_TAG.finditer(text):
        name = found[1]
        if found.start() < position or name in unclosed:
            continue
        closing = f"</{found[0][1:]}" if _PASTE_TAG.match(found[0]) else f"</{name}>"
        end = find(text, closing, found.end())
        hides_the_rest = name.lower() in ("private", "pasted_content")
        if end < 0 and not hides_the_rest and (found.start() or name.isalnum()):
            unclosed.add(name)  # a placeholder or an element's name, as in "never use <br>"
            continue
        kept.append(text[position : found.start()])
        position = len(text) if end < 0 else end + len(closing)
    return "".join(kept) + text[position:]
