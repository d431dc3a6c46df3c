import json
import os
import shutil
import sqlite3
import stat
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from box import SCORECARD, Box, criterion, fixed, hours_ago, needs, prints

from scorecard.improve.changes.diffs import masked_diff
from scorecard.text.masking.known import Known
from scorecard.text.masking.names import is_secret
from scorecard.text.masking.ordinary import is_ordinary
from scorecard.text.masking.texts import mask

FORMATS = ("table", "json", "markdown", "junit", "prometheus", "html")
RANDOM = "a1B2c3D4e5" * 4
KEY_LINES = "\n".join(f"MII{n:03}" + "Ab0+/" * 11 for n in range(30)) + "\nZz9="
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
AS_NOBODY = ("setpriv", "--reuid", "65534", "--regid", "65534", "--clear-groups")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can switch accounts")


def stored(box):
    return b"".join(path.read_bytes() for path in box.root.glob(".scorecard/ledger.db*")).decode(errors="replace")


def shown(box, *commands, **options):
    answers = [box.run(*command.split(), **options) for command in commands]
    return "".join(answer.out + answer.err for answer in answers)


def events(error, count=3, **more):
    return (json.dumps({"agent": "a", "step": "s", "ok": False, "tools": ["t"], "error": error} | more) + "\n") * count


def mode(path):
    return stat.S_IMODE(path.stat().st_mode) & 0o777


@pytest.mark.parametrize(
    "template",
    [
        "API_TOKEN=@ cmd",
        "export DB_PASS='@'; run",
        'MYSQL_PWD="@" mysql',
        "GITHUB_PAT=@",
        "PGPASS=@&&psql",
        "${API_TOKEN:-@}",
        "$env:API_TOKEN = '@'",
        "password: @",
        "  db_pass: @  # mine",
        "password: |\n  @\nuser: app",
        '{"apiKey": "@", "n": 1}',
        '{"clientSecret":"@"}',
        r"{\"access_token\": \"@\"}",
        "{'password': '@'}",
        'os.environ["API_TOKEN"] = "@"',
        "connect(user='a', password='@')",
        "spring.datasource.password = @",
        "https://h/v1?access_token=@&page=2",
        "https://h/v1?page=2&key=@",
        "Server=h;Uid=sa;Pwd=@;",
        "login --password @ --verbose",
        "login --api-key=@",
        "-H 'X-Api-Key: @'",
        "-H 'Authorization: Bearer @'",
        '{"Authorization": "Basic @"}',
        "curl -s -u app:@ https://h",
        "mysql -u root -p@ db",
        "连接失败，DB_PASS=@，请重试",
        "RESULT: A = $(API_TOKEN=@ count)",
        "DB_PASS=$'@' cmd",
        """sh -c 'DB_PASS=@' 'x' "DB_PASS='@'" "y" ['DB_PASS=@','z']""",
        r"'DB_PASS=\'@\' cmd'",
        '["false","--password","@"]',
        "Command '['false', '--password', '@']' returned non-zero exit status 1.",
        '[\n  "--api-key",\n  "@"\n]',
        "args:\n  - --password\n  - @\n  - --verbose",
        "['curl', '-u', 'app:@', 'h'] ['mysql', '-p@'] ['sshpass', '-p', '@']",
        'API_TOKEN: str = "@"',
        "def f(token: str | None='@', password: Optional[str] = '@')",
        'API_TOKEN: SecretStr = SecretStr("@")',
        'const API_TOKEN: &str = "@"; var apiToken string = "@"',
        'os.environ.setdefault("API_TOKEN","@")',
        "os.getenv('DB_PASS', '@')",
        'API_TOKEN = """@"""',
        "API_TOKEN = '''\n@\n'''\nx = 1",
        "ENV DB_PASSWORD @\nRUN make",
        "setenv DB_PASS @",
        "<password>@</password>",
        '<a:Password Type="text">\n  @\n</a:Password>',
        "<token><![CDATA[@]]></token>",
        "- name: DB_PASSWORD\n  value: @\n- name: HOST\n  value: db",
        '{"name": "DB_PASSWORD", "value": "@"}',
        '<add key="DbPassword" value="@"/>',
        "<name>db.password</name><value>@</value>",
    ],
)
@pytest.mark.parametrize("secret", ["made-up-4711", "swordfish", "48213907"])
def test_an_assigned_value_is_masked_and_nothing_else(template, secret):
    expected = template.replace("@", "***")
    assert mask(template.replace("@", secret)) == expected == mask(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("DB_PASS='$Zq7abcdef' cmd", "DB_PASS='***' cmd"),
        ("DB_PASS='$uperman' cmd", "DB_PASS='***' cmd"),
        (r"DB_PASS=$'Zq8\'abcdef' cmd", "DB_PASS=$'***' cmd"),
        (r"DB_PASS='Zq9 ab'\''cdZq10' cmd", "DB_PASS='***' cmd"),
        ("""DB_PASS='Zq9 ab'"'"'cdZq10' cmd""", "DB_PASS='***' cmd"),
        (r"DB_PASS=Zq11a\ Zq12bcd\;e cmd", "DB_PASS=*** cmd"),
        ("DB_PASS=Zq'11 a'bcd cmd", "DB_PASS=*** cmd"),
        *(
            (f'DB_PASS="{start}Zq12345x" cmd', 'DB_PASS="***" cmd')
            for start in ("{", "<", "%s", "%(", "$", ",", "${", "$(", "{{")
        ),
        ('password: hunter22 user="app"', 'password: *** user="app"'),
        (r"DB_PASS='Zq9'\'' Zq10' cmd", "DB_PASS='***' cmd"),
        ('API_TOKEN = """\ncut\nshort', 'API_TOKEN = """\n***'),
        ("password: 'it''s mine'", "password: '***'"),
        ("password: |2- # mine\n  one\n\n  two\nuser: app", "password: |2- # mine\n  ***\nuser: app"),
        ("ENV DB_PASSWORD two words\nRUN make", "ENV DB_PASSWORD ***\nRUN make"),
        ("[('API_TOKEN', 'Zq3abcdef')]", "[('API_TOKEN', '***')]"),
        *((f"postgres://u:{each}@h/db", "postgres://u:***@h/db") for each in ("Zq1/2345x", "123/Zq", "/Zq1", "Z@q1")),
        ("https://u:Zq1/2345x@h/a@b", "https://u:***@h/a@b"),
    ],
)
def test_an_awkward_password_is_masked_whole(text, expected):
    assert mask(text) == expected == mask(expected)


