"""A check stops what it names, however that is wrapped, and nothing that only mentions it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rainman_core.language.bans import check_in
from rainman_core.shell.checks import Check, shell_actions
from rainman_core.system.errors import InvalidInput

# For each check: calls on the branch main that break it, and calls that do not.
CASES = {
    "git commit --no-verify": (
        [
            "git commit --no-verify -m x",
            "git commit -anm x",
            "cd api && git add . && git -c a.b=c -C .. commit -m x --no-verify | tail",
            "CI=1 timeout 60 uv run /usr/bin/git commit -n",
            "bash -euo pipefail -c 'git commit -n'",
            'echo "$(git commit -n)"',
            "for a in 1; do git commit -n; done",
            "bash <<'EOF'\ngit commit -n\nEOF",
            "git commit -m \"$(cat <<'EOF'\nDon't (ever\nEOF\n)\" --no-verify",
            "(cd /tmp && ls); (git commit -n)",
            "pushd /tmp; popd; git commit -n",
            'cd "$(git rev-parse --show-toplevel)" && git commit -n',
        ],
        [
            "git commit -m 'never use --no-verify'",
            "git commit -m --no-verify",
            "git commit -am '-n is gone'",
            "git commit -mnew -uno",
            "git commit -F - <<'EOF'\ngit commit --no-verify\nEOF",
            "git commit -m \"$(cat <<'EOF'\nBan `git commit --no-verify`\nEOF\n)\"",
            "grep -rn 'git commit --no-verify' . # git commit -n",
            "echo git commit --no-verify",
            "git commit -m x && git log -n 1",
            "git push --no-verify",
            "git commit -- -n",
            "git commit -n --dry-run",
            "cd /tmp/other && git commit -n",
            "D=/tmp/other; git -C $D commit -n",
            "ssh web 'git commit -n'",
        ],
    ),
    "--no-verify": (
        ["git push --no-verify", "git commit -n", "git commit --no-verif", "git push --no-veri"],
        ["grep -e --no-verify a", "echo --no-verify", "git log --grep --no-verify", "x --no-veri"],
    ),
    "git reset --hard": (["git reset --har", "git reset --ha HEAD~"], ["git reset --hard --help"]),
    "git commit --allow-empty": (["git commit --allow-emp"], ["git commit --all", "git commit -a"]),
    "git push --force-with-lease": (["git push --force-w"], ["git push --force", "git push -f"]),
    "git push -f on branch main": (
        ["git push --force", "git push -uf origin HEAD", "git push origin +fix:main"],
        [
            "git push --force-with-lease",
            "git push -f origin fix",
            "git switch -c fix && git push -f",
            "git push -f --tags",
        ],
    ),
    "git stash": (["git stash", "git stash pop"], ["git stash list", "git commit -m stash"]),
    "rm -rf": (
        ["rm -fr a", "ls | xargs rm -R --force", r"find . -name a -exec rm -rf {} \;"],
        ["rm -r a", "rm -- -rf", "git rm -rf a"],
    ),
    "npm install": (["npm i a", "npm --prefix web install"], ["pnpm install", "npm view install"]),
    "npm": (
        ["npm test", "npm exec tsc"],
        [
            "which npm",
            "npm --version",
            "command -v npm",
            "tools=(npm yarn)",
            "case $a in b) c;; npm) d;; esac",
        ],
    ),
    "npm run deploy": (["npm run deploy -- -x"], ["npm run deploy:check"]),
    "pip install": (["python3 -m pip install a"], ["uv pip install a"]),
    "sudo": (["sudo -u app ls"], ["grep sudo a"]),
    "HUSKY=0": (["HUSKY=0 git commit"], ["HUSKY=1 git commit"]),
    "find -delete": (["find . -delete"], ["find . -depth -type l"]),
    "psql containing 'drop table'": (
        ["psql -c 'DROP TABLE a'", "psql <<EOF\ndrop table a;\nEOF"],
        ["psql -c 'select 1'", "grep 'drop table' a.sql"],
    ),
    "edit generated/": (
        [
            "echo x >> api/generated/a.ts",
            "cd generated && sed -i.bak 's/a/b/' a.ts",
            "sed -i '' -e s/a/b/ generated/a.ts",
            "perl -pi -e 's/a/b/' generated/a.ts",
            "cat > generated/a.ts <<EOF\nx\nEOF",
            "echo x | tee src/../generated/a",
            "cp a.ts generated/",
            "mv generated/a.ts b.ts",
            "git rm -r generated",
            "> generated/a.ts",
        ],
        [
            "cat generated/a.ts > b.ts",
            "cp generated/a.ts b.ts",
            "sed -n 1p generated/a.ts",
            "sed -i 's/generated/x/' a.ts",
            "echo generated/ >> .gitignore",
            "git restore generated/",
            "git rm -r --cached generated",
            "touch regenerated/a /tmp/generated/a",
            "cd generated && echo x > ../a 2>/dev/null",
            "cd $ELSEWHERE && rm -r generated",
        ],
    ),
    "edit src/api/*.ts *.lock": (
        ["touch src/api/a.ts", "rm -r src", "cp /tmp/uv.lock ."],
        ["touch web/src/api/a.ts", "touch src/api/a.js", "rm -r src/web", "cp uv.lock /tmp"],
    ),
}


def locate(path):
    return None if path[0] in "/~" else ("" if path == "." else path, "main")


def stops(check, command, powershell=False):
    return any(map(Check(check).is_broken_by, shell_actions(command, powershell, locate)))


@pytest.mark.parametrize("check", CASES)
def test_what_breaks_a_check_is_stopped_and_the_innocent_pass(check):
    breaking, innocent = CASES[check]
    assert [command for command in breaking if not stops(check, command)] == []
    assert [command for command in innocent if stops(check, command)] == []


def test_powershell_is_read_too():
    assert stops("edit generated/", r"Set-Content -Path generated\a.ts -Value x", True)
    assert stops("git commit --no-verify", "& git.exe commit `\n -n", True)
    assert not stops("edit generated/", r"Get-Content generated\a.ts", True)


@pytest.mark.parametrize(
    "text",
    [
        *("", "edit", "a && b", "a > b", "git push on branch", "psql containing ''", "x" * 201),
        *("edit a containing b", "edit ../a", "a\nb", "on branch main", "edit /", "edit ."),
    ],
)
def test_a_check_that_cannot_be_meant_is_refused(text):
    with pytest.raises(InvalidInput):
        Check(text)


@pytest.mark.parametrize(
    ("rule", "check"),
    [
        ("Never use `git commit --no-verify`.", "git commit --no-verify"),
        ("don't commit with --no-verify, fix the hook", "git commit --no-verify"),
        ("Never pass --no-verify.", "--no-verify"),
        ("Never `git push --force` to main.", "git push --force on branch main"),
        ("never run git reset --hard without asking me", "git reset --hard"),
        ("Do not edit the files under vendor/, they are generated.", "edit vendor/"),
        ("Don’t touch `db/schema.sql`", "edit db/schema.sql"),
        ("Never modify package-lock.json.", "edit package-lock.json"),
        ("Use `pnpm install`, not `npm install`.", "npm install"),
        ("Always run `make test`.", ""),
        ("Never use `any` as a type.", ""),
        ("Never commit `.env`.", ""),
        ("Never change the API.", ""),
        ("Don't forget to run `git pull`.", ""),
        ("Never `git push` before the tests pass.", ""),
        ("Never run `pytest`; use `uv run pytest`.", ""),
    ],
)
def test_a_check_is_proposed_only_where_the_words_plainly_give_one(rule, check):
    assert check_in(rule) == check


PIECES = [*" \n'\"()$`|&;<>-=/.*", "git ", "push ", "cd ", "mv ", "sed -i ", "--", "a", "edit "]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(CASES)), st.lists(st.sampled_from(PIECES), max_size=30))
def test_whatever_follows_a_breaking_command_it_is_stopped(check, pieces):
    assert stops(check, f"{CASES[check][0][0]}\n{''.join(pieces)}")
    stops(check, "".join(pieces))
