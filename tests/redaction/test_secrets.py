"""Secrets vanish whole, and what merely looks like one stays."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rainman_core.redaction import Redactor
from rainman_core.system.errors import InvalidInput
from support.fake_secrets import fake_secrets

redact = Redactor().text
SECRETS = {secret.name: secret.value for secret in fake_secrets(0)}
PASSWORD, RANDOM, HEX = SECRETS["env"], SECRETS["bearer"], SECRETS["named-key"]


@pytest.mark.parametrize(
    "wrap",
    [str, json.dumps, "It failed:\n```\n{}\n```\nWhy?".format, "ошибка İ {} 失败".format],
    ids=["plain", "json", "fenced", "non-ascii"],
)
def test_no_part_of_any_shape_survives(wrap):
    for seed in range(10):
        for secret in fake_secrets(seed):
            result = redact(wrap(secret.text))
            assert secret.value[:8] not in result, (seed, secret.name, result)
            assert secret.value[-6:] not in result, (seed, secret.name, result)
            assert redact(result) == result


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("use %s, then retry.", SECRETS["github-classic"]),
        ("(%s)", SECRETS["jwt"]),
        ("cut short: %s", SECRETS["github-classic"][:24]),
        ("https://api.telegram.org/%s/getMe", "bot" + SECRETS["telegram"]),
        ("postgres://app:%s@db:5432/shop", "p@ss#1"),
        ("amqp://app:%s@mq/", "ab/c9+Qz"),
        ("?a=1&token=%s&b=2", RANDOM),
        ("Server=db;Pwd=%s;Encrypt=true", "swordfish"),
        ("Password=%s;Server=db", PASSWORD),
        ("POSTGRES_PASSWORD=%s", "mysecretword"),
        ("DB_PASSWORD=%s", "super_secret_word"),
        ("DB_PASSWORD=%s", "$uperS3cret"),
        ("DB_PASSWORD=%s", "Xk9(2mP;q<7"),
        ("DB_PASSWORD=%s", "Blue.Otter"),
        ("DB_PASSWORD=%s", "пароль-дня"),
        ("DB_PASSWORD='%s'", "$2b$12$" + RANDOM),
        ("DB_PASSWORD='%s'", "+abc123xyz"),
        ("DB_PASSWORD='%s'", "BLUE_OTTER"),
        ("JWT_SECRET=%s npm start", "sesame"),
        ("  password: %s\n  host: db", "swordfish"),
        ("  password: %s", "48151623"),
        ('passphrase = "%s"', "correct horse battery staple"),
        ('{"password": "%s", "a": 1}', 'a\\"b9c'),
        ("**Password:** %s", PASSWORD),
        ("| password | %s |", PASSWORD),
        ("login --password %s --yes", "swordfish"),
        ('["login", "--token", "%s"]', RANDOM),
        ('<add key="ApiKey" value="%s" />', HEX),
        ('user.setPassword("%s")', PASSWORD),
        ('os.getenv("DB_PASSWORD", "%s")', PASSWORD),
        ('requests.get(url, auth=("ci", "%s"))', PASSWORD),
        ("aws configure set aws_secret_access_key %s", RANDOM),
        ("gh secret set DEPLOY --body %s", PASSWORD),
        ("the API key is %s.", HEX),
        ("the key is %s.", RANDOM),
        ("my password is '%s'", "swordfish"),
        ("I changed the password to %s yesterday", "hunter2"),
        ("log in with password %s", "hunter2"),
        ("the password is %s", "48151623"),
        ("credentials are admin / %s", PASSWORD),
        ("use %s as the password", PASSWORD),
        ("password:\n  %s\nhost: db", PASSWORD),
        ("Your access token:\n\n%s", HEX),
        ("https://example.com/map?key=%s&zoom=2", HEX),
        ("AUTH_TOKEN_STORAGE=%s", HEX),
        ("ldapsearch -x -w %s -b dc=shop", PASSWORD),
        ("PRIVATE_KEY=%s", "0x" + HEX * 2),
        ("API_TOKEN=%s", RANDOM * 200),
    ],
    ids=lambda part: part[:24] if "%s" in part else "",
)
def test_the_value_goes_and_its_surroundings_stay(template, value):
    assert redact(template % value) == template % "[REDACTED]"


@pytest.mark.parametrize(
    "text",
    [
        "Fixed the token refresh in 9fceb02d0ae598e95dc970b74767f19372d61af8 (see 9fceb02).",
        "fix password reset: 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "Rotate the API key 9fceb02",
        "session_id=3f2b8c1e-7a4d-4e0b-9c55-0d1e2f3a4b5c key: 3f2b8c1e-7a4d-4e0b-9c55-0d1e2f3a4b5c",
        "session:3f2b8c1e-7a4d-4e0b-9c55-0d1e2f3a4b5c",
        "run:npm run test:auth:e2e",
        "cache_key = 'd41d8cd98f00b204e9800998ecf8427e'",
        "src/auth/password.py:12: error in src/auth/token_store2.ts:40",
        "PWD=/home/dev/app OLDPWD=/srv",
        "private_key: ~/.ssh/id_ed25519 and --password-file /run/secrets/db",
        "http://10.0.0.12:8080/a@b, ssh://git@example.com:22/a.git, http://[::1]:80/@vite/client",
        "jsonwebtoken: ^9.0.2, next-auth@4.24.5, js-cookie: 3.0.5-beta.1",
        '{"jsonwebtoken": "^9.0.2", "next-auth": "5.0.0-beta.25", "otp-secret": "~1.2.0"}',
        "org.example:shop-auth:jar:3.1.0-SNAPSHOT:compile",
        "max_tokens=4096 token_count: 18234 MAX_TOKEN=100000 PASSWORD_MIN_LENGTH=12",
        "API_KEY=$API_KEY TOKEN=${GH_TOKEN} PASSWORD=%DB_PASS% SECRET=$(cat x) PASS=$env:PW",
        "token: ${{ secrets.GITHUB_TOKEN }}\npassword: {{ vault_password }}",
        "API_KEY=<your-key> API_KEY=your_api_key_here PASSWORD=**** OPENAI_API_KEY=sk-...",
        "Authorization: Bearer $TOKEN, Authorization: Bearer <token>, Bearer YOUR_TOKEN",
        'password = os.environ["DB_PASSWORD"]; secret = process.env.JWT_SECRET',
        "connect(password=password, token=self.token, secret=client_secret)",
        "def login(password: str, token: Optional[str] = None) -> Token:",
        "const key = secp256k1.utils.randomPrivateKey(); privateKey: Uint8Array;",
        "setAccessToken: (token: string) => void",
        'print("password: " + password, "token: ", token)',
        'input("Password: ")\nif password == "": pass',
        '{"password": "Password must be longer", "token": "identifier", "key": "Enter"}',
        "postgres://app:${DB_PASSWORD}@db/app and postgres://user:password@host/db",
        "The password is hashed with bcrypt, and the token is base64-encoded.",
        "The password is SHA-256 hashed. The token is 32-byte. The secret is non-empty.",
        "The token is `undefined`; the secret is `JWT_SECRET`; the password is 'required'.",
        "Forgot password: users get a link. Password: must have 12 characters.",
        "Pass the --password flag, or use --token to log in; --no-password disables it.",
        "The --password parameter is ignored, so --password prompts.",
        "auth: add OAuth2 login\ntoken: refresh early\npassword: fix reset",
        "auth: e2e-tests now pass",
        "set DB_PASSWORD before running, then run `login --password` again",
        "test_reset_password (tests.AuthTest2) ... ok",
        "Move the secret to us-east-1. The token is v2-compatible. Password: 8-64 characters",
        "token = tokens[i+1]\nAuth: Web3Auth",
        "--- PASS: TestParseV2Config (0.00s)\npass: 1234 fail: 0",
        "cat: /etc/passwd: Permission denied",
        "password authentication failed for user app2",
        "mysql -u root -p shop; mkdir -p out; docker run -p 3306:3306 mysql -P3306",
        "docker run -u 1000:1000 curlimages/curl",
        "task-queue-worker-deployment-v2 sk-learn-compatible-estimators hf_hub_download_to_cache",
        "token AbstractDelegationTokenSecretManager2 in TestS3AEncryptionSSEKMSUserDefinedKey",
        'static final String SECRET_KEY = "fs.s3a.secret.key";',
        'password_env = "DB_PASSWORD"; secret: "JWT_SECRET"',
        "id-token: write\ncredentials: 'include'",
        "A key file starts with -----BEGIN " + "PRIVATE KEY----- and goes on.",
    ],
)
def test_what_is_not_a_secret_stays(text):
    assert redact(text) == text


_FRAGMENTS = [
    *("password", "TOKEN", "key", "=", ": ", " is ", " ", "\n", '"', "'", "\\", ";", "@", "://"),
    *("<private>", "</private>", "<pri", "vate>", "\x1b[", "m", "[REDACTED]", "--", "Bearer "),
    *(PASSWORD, RANDOM, SECRETS["npm"], "\ud800", "mysql -p", "Cookie: a="),
]


# Not the default alphabet, which Hypothesis takes seconds to work out.
_ANY_TEXT = st.text(st.characters(), max_size=3)


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from(_FRAGMENTS) | _ANY_TEXT, max_size=14).map("".join))
def test_redacting_twice_changes_nothing(text):
    once = redact(text)
    assert redact(once) == once
    assert once.encode("utf-8").decode() == once


def test_json_is_redacted_in_keys_values_and_by_name():
    token = SECRETS["npm"]
    data = {token: [1, None, {"note": f"use {token}"}], "password": "swordfish", "max_tokens": "9"}
    assert Redactor().value(data) == {
        "[REDACTED]": [1, None, {"note": "use [REDACTED]"}],
        "password": "[REDACTED]",
        "max_tokens": "9",
    }
    assert data["password"] == "swordfish"


def test_json_ids_and_keys_stay():
    data = {"id": HEX, "key": HEX, "keys": [f"error:{HEX}", f"commit:{HEX}"], "session": HEX}
    assert Redactor().value(data) == data


def test_json_nested_too_deeply_is_refused():
    with pytest.raises(InvalidInput, match="nested"):
        Redactor().value(json.loads("[" * 200 + "]" * 200))


def test_mentioning_secrets_imports_no_library():
    script = (
        "import sys; from rainman_core.redaction import Redactor\n"
        "Redactor().text('Key, token and password live in DelegationTokenSecretManager2.')\n"
        "print({'detect_secrets', 'regex'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