@pytest.mark.parametrize(
    "text",
    [
        "PASS=11 FAIL=0 BROKEN=0",
        "PASS=12000 PWD=/srv/app OLDPWD=/srv PATH=/usr/bin:/bin BYPASS=always COMPAT=legacy",
        "PASS_RATE=0.93 TESTS_PASS=12 TESTS_PASS=12000 FIRST_PASS=true FILE_PAT=*.csv",
        "pass_count: 3\nmax_tokens: 4096\ntoken_type: bearer\ntokenizer: bert-base",
        "KeyError: 'x'",
        "InvalidTokenError: signature-mismatch",
        "unknown key `foo`; did you mean `for`?",
        "a change is recommended, with `prompted_by: 3fa4b2c1d0`",
        '{"key": "3fa4b2c1d0"}',
        'API_TOKEN=$API_TOKEN DB_PASS="${DB_PASS}" MY_KEY=$(cat key.txt) API_TOKEN= cmd',
        'curl -H "Authorization: Bearer $API_TOKEN" -u "app:$DB_PASS" pg://app:$DB_PASS@db',
        "sh: 1: API_TOKEN: parameter not set",
        "${API_TOKEN:?is-needed}",
        "invalid token: malformed",
        "Bearer authentication failed. Authorization: required",
        "cat: /run/secrets/db_password: No such file",
        "secrets.py:1234: error",
        "sorted(rows, key=len); sort_key=date; api_key=api_key; token = get_token(); token=args.token",
        "usage: login --token TOKEN; --password is required; --password-stdin registry",
        "PASSWORD_FILE=/run/pw SSH_KEY=~/.ssh/id",
        "RESULT: API_TOKEN = 12345678",
        "RESULT: my db_pass = 123456 ms",
        "printed no line `RESULT: DB_PASS = <number>`",
        "a/API_TOKEN: 30-day rotation",
        "task-management-dashboard-configuration sk-learn-compatible-estimators-guide",
        "https://example.org:8080/a@b",
        "http://web:80/a@b http://[::1]:80/a@b http://h:$PORT/a@b file://C:/a@b ws://localhost:80/a@b",
        """sh -c "DB_PASS='$DB_PASS' run" token=$token password: '${pw}' token="{token}" key="<your key>" token=%s""",
        """token=f"Bearer {x}"; {"secrets": {"a": 1}}; api_key = {"url": 1}; token: {a: 1}; print("token=", x, "!")""",
        """for name in ("token", "user"): row.get("token", "unknown"); check_env("API_TOKEN", "DB_PASS")""",
        """add_argument("--token", "-t"); ["--password", "--verbose"]; token: str = None""",
        '"""Returns the token:"""\nx = 1\n"""More."""',
        "ENV DB_PASSWORD is not set\nENV API_TOKEN $API_TOKEN",
        "usage: login <password> <host>; <Key>exports/a.csv</Key> <password>${env.PW}</password>",
        "- name: DB_PASSWORD\n  valueFrom: x\n- name: MAX_TOKENS\n  value: 4096",
        f"grep -c -- '{BEGIN}' id_rsa",
    ],
)
def test_ordinary_text_stays_readable(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "token",
    [
        *(prefix + RANDOM for prefix in ("ghp_", "github_pat_", "glpat-", "sk-", "sk-ant-api03-", "sk_live_", "xoxb-")),
        *(prefix + RANDOM for prefix in ("hf_", "npm_", "AIza", "pypi-AgE")),
        "AKIA" + "ABCDEFGH23456789",
        "eyJ" + f"{RANDOM}.eyJ{RANDOM}.{RANDOM}",
    ],
)
def test_a_token_shows_by_its_shape(token):
    assert mask(f"401 for {token}, 令牌{token}。") == "401 for ***, 令牌***。"


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\\n"])
@pytest.mark.parametrize(
    "template", [f"a b\n{BEGIN}\n@\n{END}\nc d", f"a b\n{BEGIN}\n@", f"…@\n{END}\nc d"], ids=["whole", "head", "tail"]
)
def test_a_private_key_is_masked_even_when_cut(template, line_break):
    result = mask(template.replace("@", KEY_LINES).replace("\n", line_break))
    assert "Ab0+/" not in result and "PRIVATE KEY" in result
    assert all(words in result for words in ("a b", "c d") if words in template)


