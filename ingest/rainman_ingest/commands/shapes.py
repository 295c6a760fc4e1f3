"""How tools word their errors, one line at a time.

Each shape is (signs, rank, pattern). A pattern is tried, and so compiled, only on a line that
holds one of its signs. It names the `message`, and may name a `file` and a `test`.
"""

from __future__ import annotations

# Only errors of the best rank present are reported.
DIAGNOSIS = 4  # a tool's own statement of what is wrong
STATED = 3  # a line that calls itself an error
LIKELY = 2  # a line that sounds like one
VERDICT = 1  # only says that something failed

_FILE = r"(?P<file>(?:[A-Za-z]:)?[^\s:(][^:(]{0,240}?\.\w{1,8})"
_PLACE = _FILE + r"(?::\[?\d+(?:[:,]\d+)?\]?|\(\d+(?:,\d+){0,3}\))"
_EXCEPTION = (
    r"(?:[\w$]{1,60}(?:\.|::)){0,12}(?:[A-Z][\w$]{0,60})?"
    r"(?:Error|Exception|Failure|NotFound|DoesNotExist|Denied|Refused|Violation|Timeout)"
)

SHAPES: tuple[tuple[tuple[str, ...], int, str], ...] = (
    # pytest's summary, then its report
    (("FAILED ", "ERROR "), STATED, r"(?:FAILED|ERROR) (?P<test>\S+\.py\S*) - (?P<message>.+)"),
    (("E  ",), DIAGNOSIS, r"E {2,}(?P<message>\S.*)"),
    # gcc, clang, mypy, pyright, tsc, javac, dotnet
    (
        ("error",),
        DIAGNOSIS,
        _PLACE + r" ?[:-] (?:fatal )?error:? (?P<message>.+?)(?: \[[^\[]+proj(?:::[^\[]*)?\])?$",
    ),
    (("error ",), DIAGNOSIS, r"(?:[^:]{1,240} ?: )?error (?P<message>[A-Z]{2,6}\d{3,5}: .+)"),
    (("undefined reference",), DIAGNOSIS, r".*?(?P<message>undefined reference to .+)"),
    # maven, kotlin, go, ruff and flake8
    (("[ERROR] ",), DIAGNOSIS, r"\[ERROR\] " + _PLACE + r":? (?P<message>.+)"),
    (("e: ",), DIAGNOSIS, r"e: (?:file://)?" + _PLACE + r":? (?P<message>.+)"),
    ((".go:",), DIAGNOSIS, r"(?:vet: )?(?P<file>\S+\.go):\d+(?::\d+)?: (?P<message>.+)"),
    ((".py",), DIAGNOSIS, _PLACE + r": (?P<message>[A-Z]{1,5}\d{3,4}:? .+)"),
    # eslint
    ((" error ",), DIAGNOSIS, r"\d+:\d+ +error +(?P<message>.+)"),
    # rustc
    (("error[",), DIAGNOSIS, r"error(?P<message>\[E\d+\]: .+)"),
    # exceptions and panics
    (
        ("Error", "Exception", "Failure", "Not", "Denied", "Refused", "Violation", "Timeout"),
        DIAGNOSIS,
        r"(?:Uncaught |Caused by: |\[cause\]: |Unhandled exception\. |Exception in thread \S+ )?"
        rf"(?P<message>{_EXCEPTION}(?: \[\w+\])?(?:: .+|(?<=\wError)$|(?<=\wException)$))",
    ),
    (("** (",), DIAGNOSIS, r"\*\* (?P<message>\([\w.]+\) .+)"),
    (("panic: ",), DIAGNOSIS, r"(?P<message>panic: .+?)(?: \[recovered.*)?$"),
    (("expect(",), DIAGNOSIS, r"(?P<message>expect\(.+)"),
    (("Assert.",), DIAGNOSIS, r"(?P<message>Assert\.\w+(?:\(\))? [Ff]ail.+)"),
    # git and the shells
    (("CONFLICT (",), DIAGNOSIS, r"(?P<message>CONFLICT \(.+)"),
    (("rejected]",), DIAGNOSIS, r"! (?P<message>\[(?:remote )?rejected\].+)"),
    (("command not found: ",), DIAGNOSIS, r".{0,60}?(?P<message>command not found: .+)"),
    (("not found",), DIAGNOSIS, r"(?:.{0,99}: )?(?P<message>[^\s:]+: (?:command )?not found)$"),
    (("is not recognized",), DIAGNOSIS, r".{0,80}?(?P<message>'[^']+' is not recognized).*"),
    # npm and its kin
    (("npm e", "npm E"), STATED, r"npm (?:error|ERR!) (?P<message>.+)"),
    (("ERR_",), STATED, r"\W{0,3}(?P<message>ERR_[A-Z_]+\W.+)"),
    # anything else that calls itself an error
    (
        ("rror", "ERROR", "atal", "FATAL"),
        STATED,
        r"(?:[\w./+-]{1,60}: ){0,2}(?:\[(?:ERROR|FATAL|error)\]:?|(?i:(?:fatal )?error|fatal):"
        r"|ERROR|FATAL|error(?= [A-Z])) +(?P<message>\S.*)",
    ),
    (("×", "✖", "✘"), LIKELY, r"[×✖✘] (?P<message>.+)"),
    (("FAILED ",), VERDICT, r"(?P<message>FAILED \S+\.py\S*)"),
    (("--- FAIL",), VERDICT, r"--- (?P<message>FAIL: \S+)"),
)

