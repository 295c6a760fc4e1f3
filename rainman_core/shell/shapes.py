"""How tools word their errors, one line at a time.

A pattern is tried, and so compiled, only on a line that holds one of its signs ("^" marks
one that starts the line). It may name a `file` and a `test`. Where it names no `message`, that
stands on the next line.
"""

from __future__ import annotations

# Only errors of the best rank present are reported.
DIAGNOSIS = 4  # a tool's own statement of what is wrong
STATED = 3  # a line that calls itself an error
LIKELY = 2  # a line that sounds like one
VERDICT = 1  # only says which test failed

_FILE = r"(?P<file>(?:[A-Za-z]:)?[^\s:(][^:(]{0,240}\.\w{1,8})"
_PLACE = _FILE + r"(?::\[?\d+(?:[:,]\d+)?\]?|\(\d+(?:,\d+){0,3}\))"
_EXCEPTION_ENDINGS = (
    "Error",
    "Exception",
    "Failure",
    "NotFound",
    "NotExist",
    "Denied",
    "Refused",
    "Violation",
    "Timeout",
)
EXCEPTION = (
    r"(?:[\w$]{1,60}(?:\.|::)){0,12}(?:[A-Z][\w$]{0,60})?" + f"(?:{'|'.join(_EXCEPTION_ENDINGS)})"
)

# The line that ends a Python traceback, whatever the exception is called.
RAISED = r"(?P<message>(?:\w{1,60}\.){0,12}[A-Z]\w{2,60}: \S.*)"

