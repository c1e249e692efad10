import pytest

from crumbs.base.redact import redact

RANDOM = "a8Fk2LmQ9zXw4RtB7nVc1YhD5sGj3PeU6oKi"
PEM = "-----BEGIN RSA PRIVATE" + " KEY-----"


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("use ", "sk-" + RANDOM, " here"),
        ("use ", "sk-ant-api03-" + RANDOM, ""),
        ("", "ghp_" + RANDOM, "."),
        ("", "github_pat_" + RANDOM, ""),
        ("", "sk_live_" + RANDOM, ""),
        ("", "xoxb-" + "123456789012-" + RANDOM, ""),
        ("", "AKIA" + "QWERTYUIOP123456", ""),
        ("", "AIza" + RANDOM, ""),
        ("", "eyJhbGciOiJIUzI1NiJ9." + "eyJzdWIiOiIxIn0." + RANDOM, ""),
        ("", f"{PEM}\n{RANDOM}\n{PEM.replace('BEGIN', 'END')}", "\nafter"),
        ("", f"{PEM}\n{RANDOM}\n{RANDOM}", ""),
        ("DB_PASSWORD=", "hunter2", " for staging"),
        ("DB_PASSWORD=", "correcthorse", ""),
        ("DB_PASSWORD=", "$3cr3t!x", ""),
        ("DB_PASS='", "two words", "'"),
        ("export AWS_SECRET_ACCESS_KEY=", "wJal/" + RANDOM, ""),
        ("postgres://app:", "s3cr@t", "@db.internal/app"),
        ("redis://:", "letmein", "@localhost:6379"),
        ('{"api_key": "', "abc123def", '"}'),
        ("password: ", "correcthorse", ""),
        ("Authorization: Bearer ", RANDOM, ""),
        ("The staging password is ", "Tr0ub4dor", "."),
        ("login --password ", "Tr0ub4dor3", " -v"),
        ("https://api.test/v1?access_token=", RANDOM, ""),
    ],
)
def test_a_secret_is_replaced_and_nothing_else(before, secret, after):
    text, found = redact(before + secret + after)
    assert text == f"{before}[redacted {found[0]}]{after}"
    assert redact(text) == (text, [])


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in 3f977ce75b8723bae3116b023f39a570068b8243",
        "risk-based-authentication-flow and task-runner-for-background-jobs",
        "sk-learn-compatible-estimator-interface",
        "API_KEY=<your key>",
        "API_KEY=$STRIPE_KEY and TOKEN=${CI_TOKEN} and PASSWORD=...",
        'api_key = os.environ["KEY"]',
        "password = get_password()",
        "max_token=4096, tokens: 200",
        "The token is RS256-signed and the password is required.",
        "The password is hashed with argon2id",
        "Secret: never commit the env file",
        "if token == expected",
        "http://localhost:8080/users/@me and git@github.com:acme/api.git",
        "postgres://user:<password>@host/db",
        "The API key is in STRIPE_KEY_V2",
        "Use Bearer authentication everywhere",
        "credentials: 'include'",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == (text, [])
