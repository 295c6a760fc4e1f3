"""Made-up secrets in current shapes. They come from a seed, so that none is ever committed."""

import base64
import json
import random
import string
import uuid
from typing import NamedTuple

ALNUM = string.ascii_letters + string.digits
URL_SAFE = ALNUM + "_-"
BASE64 = ALNUM + "+/"
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + "234567"


class FakeSecret(NamedTuple):
    name: str
    text: str  # as a user would paste it
    value: str  # the part that must vanish


class Maker(random.Random):
    def run(self, length, alphabet=ALNUM):
        return "".join(self.choices(alphabet, k=length))

    def digits(self, length):
        return self.run(length, "123456789")

    def password(self):
        word = self.choice(["Maple", "harbor", "Quartz", "lantern", "Otter", "velvet"])
        return word + self.choice(["", "!", "_", "-", "%"]) + self.digits(3) + self.run(3)

    def jwt(self):
        parts = [{"alg": "HS256", "typ": "JWT"}, {"sub": self.run(12)}]
        encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode() for part in parts]
        return ".".join(part.rstrip("=") for part in [*encoded, self.run(43, URL_SAFE)])


def _provider_tokens(make):
    run, digits = make.run, make.digits
    return {
        "anthropic": "sk-ant-" + f"api03-{run(93, URL_SAFE)}AA",
        "openai-project": "sk-proj-" + run(120, URL_SAFE),
        "openai-legacy": "sk-" + run(48),
        "openrouter": "sk-or-" + f"v1-{run(64, HEX)}",
        "github-classic": "ghp_" + run(36),
        "github-app": "ghs_" + run(36),
        "github-fine-grained": "github_pat_" + f"{run(22)}_{run(59)}",
        "gitlab": "glpat-" + run(20, URL_SAFE),
        "gitlab-runner": "glrt-" + run(20),
        "aws-key-id": "AKIA" + run(16, UPPER),
        "google-api": "AIza" + run(35, URL_SAFE),
        "google-oauth": "ya29." + run(90, URL_SAFE),
        "google-client": "GOCSPX-" + run(28, URL_SAFE),
        "hugging-face": "hf_" + run(34, string.ascii_letters),
        "slack-bot": "xoxb-" + f"{digits(12)}-{digits(13)}-{run(24)}",
        "stripe": "sk_live_" + run(99),
        "stripe-webhook": "whsec_" + run(32),
        "sendgrid": "SG." + f"{run(22, URL_SAFE)}.{run(43, URL_SAFE)}",
        "twilio": "SK" + run(32, HEX),
        "mailchimp": run(32, HEX) + "-us14",
        "square": "sq0csp-" + run(43, URL_SAFE),
        "telegram": f"{digits(10)}:AA{run(33, URL_SAFE)}",
        "discord": f"M{run(25)}.{run(6)}.{run(38, URL_SAFE)}",
        "npm": "npm_" + run(36),
        "pypi": "pypi-" + f"AgEIcHlwaS5vcmc{run(120, URL_SAFE)}",
        "docker-hub": "dckr_pat_" + run(27, URL_SAFE),
        "digitalocean": "dop_v1_" + run(64, HEX),
        "databricks": "dapi" + run(32, HEX),
        "shopify": "shpat_" + run(32, HEX),
        "vault": "hvs." + run(90, URL_SAFE),
        "groq": "gsk_" + run(52),
        "xai": "xai-" + run(80),
        "linear": "lin_api_" + run(40),
        "age": "AGE-SECRET-" + f"KEY-1{run(58, UPPER)}",
        "entra": f"{run(3)}8Q~{run(34, URL_SAFE)}",
        "jwt": make.jwt(),
    }


