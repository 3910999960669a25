"""What is stored of an imported value. All credentials are made up."""

import base64
import random
import string

import pytest

from mkdocs_service_catalog.model.secrets import MASK, mask_text, mask_value, public_url, shown_of, without_tokens

HARMLESS = """
    DEBUG=false EMPTY= WORKERS=8 PORT=50051 PRICE=$5 RATIO=0.25 WAIT=1h30m HEAP=512Mi MAX_BYTES=10485760
    LEVEL=warn TLS=1.3
    PEER=db.shop.svc.cluster.local PEER=till:8080 PEER=10.0.0.0/8 LISTEN=:3000 DB_HOST=shop-db-rw AWS_REGION=eu-west-2
    TZ=Europe/Oslo CONFIG=/etc/till/settings.yaml PASSWORD_FILE=/run/secrets/db TOKEN_TTL=15m PASSWORD=${DB_PASSWORD}
    API=https://stock.example.com/api/v2 DB=postgres://$(USER):$(PASSWORD)@db/shop BROKERS=a.kafka:9092,b.kafka:9092
    JAVA_OPTS=-Xmx2g CONTACT_EMAIL=help@example.com BASE_IMAGE=registry.example/till:1.4 QUEUE_LATE=orders_late
"""
PRIVATE = """
    PASSWORD=hunter DOOR_CODE=4821 API_KEY=warn SETTING=correct.horse SETTING=purple-yak-jumps SETTING=a/b
    SETTING=red,green,blue SETTING=hunter22 SETTING=48219944 SETTING=supersecret SETTING=admin:hunter DB_NAME=Zq81Lw0Pk3
    CLIENT_ID=0b9d6f0e-3c1a-4d5e-9f21-7a8b9c0d1e2f SETTING=${OTHER:-fallback} JAVA_OPTS=-Ddb.pass=hunter
    WEBHOOK_PATH=/purple/yak ACCESS_TOKEN=https://example.com/a SETTING=redis://:12/ab@cache
    DB_PASSWORD_APP_USER=hunter EXISTING_DB_PASSWORD=hunter KEYSTOREPW=hunter PEER=q4o7zerlxr98gpx3.rpc.example.com
"""


@pytest.mark.parametrize("setting", HARMLESS.split())
def test_what_is_plainly_harmless_is_stored(setting):
    name, _, value = setting.partition("=")
    assert shown_of(name, value) == value


@pytest.mark.parametrize("setting", PRIVATE.split())
def test_all_else_is_private(setting):
    assert shown_of(*setting.split("=", 1)) == MASK


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("postgres://till:hunter@db:5432/shop?sslmode=off", "postgres://till:%@db:5432/shop?%"),
        ("https://k3y0Zq81@errors.example.com/4", "https://%@errors.example.com/4"),
        ("https://plainword:x-oauth-basic@git.example.com/a", "https://%@git.example.com/a"),
        ("https://rpc.example.com/v3/9c1d7e5b2a8c/eth", "https://rpc.example.com/v3/%"),
        ("https://chat.example.com/hooks/plainword", "https://chat.example.com/hooks/%"),
        ("https://ping.example.com/plainword", "https://ping.example.com/%"),
        ("https://example.com/purple-yak-jumps-high", "https://example.com/%"),
        ("https://q4o7zerlxr98gpx3.rpc.example.com/", "https://%.rpc.example.com/"),
        ("alert://o.gn5kj6nfhv736I7jC3cj3", "alert://o.%"),
        ("https://example.com/app#hunter", "https://example.com/app#%"),
        ("jdbc:sqlserver://db:1433;user=a;pw=b@c", "jdbc:sqlserver://db:1433;%"),
        ("amqp://a:b@one,amqp://a:c@two", "amqp://a:%@one,amqp://a:%@two"),
    ],
)
def test_a_url_loses_the_parts_that_could_hold_a_token(url, shown):
    assert shown_of("TARGET", url) == shown.replace("%", MASK)