@pytest.mark.parametrize(
    "piece",
    [
        *("a", "token", "key=", "token=$", 'token="', "token: ", "--token ", "key=a,", "token: |\n", " ", "://a:"),
        *("eyJ", "eyJ-", "sk-", "SG.", "bearer ", "curl ", "mysql ", "RESULT:", "…", BEGIN, END, "authorization:"),
        *("key='a'", "key=a'b", 'key="""', "key=\\'", "token: str[", "<token>", "<token><![CDATA[", "://a:/", "("),
        *("--pass=", "-u a:", "password ", "密码", "login ", "://a1b2"),
        *("ENV KEY a ", "ENV API_TOKEN $A ", "name: key value: ", '("key","', '"--key","', "token: |\n\n", "key={"),
    ],
)
def test_no_text_makes_masking_slow(untraced, piece):
    started = time.process_time()
    mask("pass " + piece * (200_000 // len(piece)))
    assert time.process_time() - started < 3


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        *((name, "made-up", True) for name in ("DB_PASS", "MYSQL_PWD", "GITHUB_PAT", "SSHPASS", "PASS_DB", "MY_KEY")),
        *((name, "made-up", False) for name in ("PASS", "PWD", "OLDPWD", "PATH", "BYPASS", "PATTERN", "NODE_ENV")),
        ("DB_PASS", "123456", True),
        ("PASS_RATE", "0.93", False),
        ("TESTS_PASS", "1200", False),
        ("FILE_PAT", "*.csv", False),
        ("START_PWD", "/srv/app", False),
        ("REMOTE", "ghp_" + RANDOM, True),
    ],
)
def test_which_variables_stay_with_their_owner(name, value, secret):
    assert is_secret(name, value) == secret


def test_what_a_clip_left_of_a_known_secret_is_found():
    known = Known()
    known.add(["made-up-and-long-secret"])
    assert known.spans("x made-up-and-l…") == [(2, 15)] and known.spans("…long-secret x") == [(1, 12)]


