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
        'Rollbar.configure("@@")',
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
        "das Passwort lautet @@.",
        "пароль от сервера: @@",
        "密码是@@",
        "log in with user ann and password @@",
        "I set the root password to @@ for now",
        "ftp.login('deploy', '@@')",
        "{user: 'app', pass: '@@'}",
        "ALTER USER app PASSWORD '@@';",
        "snmpwalk -v2c -c @@ 10.0.0.1",
        "redis-cli AUTH @@",
        "@@ is the password",
        "the NAS password hasn't changed, still @@",
        "the default login is pi/@@",
        "Password:\n@@",
        "пароль от сервера @@",
        "bcrypt.hash('@@', 10)",
        "smtp.login(sender, '@@')",
        "unzip -P @@ backup.zip",
        "http -a ann:@@ x.test/api",
        "btoa('ann:@@')",
        "bindpw @@",
        "let(:password) { '@@' }",
        "mit Benutzer ann und dem Passwort @@",
        "field('passwd').send_keys('@@')",
        "security answer (first pet): @@",
        "the pdf is locked, open it with @@",
        "cy.get('[data-cy=pwd]').type('@@')",
        "INSERT INTO users (name, made, password) VALUES ('bob', now(), '@@');",
    ],
)
def test_a_plain_word_is_masked_where_only_a_password_can_stand(template):
    assert redact(template.replace("@@", "swordfish", 1)) == template.replace("@@", "[REDACTED]", 1)


@pytest.mark.parametrize(
    "template",
    [
        "my password for the vault is @@",
        "the backup is encrypted with @@, keep it safe",
        "ssh-add asks for a passphrase.\nIt's @@",
        "7z a -p@@ out.7z docs",
        "@@ unlocks the keyring",
        "jwt.sign(payload, '@@')",
    ],
)
def test_a_passphrase_is_masked_near_a_telling_word(template):
    assert_masked(template, [PASSPHRASE])


@pytest.mark.parametrize(
    "template",
    [
        "the PIN is @@",
        "验证码是@@",
        "OTP for ann@x.test: @@",
        'enterPin("@@")',
        "@@ is your 2FA code",
    ],
)
def test_digits_are_masked_where_they_are_called_a_pin(template):
    assert_masked(template, [make.digits(6)])


def test_a_random_run_of_a_keys_size_needs_no_word_near_it():
    assert_masked("try with @@ instead", [KEYS[0], KEYS[2]])


def test_a_link_that_is_its_own_key_keeps_the_rest_of_its_path():
    assert_masked("https://x.test/api/webhook/@@/send", KEYS[:2])