SHAPES: tuple[tuple[tuple[str, ...], int, str], ...] = (
    # pytest's report, then its summary
    (("^E  ",), DIAGNOSIS, r"E {2,}(?P<message>\S.*)"),
    (
        ("FAILED ", "ERROR "),
        STATED,
        r"(?:FAILED|ERROR) (?=\S+ - .)\S+\.py(?P<test>\S*) - (?P<message>.+)",
    ),
    (("FAILED ",), VERDICT, r"(?P<message>FAILED \S+\.py\S*)"),
    # go, whose messages may begin with the word "error"
    ((".go:",), DIAGNOSIS, r"(?:vet: )?(?P<file>\S+\.go):\d+(?::\d+)?: (?!: #)(?P<message>.+)"),
    # gcc, clang, mypy, pyright, tsc, javac, dotnet, markdownlint
    (
        ("error:", ": error ", "- error ", " error MD"),
        DIAGNOSIS,
        _PLACE + r"(?::| -)? (?:fatal )?error:? (?P<message>.+)",
    ),
    (
        ("^error ", ": error "),
        DIAGNOSIS,
        r"(?:[^:]{1,240}: )?error (?P<message>[A-Z]{2,6}\d{3,5}: .+)",
    ),
    (("undefined reference",), DIAGNOSIS, r".*?(?P<message>undefined reference to .+)"),
    # maven, kotlin, gradle, go test
    (("[ERROR] ",), DIAGNOSIS, r"\[ERROR\] " + _PLACE + r":? (?P<message>.+)"),
    (("^e: ",), DIAGNOSIS, r"e: (?:file://)?" + _PLACE + r":? (?P<message>.+)"),
    (("went wrong",), STATED, r"\* What went wrong:$"),
    (("--- FAIL",), VERDICT, r"--- (?P<message>FAIL: \S+)"),
    # ruff and flake8, eslint, rustc
    ((".py:",), DIAGNOSIS, _PLACE + r": (?P<message>[A-Z]{1,5}\d{3,4}:? .+)"),
    (("  error  ",), DIAGNOSIS, r"(?P<listed>\d{1,7}:\d{1,7}) +error +(?P<message>\S.*)"),
    (("error[",), DIAGNOSIS, r"error(?P<message>\[E\d+\]: .+)"),
    ((" lint/",), DIAGNOSIS, r"(?:at )?" + _PLACE + r" (?P<message>lint/\S+)"),  # biome
    # formatters, which name the file on another line
    (("Formatter would",), STATED, r"× (?P<message>Formatter would [\w ]{1,60})"),
    (("Code style issues",), DIAGNOSIS, r"\[warn\] (?P<message>Code style issues found)"),
    # exceptions and panics
    (
        _EXCEPTION_ENDINGS,
        DIAGNOSIS,
        r"(?:Uncaught (?:\(in promise\) )?|Caused by: |\[cause\]: |Unhandled exception\. "
        r"|Exception in thread \S+ )?"
        rf"(?P<message>{EXCEPTION}(?: \[\w+\])?(?:: .+|(?<=\wError)$|(?<=\wException)$))",
    ),
    (("Error at ", "Exception at "), DIAGNOSIS, rf"(?P<message>{EXCEPTION}) at \S+:\d+$"),
    (("exceptions.", "errors.", ".exc."), DIAGNOSIS, RAISED),
    (("** (",), DIAGNOSIS, r"\*\* (?P<message>\([\w.]+\) .+)"),
    (("panic: ",), DIAGNOSIS, r"(?P<message>panic: .+?)(?: \[recovered.*)?$"),
    (("panicked at",), DIAGNOSIS, r"thread '[^']+'.{0,20} panicked at \S+:\d+:$"),
    # jest (Next.js marks its routes in the same way), dotnet test, ExUnit
    (("●",), DIAGNOSIS, r"● (?!Console$| {0,4}[(/])(?:Test suite failed to run|(?P<test>.+))"),
    (("Error Message:",), DIAGNOSIS, r"Error Message:$"),
    (
        ("^Assertion with", "^match (=)"),
        DIAGNOSIS,
        r"(?P<message>(?:Assertion with \S+|match \(=\)) failed)$",
    ),
    # git and the shells
    (("CONFLICT (",), DIAGNOSIS, r"(?P<message>CONFLICT \(.+)"),
    (("rejected]",), DIAGNOSIS, r"! (?P<message>\[(?:remote )?rejected\].+)"),
    (("denied (publickey",), DIAGNOSIS, r"(?P<message>\S+ Permission denied \(publickey.+)"),
    (("command not found: ",), DIAGNOSIS, r".{0,60}?(?P<message>command not found: .+)"),
    (("no matches found: ",), DIAGNOSIS, r".{0,60}?(?P<message>no matches found: .+)"),
    (("not found",), DIAGNOSIS, r"(?:.{0,99}: )?(?P<message>[^\s:]+: (?:command )?not found)$"),
    (("is not recognized",), DIAGNOSIS, r".{0,80}?(?P<message>'[^']+' is not recognized)"),
    ((": line ",), STATED, r"\S+: line \d+: (?P<message>.+)"),
    # npm and its kin
    (("npm e", "npm E"), STATED, r"npm (?:error|ERR!) (?:enoent )?(?P<message>.+)"),
    (("ERR_",), STATED, r"\W{0,3}(?P<message>ERR_[A-Z_]+\W.+)"),
    # anything else that calls itself an error
    (
        ("rror:", "ERROR", "atal:", "FATAL", "[error]", "^error "),
        STATED,
        r"(?:[\w./+-]{1,60}: ){0,2}(?:\[(?:ERROR|FATAL|error)\]:?|(?i:(?:fatal )?error|fatal):"
        r"|ERROR|FATAL|error(?= [A-Z])) +(?P<message>\S.*)",
    ),
    (("×", "✖", "✘", "✗", "❌"), LIKELY, r"[×✖✘✗❌] (?P<message>.+[^:])$"),
)

LOCATED = r"(?P<file>[\w./\\-]+\.\w{1,8}):\d+:\d+: ?(?!warning|note)(?P<message>\S.*)"

# rustc and ruff name the place on the line after the message.
ARROW = r"--> " + _PLACE
ABOVE_ARROW = r"(?:error:? ?|(?=[A-Z]{1,5}\d{3,4} |invalid-syntax))(?P<message>.+)"

# A line that names the test which the errors below it belong to.
TEST_HEADINGS: tuple[tuple[tuple[str, ...], str], ...] = (
    (("^_",), r"_+ (?:ERROR at \w+ of )?(?P<test>\S+) _+$"),
    (("--- FAIL", "^=== "), r"(?:--- FAIL:|=== (?:RUN|CONT|NAME)) +(?P<test>\S+)"),
    (("stdout ----",), r"---- (?P<test>\S+) stdout"),
    (("FAIL ",), r"FAIL +\S+ > (?P<test>.+)"),
    (("FAIL: ", "ERROR: "), r"(?:FAIL|ERROR): (?P<test>test\w+) \("),
    (("Failed ",), r"Failed (?P<test>\S+) \["),
    (("<<< ",), r"\[ERROR\] (?P<test>[\w.$]+)[^<]{0,200}<<< (?:FAILURE|ERROR)"),
    ((" FAILED",), r"(?P<test>\S+ > .+) FAILED$"),
    ((") test ",), r"\d+\) test (?P<test>[^(]+)"),
)

