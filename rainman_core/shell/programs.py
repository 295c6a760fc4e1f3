"""What well-known programs are for. Anything not listed is simply a program that was run."""

from __future__ import annotations


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


ALIASES = {
    "gradlew": "gradle",
    "mvnw": "mvn",
    "py.test": "pytest",
    "py": "python",
    "pip3": "pip",
    "gmake": "make",
    "nodejs": "node",
    "docker-compose": "compose",
}

# Each starts the command that follows it. The value lists its options that take an argument.
_UV_OPTIONS = names(
    "--with --python -p --project --directory --group --extra --package --from --env-file "
    "--only-group --index --with-requirements --with-editable"
)
WRAPPERS: dict[str, frozenset[str]] = {
    **dict.fromkeys(
        names("time nohup exec command builtin stdbuf caffeinate unbuffer cross-env winpty"),
        frozenset(),
    ),
    **dict.fromkeys(names("if then else elif do while until ! { xvfb-run corepack"), frozenset()),
    **dict.fromkeys(("uv run", "uvx", "uv tool"), _UV_OPTIONS),
    **dict.fromkeys(
        ("poetry run", "pipenv run", "pdm run", "hatch run", "pipx run", "rye run", "pixi run"),
        names("-e --spec"),
    ),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), names("-n -p --name --prefix")),
    **dict.fromkeys(
        ("npx", "bunx", "pnpx", "npm exec", "pnpm exec", "pnpm dlx", "yarn dlx", "yarn exec"),
        names("-p --package"),
    ),
    **dict.fromkeys(("bundle exec", "mise exec", "mise x", "asdf exec", "bun x"), frozenset()),
    **dict.fromkeys(
        ("dotenv run", "dotenvx run", "doppler run", "infisical run", "op run"),
        names("-f -c -p --env --env-file --config --project"),
    ),
    "coverage run": names("--source --rcfile"),
    "doas": names("-u"),
    "dotenv": names("-e -f"),
    "env": names("-u"),
    "gtimeout": names("-s -k"),
    "wsl": names("-d -u"),
    "nice": names("-n"),
    "sudo": names("-u -g"),
    "timeout": names("-s -k"),
    "xargs": names("-n -I -P -L -d"),
}
POWERSHELLS = names("pwsh powershell")
SHELLS = POWERSHELLS | names("bash sh zsh dash fish cmd")
INTERPRETERS = SHELLS | names("python node ruby perl php tsx ts-node elixir lua rscript")
INLINE_OPTIONS = names("-c -e -p -r - --eval -lc -ec -command /c")
CHANGES_FOLDER = names("cd pushd chdir set-location push-location sl")
NO_PROGRAM = names(
    "done fi esac } for case function set unset local declare true false : exit return break "
    "continue sleep wait trap shopt popd pop-location start-sleep foreach try catch"
)

SCRIPT_RUNNERS = names("npm pnpm yarn bun deno composer mise")
TASK_RUNNERS = names("make just task rake mvn gradle mix sbt nx turbo mise poe invoke")
RUNNERS = SCRIPT_RUNNERS | TASK_RUNNERS
HAS_SUBCOMMANDS = RUNNERS | names(
    "git gh go cargo dotnet uv pip poetry pdm pipenv conda brew apt apt-get dnf apk gem bundle "
    "docker podman compose kubectl helm terraform tofu ruff biome golangci-lint playwright "
    "swift flutter dart zig bazel rails alembic prisma manage.py artisan next vite ng astro "
    "pre-commit rustup nvm pyenv twine hatch aws gcloud az fly wrangler vercel systemctl "
    "flyway diesel sqlx knex drizzle-kit supabase goreleaser changeset winget choco"
)
FOLDER_OPTIONS = names("-C --prefix --cwd --dir --directory")
VALUE_OPTIONS = FOLDER_OPTIONS | names(
    "-c -k -m -n -o -p -t -j -F -run -tags -timeout -count -pl --filter --workspace --config "
    "--project --package --features --tb --maxfail --timeout --reporter --format --output "
    "--ignore --deselect --select --tests --manifest-path --target --configuration --grep "
    "--testNamePattern --max-warnings --message --only --exclude --seed -skip"
)
# Before their subcommand these take a file, though `-f` is a plain switch to most programs.
TAKES_A_FILE = names("compose make just mvn rake")
FILE_OPTIONS = names("-f --file --env-file --profile")
# These pick some of the tests, so a pass says nothing of the others.
SELECTING_OPTIONS = names(
    "-k -m -t -run --filter --tests --grep --testNamePattern --only -Dtest --deselect --ignore "
    "-skip --exclude --testPathIgnorePatterns --testPathPattern --testPathPatterns"
)

