"""A command's arguments, sorted into flags, their values and operands."""

from __future__ import annotations

from rainman_core.shell import programs
from rainman_core.shell.programs import names

# Options whose value is the next word, or the rest of a cluster: the message in `-am "-n"`.
_SEARCH_VALUES = names("-e -f -g -t -m -A -B -C --regexp --include --glob")
_TAKE_VALUES = {
    "git commit": names("-m -F -C -c -t --file --author --date --trailer --fixup"),
    "git push": names("-o --push-option --repo"),
    "git log": names("-S -G -n --author --since"),
    "git clean": names("-e"),
    "git grep": _SEARCH_VALUES,
    **dict.fromkeys(("git tag", "git merge", "git stash", "git notes"), names("-m -F")),
    **dict.fromkeys(("grep", "egrep", "rg"), _SEARCH_VALUES),
    "gh": names("-t -b -m -f -F -R -q --title --body --notes --jq --search --repo"),
    "sed": names("-e -f --expression"),
    "perl": names("-e -E"),
    **dict.fromkeys(("cp", "mv", "ln"), names("-t --target-directory")),
    **dict.fromkeys(
        ("set-content", "add-content", "out-file", "new-item"), names("-Value -Encoding -ItemType")
    ),
    "rsync": names("-e"),
    "truncate": names("-s -r"),
    "touch": names("-d -r -t"),
    "pytest": names("-k -m -n -p -o"),
}
_BEFORE_SUBCOMMAND = programs.VALUE_OPTIONS | names("-f -R --git-dir --work-tree --namespace")
# Their value is optional, and so only ever attached: `-uno` holds no -n.
_ATTACHED_VALUES = {"git commit": "uS", "sed": "i", "perl": "iIM"}
# `-name` is one option for these, and no cluster.
_NO_CLUSTERS = names("find go java terraform tofu gcc g++ clang ffmpeg openssl mvn xcodebuild")
# Each begins another flag, as `--all` does `--allow-empty`.
_WHOLE_GIT_FLAGS = names("--all --merge --stat")
_LONG_FORMS = {
    "git commit": {"-n": "--no-verify", "-a": "--all", "-m": "--message", "-s": "--signoff"},
    "git push": {"-f": "--force", "-d": "--delete", "-n": "--dry-run", "-u": "--set-upstream"},
    "git add": {"-A": "--all", "-f": "--force", "-n": "--dry-run", "-u": "--update"},
    "git clean": {"-f": "--force", "-n": "--dry-run"},
    "git rebase": {"-i": "--interactive"},
    "rm": {"-r": "--recursive", "-R": "--recursive", "-f": "--force"},
    "sed": {"-i": "--in-place", "-e": "--expression"},
    **{program: {"-t": "--target-directory"} for program in ("cp", "mv", "ln")},
    **{program: {"-g": "--global"} for program in ("npm", "pnpm", "bun")},
}


class Options:
    """`git -C api commit -am Fix` has the operand "commit" and the flags -C, --all, --message."""

    def __init__(self, program: str, arguments: list[str]) -> None:
        self.program = program
        self.operands: list[str] = []
        self.flags: dict[str, str] = {}  # by their long names where known; "" for no value
        self.folder = ""  # where an option such as `git -C` takes it
        words = arguments[::-1]
        while words:
            word = words.pop()
            if word == "--" and program not in programs.SCRIPT_RUNNERS:
                self.operands += words[::-1]
                break
            if word[:1] != "-" or word == "-" or " " in word.partition("=")[0].strip()[:3]:
                self.operands.append(word)
            elif word != "--":
                self._read_option(word, words)
        if program in programs.SCRIPT_RUNNERS and self.operands:
            first = {"i": "install", "t": "test"}.get(self.operands[0], self.operands[0])
            self.operands[:1] = [] if first == "run" and self.operands[1:] else [first]

    @property
    def name(self) -> str:
        has_subcommand = self.program in programs.HAS_SUBCOMMANDS and self.operands
        return f"{self.program} {self.operands[0]}" if has_subcommand else self.program

    def value_of(self, flag: str) -> str | None:
        """None if it is not given. Git also takes the start of a long flag: `--no-verif`."""
        flag = self._long_form(flag)
        starts = (given for given in self.flags if _abbreviates(given, flag))
        is_spelled_out = flag in self.flags or self.program != "git"
        return self.flags.get(flag if is_spelled_out else next(starts, ""))

    def _long_form(self, flag: str) -> str:
        return (_LONG_FORMS.get(self.name) or _LONG_FORMS.get(self.program, {})).get(flag, flag)

    def _read_option(self, word: str, following: list[str]) -> None:
        is_cmdlet = "-" in self.program and word[1:2].isupper()
        if word[1] == "-" or self.program in _NO_CLUSTERS or is_cmdlet:
            flag, equals, value = word.partition("=")
            if not equals and following and self._takes_value(flag):
                value = following.pop()
            self._note(flag, value)
            return
        for at, letter in enumerate(word[1:], 2):
            if self._takes_value(f"-{letter}"):
                self._note(f"-{letter}", word[at:] or (following.pop() if following else ""))
                return
            self._note(f"-{letter}", "")
            if letter in _ATTACHED_VALUES.get(self.name, "") or not letter.isalnum():
                return

    def _takes_value(self, flag: str) -> bool:
        if self._awaits_subcommand():
            return flag in _BEFORE_SUBCOMMAND
        own = _TAKE_VALUES.get(self.name) or _TAKE_VALUES.get(self.program) or ()
        return flag in own or (flag.startswith("--") and flag in programs.VALUE_OPTIONS)

    def _awaits_subcommand(self) -> bool:
        return self.program in programs.HAS_SUBCOMMANDS and self.operands in ([], ["compose"])

    def _note(self, flag: str, value: str) -> None:
        if flag in programs.FOLDER_OPTIONS and self._awaits_subcommand():
            self.folder = value
        self.flags[self._long_form(flag)] = value


def _abbreviates(given: str, flag: str) -> bool:
    """`--force` is a flag of its own, and not short for `--force-with-lease`."""
    is_cut = flag.startswith(given) and not flag.startswith(f"{given}-")
    return is_cut and given not in _WHOLE_GIT_FLAGS