@pytest.mark.parametrize("name", ["SETTING", "DB_NAME", "SERVER", "UPLOAD_PATH", "JAVA_OPTS"])
@pytest.mark.parametrize("shape", ["{}", "/{}", "https://example.com/{}", "https://{}@example.com", "-Dk={}"])
def test_a_random_token_is_never_stored(name, shape):
    chance = random.Random(18)
    alphabets = (string.ascii_letters + string.digits, "0123456789abcdef", string.ascii_uppercase + "234567")
    tokens = ["".join(chance.choices(alphabet, k=size)) for alphabet in alphabets for size in (20, 32, 40) * 30]
    tokens += [base64.b64encode(chance.randbytes(24)).decode() for _ in range(90)]
    assert [token for token in tokens if token in shown_of(name, shape.format(token))] == []


@pytest.mark.parametrize(
    "url",
    [
        "https://runbooks.example.com/runbooks/kubernetes/KubeAPIErrorBudgetBurn#diagnosis",
        "https://grafana.example.com/d/aB3xZ9qLk/till?orgId=1&var-pod={{ $labels.pod }}",
        "https://wiki.example.com/spaces/OPS/pages/1234567/Http5xxRate",
        "https://git.example.com/shop/till/blob/9c1d7e5b2a8c4f6e0d9b1a9c1d7e5b2a8c4f6e0d/docs/restart.md",
        "oci://registry.example/3scale/charts",
        "https://chat.example.com/archives/C024BE91L",
        "git@git.example.com:shop/till.git",
    ],
)
def test_a_link_for_people_still_opens(url):
    assert public_url(url) == url


def test_a_link_keeps_the_name_of_its_alert():
    url = "https://runbooks.example.com/metricstsdbreloadsfailing#metricstsdbreloadsfailing"
    assert public_url(url, "MetricsTSDBReloadsFailing") == url


def test_a_link_or_a_description_loses_its_tokens():
    assert public_url("https://a:b@example.com/x?sig=abc&page=2&q=Zq81Lw0Pk3") == "https://example.com/x?page=2"
    assert public_url("git.example.com/shop/base?access=plainword") == "git.example.com/shop/base"
    assert public_url("https://docs.example.com/d/Zq81Lw0Pk3Aa7Hb4Tn8/edit") == f"https://docs.example.com/d/{MASK}"
    assert without_tokens("On PostgreSQL16, by ec2InstanceId") == "On PostgreSQL16, by ec2InstanceId"
    text = "See https://example.com/public/Zq81Lw0Pk3Aa/view. The code is 9c1d-7e5b2a8c4f6e."
    assert without_tokens(text) == f"See https://example.com/public/{MASK}. The code is {MASK}."


@pytest.mark.parametrize("name", ["DB_PASSWORD", "WIFI_PSK", "GRAFANA_SECRET", "apiKey"])
@pytest.mark.parametrize("value", ["correct.horse", "purple/yak", "purple-yak-jumps", "db.example.com", "15m", "123"])
def test_what_people_write_under_a_secrets_name_is_masked_whatever_its_shape(name, value):
    assert mask_value(name, value) == MASK
    assert mask_text(f"export {name}={value}") == f"export {name}={MASK}"


@pytest.mark.parametrize("value", ["${DB_PASSWORD}", "vault:db#password", "/run/secrets/db", "keys/db.pem"])
def test_a_reference_or_a_file_stays(value):
    assert mask_value("DB_PASSWORD", value) == value


@pytest.mark.parametrize("secret", ["hunter", "correct.horse"])
@pytest.mark.parametrize(
    "text",
    [
        "The password %",
        "Log in as admin with the password %.",
        "The password % works on staging.",
        "The password for the admin user is %.",
        "Reset the password to % and restart.",
        "**Password:** %",
        "| user | password |\n|--|--|\n| admin | % |",
        "client_secret: %",
    ],
)
def test_a_password_in_prose_is_masked(text, secret):
    assert mask_text(text.replace("%", secret)) == text.replace("%", MASK)


@pytest.mark.parametrize(
    "text",
    [
        'password authentication failed for user "till"',
        "The password file is wrong, so the password expires.",
        "The password is in Vault. The password is rotated monthly.",
        "Ask for the password first, and change the password for alice.",
        "Password: see the password manager",
        "`id-token: write`",
        "Save the password to `.pgpass`, and give the password to on-call.",
        "| Password | Rotation |\n|--|--|\n| grafana | monthly |",
    ],
)
def test_a_sentence_about_a_password_stays(text):
    assert mask_text(text) == text