_TASKS = {
    "test": "test tests pytest unittest jest vitest mocha ava rspec phpunit pest ctest tox nox "
    "nextest playwright cypress spec e2e bats gotestsum invoke-pester",
    "types": "mypy pyright basedpyright ty tsc vue-tsc typecheck type-check types dialyzer phpstan "
    "check-types",
    "lint": "lint ruff eslint flake8 pylint clippy vet golangci-lint staticcheck biome credo "
    "rubocop shellcheck stylelint markdownlint markdownlint-cli2 oxlint check verify validate "
    "pre-commit precommit lint-imports actionlint analyze",
    "build": "build compile assemble package gcc g++ cc c++ clang clang++ javac rustc cmake "
    "ninja msbuild xcodebuild webpack make latexmk pdflatex xelatex tectonic",
    "format": "format fmt prettier black isort gofmt goimports rustfmt clang-format",
    "install": "install i ci add sync restore deps.get get tidy mod uninstall remove upgrade "
    "update rebuild lock venv",
}
TASKS = {name: task for task, members in _TASKS.items() for name in members.split()}
CHECK_TASKS = names("test types lint build")
# With these a checker rewrites the files.
MENDING_OPTIONS = names("--fix --write --autocorrect --autocorrect-all --auto-correct")
OWN_MENDING_OPTIONS = {"rubocop": names("-a -A -x"), "biome": names("--apply --apply-unsafe")}

LOOKS = names(
    "ls ll dir cat bat head tail less more grep egrep fgrep rg ag find fd tree wc stat file du df "
    "pwd which where whereis type echo printf sed awk cut tr sort uniq diff cmp jq yq xxd od nl "
    "hexdump strings basename dirname realpath readlink date whoami uname printenv ps pgrep lsof "
    "ss netstat test [ [[ read column comm paste seq tee md5sum sha256sum shasum man open id "
    "journalctl zcat tac rev findstr select-string select-object where-object sort-object "
    "foreach-object measure-object format-table format-list out-string out-null write-host "
    "write-output test-path resolve-path convertfrom-json tee-object gci gc sls select % ? rainman"
    " join-path split-path"
)
LOOKING_SUBCOMMANDS = names(
    "status log logs diff show blame grep ls list ls-files ls-tree ls-remote rev-parse rev-list "
    "cat-file describe shortlog reflog view info ps images inspect version help doc env why tree "
    "outdated freeze search merge-base check-ignore branch remote api checks watch"
)
# A filter that may drop the very lines that tell how a run went.
FILTERS = names("grep egrep rg awk sed wc jq cut findstr select-string sls where-object out-null")
CHANGES = names(
    "rm rmdir mv cp mkdir touch ln chmod chown patch truncate unzip tar rsync del copy move "
    "remove-item move-item copy-item new-item rename-item set-content add-content out-file"
)
GIT_CHANGES = names("checkout switch restore reset revert stash apply clean mv rm")
SETS_UP = names("export source . nvm pyenv rustup activate kill pkill killall stop-process")

BYPASS_OPTIONS = names(
    "--no-verify -dskiptests -dskiptests=true -dmaven.test.skip -dmaven.test.skip=true "
    "--deselect --exit-zero --testpathignorepatterns --skip-tests "
    "-dmaven.test.failure.ignore=true core.hookspath=/dev/null"
)
BYPASS_VARIABLES = ("HUSKY=0", "SKIP=", "LEFTHOOK=0", "SKIP_TESTS=", "SKIP_HOOKS=")

# These run their arguments on another machine, or in a container.
REMOTE = ("ssh", "docker", "podman", "kubectl", "wsl")
FETCHERS = names("curl wget http invoke-webrequest invoke-restmethod iwr irm")