def _passwords_in_context():
    return {
        "env": "DB_PASSWORD=%s",
        "env-quoted": 'export SMTP_PASS="%s"',
        "env-inline": "PGPASSWORD=%s psql -h db -U app",
        "powershell": "$env:ADMIN_PASSWORD = '%s'",
        "dockerfile": "ENV REDIS_PASSWORD %s",
        "yaml": "database:\n  password: %s\n  port: 5432",
        "kubernetes": "- name: DB_PASSWORD\n  value: %s",
        "json": '{"user": "app", "password": "%s"}',
        "json-escaped": '"{\\"clientSecret\\": \\"%s\\"}"',
        "toml": "[smtp]\npasswd = '%s'",
        "properties": "spring.datasource.password=%s",
        "xml": "<password>%s</password>",
        "python": 'connect(host="db", password="%s")',
        "typescript": "const dbPassword: string = '%s';",
        "go": 'password := "%s"',
        "php": "define('DB_PASSWORD', '%s');",
        "url": "postgres://app:%s@db.internal:5432/app",
        "url-no-user": "redis://:%s@cache:6379/0",
        "go-dsn": "app:%s@tcp(db:3306)/shop",
        "connection-string": "Server=db;User Id=sa;Password=%s;Encrypt=true",
        "flag": "deploy --user ci --password %s --yes",
        "curl-user": "curl -s -u admin:%s https://example.com/api",
        "mysql": "mysql -h db -u root -p%s shop",
        "sshpass": "sshpass -p '%s' ssh deploy@example.com",
        "docker-login": "docker login -u ci -p %s registry.example.com",
        "redis-cli": "redis-cli -h cache -a %s ping",
        "sql": "CREATE USER app IDENTIFIED BY '%s';",
        "netrc": "machine example.com login ci password %s",
        "prose": "my password is %s, try again",
        "prose-for": "The password for the staging database is `%s`.",
    }


def _keys_in_context(make):
    run = make.run
    basic = base64.b64encode(f"ci:{make.password()}".encode()).decode()
    slack = f"T{run(10, UPPER)}/B{run(10, UPPER)}"
    return {
        "bearer": ("curl -H 'Authorization: Bearer %s' https://example.com", run(40)),
        "basic": ("Authorization: Basic %s", basic),
        "api-key-header": ("X-Api-Key: %s", run(32, HEX)),
        "cookie": ("Cookie: theme=dark; sid=%s", run(32)),
        "uuid-key": ("HEROKU_API_KEY=%s", str(uuid.UUID(int=make.getrandbits(128)))),
        "aws-secret": ("aws_secret_access_key = %s", run(40, BASE64)),
        "azure-storage": ("AccountName=shop;AccountKey=%s;Suffix=core", run(86, BASE64) + "=="),
        "query-token": ("https://example.com/feed?page=2&access_token=%s&sort=new", run(32)),
        "signed-url": ("https://example.com/a.zip?X-Amz-Signature=%s", run(64, HEX)),
        "url-token": ("git clone https://%s@example.com/shop.git", run(40, HEX)),
        "npmrc": ("//registry.example.com/:_authToken=%s", run(36)),
        "slack-webhook": (f"https://hooks.slack.com/services/{slack}/%s", run(24)),
        "discord-webhook": (f"https://discord.com/api/webhooks/{make.digits(18)}/%s", run(68)),
        "named-key": ("MAPS_KEY=%s", run(32, HEX)),
        "near-a-name": ("here is the key they sent me\n%s", run(39) + "7"),
    }


def _key_blocks(make):
    def block(name, kind, line_end="\n", closed=True):
        lines = [make.run(64, BASE64) for _ in range(4)]
        label = f"{kind}PRIVATE KEY-----"
        whole = [f"-----BEGIN {label}", *lines] + [f"-----END {label}"] * closed
        return FakeSecret(name, line_end.join(whole), lines[-1])

    return [
        block("pem-rsa", "RSA "),
        block("pem-openssh-crlf", "OPENSSH ", "\r\n"),
        block("pem-json-escaped", "", "\\n"),
        block("pem-cut-short", "EC ", closed=False),
    ]


def fake_secrets(seed):
    """One secret of each shape. The same seed gives the same list."""
    make = Maker(seed)
    cases = {name: ("try again with %s please", v) for name, v in _provider_tokens(make).items()}
    cases |= {name: (text, make.password()) for name, text in _passwords_in_context().items()}
    cases |= _keys_in_context(make)
    secrets = [FakeSecret(name, text % value, value) for name, (text, value) in cases.items()]
    return secrets + _key_blocks(make)