@pytest.mark.parametrize(
    ("learnt", "printed"),
    [
        *(("Zq1 a/b@c!", each) for each in ("Zq1%20a%2Fb%40c%21", "Zq1%20a/b%40c%21", "Zq1+a%2Fb%40c%21")),
        *(("Zq1 a/b@c!", each) for each in ("Zq1%20a%2fb%40c%21", "Zq1%20a%2Fb%40c!", r"Zq1 a\/b@c!")),
        ("Zq1%40b%2Fcd", "Zq1@b/cd"),
        ("Zq1%C3%A4bcd", r"Zq1\u00e4bcd"),
        ("Zq1ä密码😀", r"Zq1\u00e4\u5bc6\u7801\ud83d\ude00"),
        ("hunter2", "hunter2"),
    ],
)
def test_a_known_secret_is_found_however_it_is_escaped(learnt, printed):
    known = Known()
    known.add([learnt])
    assert set(known.spans(f"app%3A{printed}%40h")) == {(6, 6 + len(printed))}


ORDINARY = [
    *("GOOGLE_APPLICATION_CREDENTIALS=config/service-account.json", "TOKEN_URL=http://127.0.0.1:18765/oauth/token"),
    *("SECRET_MANAGER_REGION=us-east-1", "JWT_SECRET_ALGORITHM=HS256", "JWT_TOKEN_ALGORITHM=RS256"),
    *("SONAR_PROJECT_KEY=myproject", "REDIS_KEY=orders", "KAFKA_KEY=user_id", "S3_KEY=exports/daily.csv"),
]
SECRET = [
    *("OPENAI_API_KEY=made-up-dotenv", "STRIPE_KEY=made-up-value", "MY_KEY=hunter22", "OTHER_KEY=swordfish"),
    *("REDIS_KEY=hunter23", "S3_KEY=made-up-s", "S3_SECRET_KEY=made/up", "DB_PASSWORD=made.key"),
    *("ALERT_SECRET=https://h/made/up", "SECRET_URL=https://made.up", "WEBHOOK_TOKEN_URL=https://h/made/token"),
    *("TOKEN_URL=https://h/token?code=made", "TOKEN_URL=https://h/a1b2c3d4e5/token", "TOKEN_URL=https://h/in/madeup"),
    f"API_KEY_REGION={RANDOM}",
]


@pytest.mark.parametrize("line", ORDINARY + SECRET)
def test_a_setting_is_ordinary_only_if_name_and_value_say_so(line):
    assert is_ordinary(*line.split("=", 1)) == (line in ORDINARY)


def test_ordinary_settings_of_a_file_or_a_command_stay_readable(box):
    ordinary, secret = ([line.partition("=")[2] for line in lines] for lines in (ORDINARY, SECRET))
    box.put(".env", "\n".join(ORDINARY + SECRET))
    box.put("all.txt", " ".join([*ordinary, "invoices", *secret, "parcels", "letters"]))
    box.card(criterion("A", "ETCD_KEY=invoices cat all.txt; exit 1", env={"GCS_KEY": "parcels"}))
    text = shown(box, "verify", "explain a/A", env={"CONSUL_KEY": "letters"})
    assert " ".join([*ordinary, "invoices", *("***" for _ in range(len(secret) + 2))]) in text


def test_a_shell_word_is_learnt_as_the_shell_reads_it(box):
    words = ("'$Zq7abcdef'", "$'Zq8abcdef'", r"'Zq9 ab'\''cdZq10'", r"Zq11a\ Zq12bcd", '"{Zq12345x"', "'$uperZq'")
    box.card(*(criterion(f"A{n}", f"DB_PASS={word} printenv DB_PASS; exit 1") for n, word in enumerate(words)))
    assert "Zq" not in shown(box, "verify", *(f"explain a/A{n}" for n in range(len(words)))) + stored(box)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            f"{BEGIN}\n{KEY_LINES}\n{END}\n",
            f"{BEGIN}\n{KEY_LINES.replace('MII015', 'MIIxyz')}\n{END}\n",
            ["@@ -14,7 +14,7 @@", " ***", " ***", " ***", "-***", "+***", " ***", " ***", " ***"],
        ),
        (
            "password: |\r\n  one\r\n\r\n  two\r\nn: 1\r\n",
            "password: |\r\n  one\r\n\r\n  three\r\nn: 2\r\n",
            ["@@ -1,5 +1,5 @@", " password: |", "   ***", " ", "-  ***", "-n: 1", "+  ***", "+n: 2"],
        ),
        ("note: |\n  one", "token: |\n  one", ["@@ -1,2 +1,2 @@", "-note: |", "+token: |", " ***"]),
        ("", "DB_PASS=made-up\n", ["@@ -0,0 +1 @@", "+DB_PASS=***"]),
        ("same\n", "same\n", []),
    ],
    ids=["key", "block", "renamed", "new", "same"],
)
def test_a_diff_shows_that_a_secret_changed_and_not_how(old, new, expected):
    assert list(masked_diff(old, new)) == expected


