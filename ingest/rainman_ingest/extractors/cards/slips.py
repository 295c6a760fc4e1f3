"""Most failures teach nothing. These are the ones that get no card."""

from __future__ import annotations

from rainman_core.language.sentences import is_question
from rainman_core.language.words import topic_words
from rainman_core.system.patterns import pattern
from rainman_ingest.extractors.cards.case import Case
from rainman_ingest.extractors.cards.changes import EDIT, PROSE

_SMALL_JOB = 12  # tool calls

_WRONG_PLACE = pattern(
    r"(?i)\b(?:cd|set-location|pushd):|file or directory not found|^(?:rm|mv|cp|ls|cat|sed|grep): "
    r"|cannot find main module|does not contain main module|not a git repository|pathspec"
    r"|ambiguous argument|could not (?:find `cargo\.toml`|read package\.json)|can't (?:open|read) "
    r"|no (?:pom|test files|tests|such file or directory \(os)\b|msb1003|no makefile found"
)
_EVERYDAY_GIT = pattern(
    r"(?i)^conflict \(|merge conflict|has no upstream branch|nothing (?:added )?to commit"
    r"|branch named .{1,200} already exists|(?:local|unstaged) changes|unknown (?:option|switch)"
    r"|\((?:fetch first|non-fast-forward|stale info)\)"
)
_WRONG_NAME = pattern(r"(?i)could not resolve to an? |not[ _]found|http 404")
# What any compiler or linter says of code that is simply not finished.
_UNFINISHED_CODE = pattern(
    r"(?i)\b(?:syntax ?error|invalid.syntax|indentationerror|nameerror|unexpected token|undeclared"
    r"|is not defined|undefined(?::| name| function| variable)|unused|(?:and|but) not used"
    r"|cannot find (?:name|symbol|value|type|function)|does not exist in the current context"
    r"|never (?:used|read)|line (?:too long|length|is \d+ char)|(?:not|un)[ -]?(?:sorted|formatted)"
    r"|would reformat|formatter would|expected ['‘`][;,)}\]]|(?:not enough|too many) arguments)"
)
_ON_PURPOSE = pattern(
    r"(?i)\b(?:on purpose|(?:deliberately|intentionally) (?:br|fail|introd|wrong)\w*|red phase"
    r"|expect(?:ed|ing)? (?:\w+ ){0,3}to fail|fail(?:s|ed|ing)?,? as (?:expected|intended)"
    r"|negative (?:check|control)|temporarily (?:break|revert|remov|disabl|comment)\w*"
    r"|(?:confirm|verify|prove|sure|watch) (?:\w+ ){0,6}(?:fails|catches|goes red)"
    r"|should (?:now )?fail|without (?:the|my) fix|failing test first)\b"
)
_NOT_OURS = pattern(r"(?i)\b(?:pre-?existing|unrelated|not (?:related to|caused by) (?:my|our))")
_TEST_FILE = pattern(r"(?i)(?:^|/)(?:tests?|specs?|__tests__|e2e)/|[._](?:test|spec)\.|\btest_")
_SETTINGS_FILE = pattern(
    r"(?i)\.(?:toml|ya?ml|ini|cfg|gradle|kts|csproj|props|mod|lock|properties)$|\.config\.\w+$"
    r"|(?:^|/)(?:package\.json|pom\.xml|mix\.exs|makefile|dockerfile|gemfile|requirements|\.\w+rc"
    r"|[tj]sconfig|conftest|config/\w+\.(?:exs|rb|json)|(?:config|settings|setup)\.py)"
)


def is_on_purpose(text: str) -> bool:
    return _ON_PURPOSE.search(text[-2_000:]) is not None


def is_excuse(text: str) -> bool:
    """The agent says that the failure it has just seen is none of its business."""
    return is_on_purpose(text) or _NOT_OURS.search(text[:2_000]) is not None


def is_misstep(message: str, program: str) -> bool:
    """A wrong folder or file name, or git's daily nagging: never worth following."""
    everyday = program == "git" and _EVERYDAY_GIT.search(message)
    guessed = program == "gh" and _WRONG_NAME.search(message)
    return bool(everyday or guessed or _WRONG_PLACE.search(message))


def is_specific(complaint: str) -> bool:
    """It says what is wrong, unlike "fix the failing test"."""
    return len(topic_words(complaint)) > 3 and not is_question(complaint)


def teaches(case: Case) -> bool:
    """Whether someone who met this problem again would be glad of the card."""
    card, run = case.card, case.run
    edited = {step.file for step in case.steps if step.kind == EDIT}
    if not case.line:
        is_news = bool(edited) and edited.isdisjoint(case.edited_before)
        is_plain = is_news and case.idle < _SMALL_JOB and is_specific(card.complaint)
        return bool(card.error or case.diagnosed or is_plain)
    if case.excused or (edited and all(file.endswith(PROSE) for file in edited)):
        return False
    if case.bypassed and run and run.task == "lint" and not card.tried:
        return False  # a warning silenced at once: the comment that does so says it all
    if card.fix and not edited:
        return True  # a command that works here, and will again
    if any(map(_SETTINGS_FILE.search, edited)):
        return True
    if _UNFINISHED_CODE.search(card.error) and case.attempts < 2:
        return False
    tests = set(filter(_TEST_FILE.search, edited))
    if run and run.task in ("test", "build") and not (tests and case.edited_before):
        return not case.untested_work or bool(case.attempts or (edited and case.diagnosed))
    # The agent tidies up after itself, or brings the tests in line with its own change.
    is_own = case.untested_work or bool(tests) or not edited.isdisjoint(case.edited_before)
    return not is_own or (case.attempts > 1 and case.diagnosed)
