"""The shapes of providers' tokens."""

# Shapes that detect-secrets lacks, or knows only at one exact length. Each is matched at a word's
# start. A prefix that also occurs in names must be followed by a long unbroken run.
_RUN = r"[A-Za-z0-9]{20}"
SHAPES = (
    r"sk-(?:ant|proj|svcacct|admin|or|lf)-[\w-]{20}",  # Anthropic, OpenAI, OpenRouter, Langfuse
    r"(?:github_pat_|gh[pousr]_|glpat-)(?![a-z]+[_-][a-z]+[_-])[\w-]{16}",
    r"AIza[\w-]{30}|GOCSPX-[\w-]{20}|ya29\.[\w.-]{20}|1//0[\w-]{30}",  # Google
    r"[sr]k_(?:live|test|prod)_[A-Za-z0-9]{12}",  # Stripe, Clerk
    r"xox[a-z][.-][\w.-]{0,8}\d[\w-]{10}|xapp-\d-[\w-]{16}",  # Slack
    r"eyJ[\w=-]{8,2000}\.[\w=-]{8}|eyJhbGci[\w-]{12}",  # JSON Web Tokens, whole or cut short
    r"pypi-Ag[\w-]{30}|hv[sbr]\.[\w-]{24}|dp\.(?:st|pt|sa|ct)\.[\w.-]{30}|SG\.[\w-]{16,32}\.[\w-]{16}",
    r"(?:dckr_[po]at_|sntry[su]_|sb_secret_|pscale_(?:tkn|pw)_|tskey-|glsa_|glc_|figd_)[\w+/-]{20}",
    r"(?:ATATT|ATCTT|ATBB|AGE-SECRET-KEY-1|NRAK-|PMAK-|nvapi-|sq0atp-|pcsk_|ops_eyJ)[\w-]{20}",
    r"(?:dapi|key-|do[opr]_v1_|shp(?:at|ss|ca|pa)_|sbp_|pul-|rubygems_|xkeysib-)[0-9a-f]{30}",
    r"(?:sk|hf|npm|gsk|r8|whsec|ntn|secret|lin_api|lsv2_[ps][tk]|nfp|rnd|bkua|fw|vc[pki])_" + _RUN,
    r"(?:sk|xai|pplx|tvly|csk)-(?:[a-z]{2,8}-)?" + _RUN,
    r"re_[A-Za-z0-9]{8}_[A-Za-z0-9]{20}|pat[A-Za-z0-9]{14}\.[0-9a-f]{64}",  # Resend, Airtable
    r"[A-Za-z0-9]{14}\.atlasv1\.[\w-]{20}|[\w.~-]{3}\dQ~[\w.~-]{30}",  # Terraform, Entra
    r"[MNO][\w-]{23,27}\.[\w-]{6}\.(?=[a-z_-]{0,26}[A-Z0-9])[\w-]{27}",  # Discord
    r"LS0tLS1CRUdJTi[A-Za-z0-9]{0,16}(?:UFJJVkFURS|BSSVZBVEU|QUklWQVRF)",  # a key block in base64
)