def test_secrets_are_learnt_wherever_a_workspace_keeps_them(box, tmp_path):
    box.put(".env", 'NODE_ENV=production\nexport A_KEY="made-up 1"\nnonsense here\nPOSTGRES_PASSWORD=postgres\n')
    box.put(".env.local", "BASE=made-up-2\nB_TOKEN=${BASE}\n".encode("utf-16"))
    box.put(".env.example", "API_KEY=invoices\n")
    box.put("sub/.env", b"\xff\xfe\xfd\nDB_PASS=made-up-3\n"[2:])
    box.put("conf/prod", "C_SECRET='made-up'\\''s-4'\n")
    box.put("checks/run.sh", '. conf/prod\nD_TOKEN=made-up-5\necho "$C_SECRET $D_TOKEN" >&2; exit 1\n')
    box.put("checks/run.py", 'import sys\nwords = "words"\ntoken = words\nAPI_KEY = "made-up-6"\nsys.exit(API_KEY)\n')
    (tmp_path / "keys").write_text("E_TOKEN=made-up-7\n")
    box.put("all.txt", "production postgres invoices words made-up 1 made-up-2 made-up-3")
    box.card(
        criterion("A", "cat ../all.txt; exit 1", workdir="sub"),
        criterion("B", "sh checks/run.sh"),
        criterion("C", "python3 checks/run.py"),
        criterion("D", '. "$HOME/keys"; F_PWD=made-up-8; echo $E_TOKEN $F_PWD; exit 1'),
    )
    text = shown(box, "verify", "explain a/D", "dashboard", env={"HOME": str(tmp_path)})
    assert "production postgres invoices words *** *** ***" in text
    assert "made-up" not in text + stored(box) and "s-4" not in text


def test_an_odd_env_file_stops_nothing(box):
    os.mkfifo(box / ".env")
    (box / ".env.d").mkdir()
    (box / ".env.gone").symlink_to("nowhere")
    box.put(".env.binary", bytes(range(256)) * 100)
    with open(box / ".env.huge", "wb") as file:
        file.truncate(1 << 32)
    box.card(fixed("A", 1))
    assert box.succeed("verify").err == ""


@pytest.mark.parametrize(
    "card",
    [
        "env: {A_KEY: made-up-card}\ncriteria: [{id: A, criterion: A, command: manual, target: 1, current: , met: }]",
        "x-shared: &shared made-up-card\nenv: {MY_TOKEN: *shared}\ncriteria: []",
        "env:\n  MY_TOKEN: made-up-card\ncriteria: [",
    ],
    ids=["valid", "invalid", "no YAML"],
)
def test_commands_that_need_no_card_know_its_secrets(box, card):
    box.put("cards/a.yaml", card)
    box.succeed("improve", "events", "add", "-", stdin=events("bad header made-up-card", id="made-up-card", count=1))
    box.succeed("improve", "events", "add", "-", stdin=events("bad header made-up-card"))
    again = box.succeed("improve", "events", "add", "-", stdin=events("x", id="made-up-card", count=1))
    box.succeed("improve", "lessons", "add", "Send made-up-card in the header", "--agent", "a")
    stop = json.dumps({"cwd": str(box.root), "last_assistant_message": "I wrote `out/made-up-card.md`."})
    text = shown(box, "improve lessons export", "dashboard") + shown(box, "hook", stdin=stop)
    assert "Added 0" in again.out and "Send *** in" in text and "out/***.md" in text
    assert "made-up" not in text + stored(box)


@pytest.mark.parametrize(
    "line",
    [
        "API_TOKEN: made-up: made-up",
        "API_TOKEN: *made-up",
        "API_TOKEN: @made-up\"it's made-up",
        "API_TOKEN:made-up",
        "API_TOKEN=made-up",
        "A: {API_TOKEN: *made-up}",
        "A: DB_PASS='made-up it' echo \"a: b\"",
        f"A: {'x' * 375}: ghp_{'madeup' * 6}",
    ],
)
@pytest.mark.parametrize("file", ["cards/a.yaml", "scorecard.yaml"])
def test_a_yaml_error_quotes_no_secret(box, file, line):
    box.card(fixed("A", 1))
    box.put(file, f"{line}\n" if file == "scorecard.yaml" else f"env:\n  {line}\ncriteria: []\n")
    text = shown(box, "lint", "audit")
    assert file in text and "made" not in text + stored(box)


