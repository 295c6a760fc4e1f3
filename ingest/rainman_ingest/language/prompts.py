"""Tell what the user wrote from what they pasted."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rainman_ingest.language.sentences import fenced_lines, is_bullet, split_sentences
from rainman_ingest.patterns import pattern

_LONGEST_PROMPT = 40_000
_MOST_SENTENCES = 600
_LINE_SAMPLE = 300
_LONG_PROMPT = 2_500

_OPENING_TAG = pattern(r"<([A-Za-z][\w-]{1,40})(?:\s[^<>]{0,300})?>")
_HEADING = pattern(r"#{1,6} \S|-{3,}$|={3,}$")
_MACHINE_LINE = pattern(
    r"""[>$❯›➜│┃|╭╰┌└├⎿⏺●✗✘×✓✔⚠{}\]]|//|/\*|@@|\+\+\+|PS\ [A-Z]:|\[[^\]]{1,40}\](?!\()
    |E\s{2}|at\ \S+\ ?\(|File\ "|Traceback|npm\ (?:ERR|WARN|error|warn)|\d{4}-\d\d-\d\d[T\ ]\d
    |\d\d:\d\d:\d\d|[\w.]{0,60}(?:Error|Exception|Warning)(?:\[\w+\])?:|\S+:\d+(?::\d+)?:
    |(?:error|warning|fatal|hint|help|remote|panic)(?:\[\w+\])?:|(?:ERROR|WARN|INFO|DEBUG|FAIL)
    |\S+@\S+[:\ ]\S*\ ?[$%#]""",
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
    r"|(?:output|logs?|error|feedback|comments?|response|transcript|email)(?= ?:))"
    r"[^:.!?]{0,60}:(?=\s|$)",
    re.IGNORECASE,
)


def own_words(prompt: str) -> str:
    """The prompt without code, logs, quotations and tagged blocks."""
    return "\n".join(_own_lines(prompt, strict=False))


def user_sentences(prompt: str) -> list[str]:
    """The user's sentences, word for word. Doubtful text is kept."""
    found = split_sentences(own_words(prompt))
    half = _MOST_SENTENCES // 2  # instructions stand before or after what was pasted
    return found if len(found) <= _MOST_SENTENCES else found[:half] + found[-half:]


def typed_paragraphs(prompt: str) -> list[list[str]]:
    """Only the sentences that the user surely wrote, by paragraph.

    Nothing marks where a pasted document ends, so all that follows its start is left out.
    """
    text = "\n".join(_own_lines(prompt, strict=True))
    if len(text) > _LONG_PROMPT:
        text = text[:_LONG_PROMPT].partition("\n\n")[0]
    return [found for part in text.split("\n\n") if (found := split_sentences(part))]


def _own_lines(prompt: str, strict: bool) -> Iterator[str]:
    in_quotation = False
    lines = list(fenced_lines(_without_tagged_blocks(prompt[:_LONGEST_PROMPT])))
    machine = [False, *(_is_machine_line(line) for line, _ in lines), False]
    for number, (line, fenced) in enumerate(lines, 1):
        words = line.strip()
        # A sentence between two lines of a log is the log's.
        logged = machine[number] or (machine[number - 1] and machine[number + 1])
        if words.count('"""') % 2:
            in_quotation = not in_quotation
            yield words.partition('"""')[0] if in_quotation else ""
        elif fenced or in_quotation or logged:
            yield ""
        elif strict and _HEADING.match(words):
            return
        elif strict and (found := _INTRODUCTION.search(words[:_LONG_PROMPT])):
            yield words[: found.end()]
            return
        else:
            yield "" if _HEADING.match(words) else words


def _is_machine_line(line: str) -> bool:
    words = line.strip()
    if line.startswith(("    ", "\t")) and not is_bullet(line):
        return True
    if len(words) > 2 and words[0] in '"“' and words[-1] in '"”' and words.count('"') <= 2:
        return True
    if words.startswith(("[Image", "[Pasted")):
        return words.endswith("]")
    return words.endswith(_CODE_ENDINGS) or _MACHINE_LINE.match(words[:_LINE_SAMPLE]) is not None


def _without_tagged_blocks(text: str) -> str:
    kept: list[str] = []
    position = 0
    unclosed: set[str] = set()
    for found in _OPENING_TAG.finditer(text):
        name = found[1]
        if found.start() < position or name in unclosed:
            continue
        end = text.find(f"</{name}>", found.end())
        if end < 0 and name.lower() != "private" and (found.start() or name.isalnum()):
            unclosed.add(name)  # a placeholder or an element's name, as in "never use <br>"
            continue
        kept.append(text[position : found.start()])
        position = len(text) if end < 0 else end + len(name) + 3
    return "".join(kept) + text[position:]