# A line that ends or heads a report; what is wrong stands on the next line that says anything.
LEADS = (
    (("panicked at",), r"thread '(?P<test>[^']+)'.{0,20} panicked at (?P<file>\S+?):\d+:\d+:$"),
    (("went wrong",), r"\* What went wrong:$"),
    (("Error Message:",), r"Error Message:$"),
    (("●",), r"● (?!Console$)(?P<test>.+)"),
    ((") test ",), r"\d+\) test (?P<test>.+)"),
)

# A line that names the test which the following errors belong to.
TEST_HEADINGS: tuple[tuple[tuple[str, ...], str], ...] = (
    (("__ ",), r"_{2,} (?:ERROR at \w+ of )?(?P<test>\S+) _{2,}$"),
    (("--- FAIL",), r"--- FAIL: (?P<test>\S+)"),
    (("FAIL ",), r"FAIL +\S+ > (?P<test>.+)"),
    (("FAIL: ", "ERROR: "), r"(?:FAIL|ERROR): (?P<test>test\w+) \("),
    (("Failed ",), r"Failed (?P<test>\S+) \["),
    (("<<< ",), r"\[ERROR\] (?P<test>[\w.$]+)\S* +(?:-- )?Time elapsed"),
    ((" FAILED",), r"(?P<test>\S+ > .+) FAILED$"),
)

TROUBLE = (
    "error",
    "fail",
    "cannot ",
    "can't ",
    "could not",
    "couldn't",
    "unable to",
    "not found",
    "no such ",
    "denied",
    "refused",
    "invalid",
    "missing",
    "unknown ",
    "unexpected",
    "unrecognized",
    "unsupported",
    "not supported",
    "not allowed",
    "not permitted",
    "not installed",
    "does not ",
    "already ",
    "no rule to",
    "undefined",
    "segmentation fault",
    "out of memory",
    "timed out",
)

# Said after any failure at all, so they name none.
BOILERPLATE = (
    r"(?i)\W{0,8}(?:exit (?:code|status)|traceback \(most|aborting due to|could not compile"
    r"|(?:build|compilation|tests?|command|test run|test suite) (?:fail|error)|failure: build"
    r"|found \d+ error|\d+ (?:problems?|errors?|failed|passed|tests?|examples?)\b|tests?(?: \w+)?:"
    r"|a complete log|(?:code|errno|syscall|path|workspace|location|command|signal) \S|lifecycle"
    r"|failed to push some|failed to execute goal.*(?:compilation failure|test failures)"
    r"|(?:failures|errors|failed|error|fail)\W*$|fail\s|help \d|to see the full|re-run maven"
    r"|for more information|make(?:\[\d+\])?: \*\*\* \[|ld returned|process completed|test result"
    r"|execution failed for task|interrupted: \d|elifecycle|recipe \S+ failed|job \S+ failed"
    r"|warn(?:ing)?\b|hint:|note:|help:|at \S|file \")"
)