def test_a_key_longer_than_the_kept_output_is_masked(box):
    box.put("id", f"{BEGIN}\n{KEY_LINES}\n{END}\n")
    box.card(criterion("A", "cat id; exit 1"), criterion("B", "head -20 id; exit 1"))
    assert "Ab0+/" not in shown(box, "verify", "explain a/A", "explain a/B") + stored(box)


def test_a_result_is_never_masked(box):
    box.put(".env", "DB_PASS=12345678\nOTHER_PASS=users\n")
    box.card(
        fixed("API_TOKEN", 12345678, ">= 1"),
        fixed("DB_PASS", 3),
        fixed("C", "9123456789.5", ">= 12345678"),
        fixed("D", "12000 users", ">= 1 users"),
        criterion("E", ". ./.env; echo denied $DB_PASS; exit 1"),
    )
    answer = box.ask("verify")
    assert list(answer.verdicts.values()) == ["PASS"] * 4 + ["BROKEN"]
    reasons = answer.column("results", "id", "reason")
    assert reasons["API_TOKEN"].startswith("12345678 meets") and reasons["C"].startswith("9123456789.5 meets")
    assert reasons["E"].endswith("denied ***")
    explained = box.succeed("explain", "a/API_TOKEN").out
    assert "RESULT: API_TOKEN = 12345678" in explained and "***" not in explained
    assert "12345678" in box.succeed("history", "a/API_TOKEN").out and "***" not in shown(box, "explain a/DB_PASS")
    assert box.succeed("explain", "a/C") and box.succeed("dashboard")


def test_what_was_stored_before_a_secret_was_known_is_masked_when_shown(box):
    box.settings(agents={"a": {"reports": ["log.md"]}})
    box.card(criterion("A", f"echo {'x' * 285} made-up-and-long-secret >&2; exit 1"))
    box.put("log.md", "Wrote `out/made-up-and-long-secret.md`.")
    box.run("audit")
    box.succeed("improve", "events", "add", "-", stdin=events("refused made-up-and-long-secret"))
    assert "made-up" in stored(box)
    box.put(".env", "DB_PASS=made-up-and-long-secret\n")
    every_way = [f"findings --format {name}" for name in FORMATS]
    every_way += ["explain a/A", "explain a/A --format json", "improve lessons list --format json"]
    assert "made-up" not in shown(box, *every_way, "dashboard", "improve lessons export")


def test_a_newly_known_secret_accuses_nobody(box):
    box.card(fixed("A", 1, "<= 4821", skip_when="no swordfish today", tolerance="4821"), measured_at=hours_ago(1))
    box.succeed("audit")
    box.put(".env", "DB_PASS=swordfish\nPIN_PASS=4821\n")
    box.succeed("audit")
    (box / ".env").unlink()
    box.succeed("audit")
    box.put(".env", "DB_PASS=swordfish\nOTHER_PASS=mackerel\n")
    box.succeed("audit")
    box.edit("cards/a.yaml", "swordfish", "mackerel")
    assert box.ask("audit").kinds() == ["loosened"]


@pytest.mark.parametrize("known_first", [True, False])
def test_a_finding_closes_however_its_subject_was_masked(box, known_first):
    box.put("log.md", "Wrote `out/swordfish.md`.")
    known = {"DB_PASS": "swordfish"}
    assert box.ask("claims", "log.md", env=known if known_first else {}).kinds() == ["phantom"]
    box.put("out/swordfish.md")
    box.succeed("claims", "log.md", env={} if known_first else known)
    assert box.ask("findings")["findings"] == []


def test_a_lesson_stays_one_lesson_once_its_secret_is_known(box):
    box.succeed("improve", "events", "add", "-", stdin=events("refused swordfish"))
    [lesson] = box.ask("improve", "lessons", "list")["lessons"]
    box.succeed("improve", "lessons", "retire", lesson["id"])
    box.put(".env", "DB_PASS=swordfish\n")
    box.succeed("improve", "events", "add", "-", stdin=events("refused swordfish"))
    [same] = box.ask("improve", "lessons", "list", "--all")["lessons"]
    assert same["id"] == lesson["id"] and "retired" in same["reason"]


