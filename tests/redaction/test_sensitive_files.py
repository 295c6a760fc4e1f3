"""Files that hold secrets are recognised, also when a command prints them."""

import pytest

from rainman_core.redaction import Redactor

redactor = Redactor(path_denylist=["Customers\\Exports", ""])


@pytest.mark.parametrize(
    "path",
    [
        *(".env", "api/.env.local", "prod.env", ".envrc", r"C:\App\.ENV.production", "tls.key"),
        *("~/.ssh/deploy", "id_ed25519", r"C:\Users\dev\.aws\credentials", "a/secrets.prod.yaml"),
        *(".npmrc", "~/.kube/config", "terraform.tfstate", "data/customers/exports/a.csv"),
    ],
)
def test_sensitive_paths(path):
    assert redactor.is_sensitive_path(path)


@pytest.mark.parametrize(
    "path",
    [
        *(".env.example", ".env.local.sample", "src/environment.py", "src/secrets.py", ""),
        *("~/.ssh/id_rsa.pub", "docs/credentials.md", "keyboard.ts", "src/secrets/store.go"),
    ],
)
def test_ordinary_paths(path):
    assert not redactor.is_sensitive_path(path)


@pytest.mark.parametrize(
    "command",
    [
        "cat .env",
        "cd api && sudo -u app head -n 5 '.env.local' 2>&1 | sort",
        "cat .env*",
        "cat 2>/dev/null .env",
        "grep -n KEY .env",
        "sed -n 1,5p ~/.aws/credentials",
        "git show HEAD:.env",
        'echo "$(cat .env)"',
        "while read l; do echo $l; done < .env",
        "bash -lc 'cat .env'",
        "docker compose exec api cat /app/.env",
        "ssh web 'cat /srv/.env'",
        "python -c \"print(open('.env').read())\"",
        r'Get-Content -Path "C:\My App\.env"',
        r"type C:\app\.env",
        *("uv run cat .env", "uv run printenv", "uv run --with x env", "poetry run env | sort"),
        *("npx dotenv -e .env -- printenv", "doppler run -- env", "timeout -s KILL 5 cat .env"),
        *("x=$(echo $(cat .env))", "echo `cat .env`", 'echo "$(< .env)"', "diff <(cat .env) b"),
        *("bash -euo pipefail -c 'uv run cat .env' name", "eval 'cat .env'"),
        *("bash <<'EOF'\ncat .env\nEOF", "pwsh -NoProfile -Command Get-Content .env"),
        "true\n" * 500 + "cat .env",
        "env",
        "env | grep AWS",
        "printenv GITHUB_TOKEN",
        "echo $OPENAI_API_KEY",
        "$env:DB_PASSWORD",
        "Get-ChildItem Env:",
        "gh auth token",
        "echo DOOR=mauve >> .env",
        "cat > .env.local <<'EOF'\nDOOR=mauve\nEOF",
        "printf 'DOOR=mauve' | sudo tee -a /srv/.env",
    ],
)
def test_commands_that_print_secrets(command):
    assert redactor.prints_sensitive_file(command)


@pytest.mark.parametrize(
    "command",
    [
        "cat .env.example",
        "cp .env.example .env && ls -l .env",
        "cat .env.example > .env",
        "source .env && pytest",
        "grep -rn .env src",
        "echo .env >> .gitignore",
        "git commit -m 'never cat .env; it leaks'",
        "env CI=1 npm test",
        *("uv run --env-file .env pytest", "echo '$(cat .env)'", "pytest # not cat .env"),
        "git commit -m \"$(cat <<'EOF'\nStop running\ncat .env\nEOF\n)\"",
        "set -e; echo $PATH $PWD; printenv HOME",
        "docker run --env-file .env app",
        "conda env list",
        "docker compose run api pytest -q",
        "$env:API_TOKEN = $x; npm test",
        "cat > a.py <<'EOF'\nseen = set()\nenv\nEOF\npytest",
        'python -c "seen = set()"',
        "cat 'unclosed",
        "",
    ],
)
def test_commands_that_do_not(command):
    assert not redactor.prints_sensitive_file(command)
