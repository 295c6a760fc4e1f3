"""Providers' published prefixes that detect-secrets lacks, or knows only at one exact length."""

# No name starts like these, so whatever follows is the token, even one that was cut short.
_UNMISTAKABLE = """
    sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or- sk-lf- github_pat_ ghp_ gho_ ghu_ ghs_ ghr_
    glpat- glrt- glffct- glcbt- AIza GOCSPX- ya29. 1//0 xapp- xoxe. xoxe- xoxa- xoxr- xoxc- xoxd-
    hvs. hvb. hvr. dp.st. dp.pt. dp.sa. dp.ct. dckr_pat_ dckr_oat_ sntrys_ sntryu_ sb_secret_
    pscale_tkn_ pscale_pw_ pscale_oauth_ tskey- glsa_ glc_ figd_ ATATT ATCTT AGE-SECRET-KEY-1
    NRAK- NRII- PMAK- nvapi- sq0atp- pcsk_ ops_eyJ HRKU- FLWSECK- FLWSECK_TEST- CLOJARS_ dt0c01.
    duffel_test_ duffel_live_ fio-u- fo1_ fm1a_ fm1r_ fm2_ sha256~ tk-us- bedrock-api-key- CFPAT-
    CCIPAT_ sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ sm_aat_ sm_pat_ sm_sat_
    eyJhbGci eyJ0eXAi eyJraWQi eyJrIjoi ZXlK pypi-Ag sk.eyJ AstraCS: AVNS_
"""
# These also start names, so a long unbroken run must follow.
_BEFORE_A_RUN = """
    sk_ hf_ npm_ gsk_ r8_ whsec_ ntn_ secret_ lin_api_ lin_oauth_ lsv2_pt_ lsv2_sk_ nfp_ rnd_
    bkua_ fw_ vcp_ vck_ vci_ api_org_ pnu_ rdme_ ico- p8e- ATBB LTAI ABSK EZAK EZTK EAAC EAAM
    cmVmd xai- pplx- csk- phx_ xaat- waka_
"""
_BEFORE_HEX = """
    dapi key- dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_ shpca_ shppa_ sbp_ pul- rubygems_ xkeysib-
    xsmtpsib- shippo_live_ shippo_test_ s-s4t2ud- s-s4t2af- sgp_ sgp_local_
"""


def _any_of(prefixes: str) -> str:
    return f"(?:{'|'.join(prefixes.replace('.', '[.]').split())})"


_RUN = r"[A-Za-z0-9]{20}"
# Each is matched at a word's start.
SHAPES = (
    _any_of(_UNMISTAKABLE) + r"(?![a-z]{2,}[_-][a-z]{2,}[_-])[\w+/.=-]{10}",
    _any_of(_BEFORE_A_RUN) + r"(?=[a-z+/]{0,19}[A-Z0-9]|[a-z]{32})[A-Za-z0-9+/]{20}",
    _any_of(_BEFORE_HEX) + r"(?:[0-9a-fA-F]{16}_)?[0-9a-fA-F]{30}",
    rf"(?:sk|tvly)-(?:[a-z]{{2,8}}-)?{_RUN}",  # OpenAI and those who copy it, Tavily
    rf"re_[A-Za-z0-9]{{8}}_{_RUN}|pat[A-Za-z0-9]{{14}}\.[0-9a-f]{{64}}",  # Resend, Airtable
    r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{20}|[\w.~-]{3}\dQ~[\w.~-]{30}",  # Terraform, Entra
    r"A3-[A-Z0-9]{6}-[A-Z0-9-]{24}|API-(?=[A-Z]{0,25}\d)[A-Z0-9]{26}",  # 1Password, Octopus
    r"v1\.0-[0-9a-f]{24}-[0-9a-f]{20}|[ps]at\.[\w-]{22}\.\w{24}\.\w",  # Cloudflare, Harness
    r"[A-Za-z0-9]{6}_[A-Za-z0-9]{29}_mmk|\d{15,16}[|%][\w-]{27}",  # MaxMind, Facebook
    r"EAAA[\w-]{22}|(?<![\w.])s\.(?=[A-Za-z]{0,23}\d)[A-Za-z0-9]{24}\b",  # Square, older Vault
    r"(?:sc|ext|scauth|authress)_\w{5,30}\.\w{4,6}\.acc[_-]",  # Authress
    r"SG\.[\w=.-]{66}|SK[0-9a-fA-F]{32}\b",  # SendGrid, Twilio
    r"ey[\w-]{17,400}\.ey[\w/-]{17}",  # a JSON Web Token
    r"4b1d(?=[a-z0-9]{0,37}[A-Z])[A-Za-z0-9]{38}",  # ClickHouse
    r"LS0tLS1CRUdJTi[A-Za-z0-9]{0,16}(?:UFJJVkFURS|BSSVZBVEU|QUklWQVRF)",  # a key block in base64
)
# Most providers, listed or not, write a short name and then 32 or more random characters. The ids
# of their objects are shorter, and publishable keys and digests say what they are.
UNLISTED = (
    r"(?<![/.-])(?!pk_|pub|phc_|sha\d|md5|nonce|chatcmpl|cs_|id_|req)[a-z][a-z0-9]{1,11}_"
    r"(?:[a-z]{2,8}_)?(?P<body>[A-Za-z0-9]{32,256})(?![\w/-]|\.\w)"
)