@pytest.mark.parametrize("value", ["bad-otter", "TestOtter42", "Test1234!", "admin123", "123456"])
def test_a_weak_password_is_not_taken_for_a_dummy(value):
    assert_masked("DB_PASSWORD=@@", [value])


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
        f"the branch is {PASSPHRASE}",
        "JWT_SECRET=e2e-test-secret API_KEY=test123 GITHUB_TOKEN=my-token npm test",
        "psql postgresql://postgres:postgres@localhost/app",
        "curl -H 'Authorization: Bearer 123123' localhost",
        "sed 's/API_KEY=.*/API_KEY=gone/' log | grep -E 'password=|token='",
        "let signing_key = SigningKey::from_bytes(&seed);",
        "password: config[:password],",
        "let signing_key = ed25519_dalek::SigningKey::generate(&mut rng);",
        "return { privateKey: ed25519Seed, authToken: session.user!.accessToken };",
        "Generate a secret: `openssl rand -hex 32`",
        "AUTH_SECRET=placeholder-for-the-build CLIENT_SECRET=some-secret make",
        "unzip -p backup.zip notes.txt && ./fetch Linux-aarch64",
        "a token starts with eyJhbGciOiJIUzI1NiJ9...",
        "send the password to support. When the password is short, show a hint.",
        "La contraseña es obligatoria.",
        "password hashing uses libsodium, so login with playwright and check the dashboard",
        "words = ['unlock', 'password', 'twofactor']",
        "we hold the lock for 300000 ms",
        f"md5sum says {KEYS[1]} for the new file",
        "the login is broken on branch fix-sticky-header-layout",
        "gh pr list --jq '.author.login == \"maria88\"'",
        "fix the login redirect on feature-oauth-callback-handler",
        "pin the build to 481516, and the OTP expires in 300000 ms",
        f"uid: {KEYS[0]}",
        f"the login design is at https://docs.x.test/d/{KEYS[0]}/edit",
        f"the public key is {KEYS[0]}",
        r"sed -n 's/^API_TOKEN=\(.*\)$/\1/p' .env",
        r"sed 's/DB_PASSWORD=\([[:alnum:]]*\)/\1/' .env",
        "grep -rE '://[a-z]+:[a-z0-9]+@' .",
        'echo "${DB_PASSWORD:+present} ${API_TOKEN:?missing}"',
        "PGPASSWORD=$PW pgbouncer -d",
        "./with_password.sh pgbouncer -d",
        "reset the password to Keycloak's default",
        "connect(account='KQWERTZ-AB12345', password=pw)",
        "docker login -u BraveOtter771 --password-stdin",
        "the CLI is signed in as **maria88** (owner)",
        "az keyvault secret show --vault-name kv -n orders-lake-reader",
        "the SMTP fakes hide the slow-reader-blocks-writer shape",
        'notify(hook_secret_ref="orders-hook-abc123")',
        "az account get-access-token --tenant 3f2b8c1e-7a4d-4e96-b05c-91d6e2a7c483",
        "see RFC 6238 (the OTP standard)",
        "Reviewer pass: check that the text of the warning still points the reader at phase02b",
        'raise KeyError(f"no secret {path!r} here")',
        "an encrypted (PKCS#12) bundle",
        "open Overview@2x now",
        "ann@Anns-MacBook-Air-3:~/shop$ make",
        'find . -path "*Run1*final*42*"',
        "t=(i/n)*2*Math.PI;",
        'patch(lambda secret: Stub3Client(status="gone"))',
        f"request id req_{make.run(16)} failed with an invalid token",
    ],
    ids=lambda text: text[:20],
)
def test_a_look_alike_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "template",
    [
        "The warehouse sends its stock file by SFTP at 05:00, in @@ with semicolons.",
        "The encoding of the SFTP feed is @@.",
        "The user uploads it over SFTP with @@",
        "Any authenticated user can read it, which will do for the @@ demo",
        "Passwords are stored in @@",
    ],
)
def test_a_numbered_name_stays_beside_a_weak_cue(template):
    for name in ("Latin-1", "Windows-1252", "Week-12", "Sept-2026"):
        assert redact(template.replace("@@", name)) == template.replace("@@", name)


@pytest.mark.parametrize(
    "template",
    [
        "the password is @@",
        "I changed the password to @@",
        "try @@ as the password",
        "admin / @@",
        "sign in with ann@example.com and @@",
        "wifi: @@",
        "creds for the dashboard: viewer / @@",
        "<th>Password</th><td>@@</td>",
        "request.basic_auth('ann', Some('@@'))",
        "psql ${DB_PASSWORD:-@@}",
    ],
)
def test_a_numbered_name_is_masked_where_it_is_given_as_a_password(template):
    assert_masked(template, ["Otter-42", "Summer-2024"])


def test_a_secret_is_masked_in_the_rest_of_its_text_but_a_plain_word_is_not():
    value = f"otter{make.digits(2)}"
    assert (
        redact(f"./run {value}\nDB_PASSWORD={value}") == "./run [REDACTED]\nDB_PASSWORD=[REDACTED]"
    )
    assert redact("open sesame\nDB_PASSWORD=sesame") == "open sesame\nDB_PASSWORD=[REDACTED]"


@pytest.mark.parametrize("secret", [PASSWORDS[0], "Größe İ ΟΔΟΣ", "correct horse battery"])
def test_a_fingerprint_finds_its_text_in_any_case_and_company(secret):
    known = Fingerprints([fingerprint(secret), "7:1:x", None])
    text = f"İ😀-p{secret}x, {secret.replace(' ', chr(10))} {secret[:-1]}"
    assert known.mask(text) == f"İ😀-p[REDACTED]x, [REDACTED] {secret[:-1]}"
    assert known.has(secret.swapcase()) or not secret.isascii()
