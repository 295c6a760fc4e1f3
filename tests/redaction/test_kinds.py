"""Each kind of place in which a session shows a secret, with values of several makes."""

import pytest

from rainman_core.redaction import Redactor
from rainman_core.redaction.fingerprints import Fingerprints, fingerprint
from support.fake_secrets import ALNUM, BASE64, HEX, Maker

redact = Redactor().text
make = Maker(3)
PASSWORDS = [make.password(), f"Otter{make.digits(4)}!", f"Blue-otter-{make.digits(2)}"]
KEYS = [make.run(32), make.run(32, HEX), make.run(43, BASE64) + "="]
PASSPHRASE = "-".join(make.sample(["maple", "harbor", "quartz", "lantern", "otter"], 4))


def assert_masked(template, values):
    for value in values:
        assert redact(template.replace("@@", value)) == template.replace("@@", "[REDACTED]")


@pytest.mark.parametrize(
    "template",
    [
        "Remember that the staging login is admin / @@",
        "sign in with alice@example.com and @@",
        "try @@ as the password",
        "the password I use for the staging database is @@.",
        "A temporary password is generated for root@localhost: @@",
        "Password:\n@@",
        "das Passwort ist @@",
        "le mot de passe est @@",
        "пароль: @@",
        "数据库密码是@@，别告诉别人",
        "パスワードは@@です",
        "| user | password |\n|---|---|\n| admin | @@ |",
        "user,password,role\nalice,@@,admin",
        "USER    PASSWORD\nbob     @@",
        '{"name":"DB_PASSWORD","value":"@@"}',
        '[{"value":"@@","name":"SMTP_PASSWORD"}]',
        "ParameterKey=DBPassword,ParameterValue=@@",
        "data:\n  DATABASE_URL: @@\nkind: Secret",
        "http -a admin:@@ x.test/api",
        "redis-cli -h x AUTH @@",
        "echo 'bob:@@' | chpasswd",
        "mosquitto_pub -u a -P @@ -t x",
        "mc alias set s3 https://h admin @@",
        "await page.fill('#password', '@@')",
        "page.getByLabel('Password').fill('@@')",
        'DriverManager.getConnection(url, "app", "@@")',
    ],
)
def test_a_password_is_masked(template):
    assert_masked(template, PASSWORDS)


@pytest.mark.parametrize(
    "template",
    [
        "here's the key: @@",
        "@@ is the new API key",
        "der API-Schlüssel lautet @@",
        "Client('AC1', '@@') # twilio auth token",
        "https://api.x.test/w?q=a&appid=@@",
        "cargo login @@",
        "wrangler secret put DB <<< @@",
        "echo @@ | gh auth login --with-token",
        "| Service | API key |\n|--|--|\n| maps | `@@` |",
    ],
)
def test_a_key_is_masked(template):
    assert_masked(template, KEYS)


@pytest.mark.parametrize(
    "template",
    [
        "Remember that the staging login is admin / @@",
        "the password for the staging database is @@.",
        "数据库密码是@@，别告诉别人",
        "rabbitmqctl add_user app @@",
        "db:5432:shop:app:@@",
        "machine example.com login ci password @@",
    ],
)
def test_a_plain_word_is_masked_where_only_a_password_can_stand(template):
    assert redact(template.replace("@@", "swordfish", 1)) == template.replace("@@", "[REDACTED]", 1)


def test_a_passphrase_and_a_pin_are_masked_where_they_are_called_one():
    assert_masked("my password for the vault is @@", [PASSPHRASE])
    assert_masked("the PIN is @@", [make.digits(6)])
    assert redact(f"the branch is {PASSPHRASE}") == f"the branch is {PASSPHRASE}"


@pytest.mark.parametrize(
    "token",
    [
        "AKCp" + make.run(69),  # known to detect-secrets alone
        "gloas-" + make.run(64),
        "dt0c01." + make.run(24).upper() + "." + make.run(64).upper(),
        "ABSK" + make.run(120, BASE64) + "==",
        "acme_live_" + make.run(40, ALNUM),  # a provider that no one lists
    ],
    ids=lambda token: token[:4],
)
def test_a_providers_token_needs_no_word_near_it(token):
    assert_masked("try again with @@ please", [token])


@pytest.mark.parametrize(
    "text",
    [
        "password VARCHAR(255) NOT NULL",
        "imagePullSecret: regcred",
        "AUTH=keycloak",
        "SyntaxError: Unexpected token: punc({)",
        "Cookie: SameSite=Lax",
        "mysql --port 3306 -protocol",
        "The password reset ticket is PROJ-1234 and the fix is in auth_v2.py",
        "log in as user42 on staging-02",
        "Use Argon2id for passwords, not PBKDF2-HMAC-SHA256",
        "le mot de passe est incorrect",
        "my password is incorrect, and the password for the database is rotated.",
        "kubectl logs auth-service-7d9f8b6c5d-x2k4p shows token expired",
        "| field | password |\n|--|--|\n| type | varchar(255) |",
        '{"name":"PASSWORD_MIN_LENGTH","value":"12"}',
        "page.fill('#password', process.env.PW)",
        "login times out after 3*time.Second",
        f"the public key is {KEYS[0]}",
        f"request id req_{make.run(16)} failed with an invalid token",
    ],
    ids=lambda text: text[:20],
)
def test_a_look_alike_stays(text):
    assert redact(text) == text


def test_a_secret_is_masked_in_the_rest_of_its_text_but_a_plain_word_is_not():
    value = f"otter{make.digits(2)}"
    assert (
        redact(f"./run {value}\nDB_PASSWORD={value}") == "./run [REDACTED]\nDB_PASSWORD=[REDACTED]"
    )
    assert redact("start postgres\nDB_PASSWORD=postgres").startswith("start postgres")


@pytest.mark.parametrize("secret", [PASSWORDS[0], "Größe İ ΟΔΟΣ", "correct horse battery"])
def test_a_fingerprint_finds_its_text_in_any_case_and_company(secret):
    known = Fingerprints([fingerprint(secret), "7:1:x", None])
    text = f"İ😀-p{secret}x, {secret.replace(' ', chr(10))} {secret[:-1]}"
    assert known.mask(text) == f"İ😀-p[REDACTED]x, [REDACTED] {secret[:-1]}"
    assert known.has(secret.swapcase()) or not secret.isascii()
