"""What a commit's message says: whether it is routine, a fix or a revert."""

from __future__ import annotations

import re

from rainman_core.system.patterns import pattern
from rainman_ingest.repository.log import Commit

_LONGEST_SUBJECT = 300
_VERSION = r"v?\d+\.\d[\w.+-]*"
_BOT = pattern(
    r"\[bot\]|(?:^|[\s._-])(?:bot|robot)(?:$|[\s@])|dependabot|renovate|greenkeeper"
    r"|github-actions|pre-commit-ci|semantic-release|weblate",
    re.IGNORECASE,
)
_PREFIX = pattern(r"(?:[\w/.-]+(?:\([^()]*\))?!?: |\[[^\[\]]*\] ?)*")
_SUFFIX = pattern(r" ?(?:\(#\d+\)|\[(?:skip ci|ci skip)\])")
_BUMP = pattern(
    rf"(?:(?:cut|new|prepare|prepare for|publish|release[ds]?|start|tag|version) ){{0,3}}"
    rf"(?:[\w@/.-]+[ @-](?=v?\d+\.\d+\.\d))?{_VERSION}(?: release)?"
    r"|(?:bump(?:ed|ing|s)?|increment|update[ds]?|set)(?: the)?(?: \S+)? version(?: number)?s?"
    rf"(?: (?:from|to|for) \S+| {_VERSION}){{0,2}}(?: → \S+)?"
    r"|(?:bump(?:ed|s)?|upgrade[ds]?|update[ds]?)"
    rf"(?: \S+|(?: \S+){{2,3}}(?= (?:from \S+ )?to (?:v|\d+\.\d+\.)))? (?:from \S+ )?to {_VERSION}"
    r"(?: in \S+)?"
    rf"|bump version: \S+ → \S+|version bump.{{0,20}}|bump(?: {_VERSION})?|release|version packages"
    r"|prepare (?:release \S+|for next development iteration)",
    re.IGNORECASE,
)
_REAL_CHANGE = pattern(
    r"(?:add|drop|fix|remove|require|support|use|allow|test|pin)\w* ", re.IGNORECASE
)
_MERGE = pattern(r"Merge (?:branch|pull request|remote-tracking|tag|commit) ")
_FIX = pattern(
    r"\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|resolve[sd] (?!\w+ing)|repair(?:s|ed)?"
    r"|work(?:ed)? ?around)\b"
    r"|^(?:[\w/()-]+: )?(?:bug|correct|prevent|resolve|solve)(?:s|e?d)?\b",
    re.IGNORECASE,
)
_CLOSES_BUG = pattern(r"^fix(?:e[sd])?:? \S*\d", re.IGNORECASE | re.MULTILINE)
_FEATURE = pattern(r"(?:\S+: )?(?:feat|add|support|docs?)\b", re.IGNORECASE)
_REVERTED_SHA = pattern(r"\breverts commit\s([0-9a-f]{7,64})\b", re.IGNORECASE)
_REVERTED_SUBJECT = pattern(r'revert:? "(.+)"|revert: (.+)', re.IGNORECASE)
_TRAILER = pattern(
    r"^(?:[a-z-]{1,30}-by|change-id|git-svn-id|cc|piperorigin-revid|reviewed-on):.*\n?|^-{5,}$",
    re.IGNORECASE | re.MULTILINE,
)


def skip_reason(commit: Commit) -> str:
    """Why the commit teaches nothing, if that is so."""
    subject = commit.subject[:_LONGEST_SUBJECT]
    if len(commit.parents) > 1 or _MERGE.match(subject):
        return "merge"
    if _BOT.search(commit.author) or _BOT.search(commit.email):
        return "bot"
    if subject.startswith(("fixup! ", "squash! ", "amend! ")):
        return "fixup"
    if len(subject) + len(body(commit)) < 5:
        return "no message"
    # An upgrade that fixes something, or gives its reason, is kept.
    if _is_bump(subject) and not (_is_fix(commit) or "because" in commit.body):
        return "version bump"
    return ""


def category(commit: Commit) -> str:
    if is_revert(commit):
        return "decision"
    return "solution" if _is_fix(commit) else "note"


def _is_fix(commit: Commit) -> bool:
    subject = commit.subject[:_LONGEST_SUBJECT]
    if _FIX.search(subject):
        return True
    return bool(_CLOSES_BUG.search(commit.body)) and not _FEATURE.match(subject)


def is_revert(commit: Commit) -> bool:
    return bool(reverted_shas(commit) or reverted_subject(commit))


def reverted_shas(commit: Commit) -> list[str]:
    return _REVERTED_SHA.findall(commit.body)


def reverted_subject(commit: Commit) -> str:
    match = _REVERTED_SUBJECT.match(commit.subject[:_LONGEST_SUBJECT])
    return (match[1] or match[2]) if match else ""


def body(commit: Commit) -> str:
    """Without the trailers, which are names and addresses."""
    return re.sub(r"\n{3,}", "\n\n", _TRAILER.sub("", commit.body)).strip()


def _is_bump(subject: str) -> bool:
    subject = _SUFFIX.sub("", subject).rstrip(". ")
    prefix = _PREFIX.match(subject)
    rest = subject[prefix.end() :] if prefix else subject
    return bool(_BUMP.fullmatch(rest) or _BUMP.fullmatch(subject)) and not _REAL_CHANGE.match(rest)