def test_the_ring_lends_a_pass_rate_and_no_password(box):
    box.settings(agents={"a": {}, "b": {"env": {"DB_PASS": "made-up", "PASS_RATE": "0.93"}}})
    box.card(criterion("A", f"env >> seen; {prints('A', 1)}", current="1"))
    box.card(fixed("B", 1, current="1"), agent="b")
    box.succeed("ring")
    assert "PASS_RATE=0.93" in box.text("seen") and "made-up" not in box.text("seen")


@pytest.mark.parametrize(
    ("root", "state", "expected"),
    [
        (0o775, None, (0o700, 0o600)),
        (0o2775, None, (0o770, 0o660)),
        (0o755, 0o775, (0o775, 0o660)),
        (0o755, 0o755, (0o755, 0o600)),
    ],
)
def test_a_new_ledger_is_closed_unless_its_group_is_shared(box, root, state, expected):
    box.root.chmod(root)
    if state:
        (box / ".scorecard").mkdir()
        (box / ".scorecard").chmod(state)
    box.card(fixed("A", 1))
    box.succeed("verify", before=("sh", "-c", 'umask 002; exec "$@"', "sh"))
    assert (mode(box / ".scorecard"), mode(box / ".scorecard/ledger.db")) == expected
    with closing(sqlite3.connect(box / ".scorecard/ledger.db")) as connection:
        connection.execute("SELECT * FROM runs")
        assert {mode(box / f".scorecard/ledger.db-{part}") for part in ("wal", "shm")} == {expected[1]}


def test_an_existing_ledger_keeps_its_rights(box):
    box.card(fixed("A", 1))
    box.succeed("verify")
    (box / ".scorecard").chmod(0o755)
    (box / ".scorecard/ledger.db").chmod(0o644)
    box.succeed("verify")
    assert (mode(box / ".scorecard"), mode(box / ".scorecard/ledger.db")) == (0o755, 0o644)


@pytest.fixture
def open_box():
    """A workspace that another account can enter."""
    if subprocess.run([*AS_NOBODY, SCORECARD, "--help"], capture_output=True).returncode:
        pytest.skip("another account cannot run this installation")
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o755)
    yield Box(folder / "workspace")
    shutil.rmtree(folder)


@as_root
@needs("setpriv")
def test_a_closed_ledger_is_not_taken_for_none(open_box):
    box = open_box
    box.put("A.txt", 1)
    box.card(criterion("A"))
    box.succeed("verify", "--write")
    box.put("A.txt", 2)
    for command in ("verify", "findings", "history", "prune", "improve handoff check a"):
        answer = box.run(*command.split(), before=AS_NOBODY)
        assert answer.code == 4 and "may not read the ledger" in answer.err and "fabricated" not in answer.out, command
    stop = json.dumps({"cwd": str(box.root), "last_assistant_message": "I wrote `out/ghost.md`."})
    reply = box.succeed("hook", "--agent", "a", stdin=stop, before=AS_NOBODY)
    assert (
        "ghost.md" in reply["reason"] and "verify --write" not in reply["reason"] and "ledger" in reply["systemMessage"]
    )


@as_root
@needs("setpriv")
def test_claims_as_a_criterion_needs_no_right_to_the_ledger(open_box):
    box = open_box
    box.put("log.md", "Wrote `out/ghost.md`. PASS=1 FAIL=0")
    box.run("claims", "log.md")
    assert box.succeed("claims", "log.md", "--result", "A", before=AS_NOBODY).out.endswith("RESULT: A = 1\n")


def test_a_secret_in_the_name_of_a_claim_or_a_report_accuses_nobody(box):
    box.settings(agents={"a": {"reports": ["*.md"]}})
    box.card(fixed("A", 1), measured_at=hours_ago(1))
    box.put("out/done.txt")
    box.put("swordfish-1.md", "Wrote `out/done.txt`.\n")
    box.put("swordfish-2.md", "Wrote `out/swordfish.txt`.\n")
    keys = box.ask("audit").column("findings", "key", "kind")
    box.put(".env", "DB_PASS=swordfish\n")
    (box / "out/done.txt").unlink()
    box.put("swordfish-1.md", "Wrote `out/done.txt`.\nNothing more.\n")
    for _ in range(2):
        assert box.ask("audit").column("findings", "key", "kind") == keys
    box.put("out/swordfish.txt")
    box.succeed("audit")