# A message that holds the first text says too little without the next line that holds the second.
DETAILS = (
    ("cannot find symbol", ("symbol:",)),
    ("mismatched types", ("^ expected",)),
    ("expect(", ("Expected", "Received")),
    ("Assert.", ("Expected:", "Actual:")),
    ("Not equal:", ("expected:", "actual ")),
    ("right` failed", ("left:", "right:")),
    ("Assertion with", ("code:",)),
    ("linking with", ("cannot find", "undefined")),
    ("ERESOLVE", ("peer ",)),
    ("validation error", ("",)),
    ("Execution failed for task", ("> ",)),
)

TROUBLE = (
    r"(?i)\b(?:errors?|fail(?:ed|s|ure)?|cannot|can't|could ?n[o']t|unable to|no such|no rule to"
    r"|denied|refused|invalid|missing|unknown|unexpected|unrecognized|unsupported|undefined"
    r"|(?:is|are|was|does|did|can|must)(?: not|n't)|not (?:found|supported|allowed|permitted|set)"
    r"|no \w+ found|already|segmentation fault|out of memory|timed out|requires?)\b"
)

# Said after any failure at all, or before one, so they name none.
BOILERPLATE = (
    r"(?i)\W{0,8}(?:exit (?:code|status)|traceback \(most|aborting due to|could not compile"
    r"|(?:build|compilation|tests?|command|test run|test suite) (?:fail|error)|failure: build"
    r"|success\b|test files |already on |\w{1,20}: 0 (?:error|fail)"
    r"|found \d+ |\d+ (?:problem|error|fail|pass|(?:doc)?test|example|issue)|tests?(?: \w+)?:"
    r"|a complete log|(?:code|errno|syscall|path|workspace|location|command|signal) \S|lifecycle"
    r"|failed to push some|failed to execute goal.*(?:compilation failure|test failures)"
    r"|(?:failures|errors|failed|error|fail|enoent)\W*$|fail\s|help \d|to see |re-run maven"
    r"|for more information|make(?:\[\d+\])?: \*\*\* \[|ld returned|process completed|test result"
    r"|interrupted: \d|elifecycle|(?:error: )?(?:recipe|job|script) \S+ (?:failed|exited)"
    r"|(?:error:? +)?(?:\S{1,100}#\S{1,80}:? )?(?:error: )?command (?:\(|finished with error)"
    r"|err_pnpm_recursive_run|some errors were|this is related to|husky - |total errors"
    r"|[\w-]{1,20} (?:validation|hook|checks?) failed:?$|(?:started|completed|skipped)\]"
    r"|warn(?:ing)?\b|hint:|note:|help:|usage:|at \S|file \"|(?:run|pass|skip)\b|ok\s|npm run$)"
    r"|[\d >]{0,20}[│|] |[$>✓✔] |\S+ (?:\.\.\. )?(?:PASSED|ok)\b"
)

ASIDE = r"`[^`]{1,200}`|\[[^\]]{1,200}\]|\([^)]{1,200}\)"
FAILING_WORDS = frozenset({"fail", "failed", "failure", "exited", "emitted", "errors", "previous"})
GENERIC_WORDS = FAILING_WORDS | frozenset(
    [
        "a",
        "an",
        "the",
        "to",
        "of",
        "on",
        "in",
        "with",
        "while",
        "due",
        "was",
        "were",
        "some",
        "one",
        "or",
        "more",
        "error",
        "warning",
        "warnings",
        "task",
        "tasks",
        "test",
        "tests",
        "build",
        "script",
        "command",
        "job",
        "step",
        "stage",
        "process",
        "recipe",
        "target",
        "hook",
        "check",
        "checks",
        "run",
        "running",
        "rerun",
        "pass",
        "exit",
        "code",
        "status",
        "non-zero",
        "line",
        "could",
        "not",
        "compile",
        "found",
        "finished",
        "execution",
        "for",
    ]
)
START_UP_SIGNS = (
    *(
        f"{name}:"
        for name in (
            ".bashrc",
            ".zshrc",
            ".zshenv",
            ".profile",
            "_profile",
            ".zprofile",
            "/etc/profile",
        )
    ),
    "/profile.d/",
    "shell-snapshots/",
    "setlocale",
    "compdef",
    "compinit",
    "no job control",
    "cannot set terminal process group",
)
