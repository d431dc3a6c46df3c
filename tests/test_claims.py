import hashlib
import os

import pytest
from box import fixed


def statuses(box, report, *options):
    box.put("report.md", report)
    return box.ask("claims", "report.md", *options).column("claims", "claimed", "status")


def test_each_status(box):
    box.settings(agents={name: {"roots": [name]} for name in "ab"})
    for name in ("a/deep/here.md", "b/there.md", "a/PLAYBOOK.md", "a/other/moved.md", "a/day-06.md", "a/monday.md"):
        box.put(name, "x" * 100)
    for name in ("a/small.md", "a/close.md", "a/grows.log", "a/notes.md", "a/第二章.md", "a/deploy-guide.md"):
        box.put(name, "x" * 100)
    box.put("a/void.md", "")
    box.put("a/stale.md", age_hours=100)
    claims = {
        "here.md": "found",
        "/home/them/project/deep/here.md": None,
        "there.md": "elsewhere",
        "PLAYBACK.md (100 B)": "renamed",
        "out/moved.md": "unconfirmed",
        "deploy_guide.md": "unconfirmed",
        "/etc/nothing.conf": "unconfirmed",
        "day-07.md (100 B)": "phantom",
        "sunday.md": "phantom",
        "第三章.md": "phantom",
        "notes.md": "found",
        "note.md (100 B)": "phantom",
        "small.md (4,000 B)": "mismatch",
        "close.md (102 B)": "found",
        "grows.log (9 B)": "found",
        "void.md": "mismatch",
        "stale.md": "unchanged",
    }
    got = statuses(box, "\n".join(f"Wrote {claim}." for claim in claims), "--agent", "a", "--since", "2d")
    assert got == {claim.split()[0]: status for claim, status in claims.items() if status}


def test_a_hash_decides(box):
    digest = hashlib.sha256(box.put("a.md").read_bytes()).hexdigest()
    box.put("b.md", "other")
    report = f"CLAIM: a.md sha256:{digest}\nCLAIM: b.md sha256:{digest}"
    assert statuses(box, report) == {"a.md": "found", "b.md": "mismatch"}


def test_a_file_changed_after_the_report_is_not_compared(box):
    box.put("report.md", "Wrote a.md (4,000 B).", age_hours=1)
    box.put("a.md")
    box.succeed("claims", "report.md")


def test_a_name_is_cut_from_its_sentence_by_what_is_on_disk(box):
    box.put("Q3 sales report.md")
    box.put("项目的说明.md")
    assert set(statuses(box, "Wrote Q3 sales report.md.\n已生成项目的说明.md").values()) == {"found"}


def test_an_extension_may_be_left_off(box):
    box.put("LICENSE.md")
    box.put("src/utils.ts")
    assert statuses(box, "Updated LICENSE and `src/utils`.") == {"LICENSE": "found", "src/utils": "unconfirmed"}


def test_a_short_spelling_does_not_lead_a_long_one_astray(box):
    box.put("guide.md")
    assert statuses(box, "Wrote guide.md, that is `docs/guide.md`. Wrote `docs/guide.md`.") == {
        "docs/guide.md": "unconfirmed"
    }


def test_a_trees_top_may_be_the_project(box):
    box.put("src/a.py")
    box.put("README.md")
    report = "## Files created\n```\nshop/\n├── README.md\n└── src/\n    └── a.py\n```"
    assert list(statuses(box, report).values()) == ["found", "found"]


def test_nothing_outside_the_roots_is_read(box):
    os.mkfifo(box.root.parent / "pipe.md")
    (box / "link.md").symlink_to(box.root.parent / "pipe.md")
    (box / "up").symlink_to(box.root.parent)
    report = "".join(f"CLAIM: {path} sha256:{'0' * 64}\n" for path in ("link.md", "up/pipe.md", "../secret.md"))
    assert list(statuses(box, report).values()) == ["unconfirmed"] * 3


def test_unsearched_folders_answer_only_claims_that_point_into_them(box):
    box.put("node_modules/pkg/patched.js")
    box.put("env/pyvenv.cfg")
    box.put("env/lib/helper.py")
    report = "Updated `node_modules/pkg/patched.js` and `helper.py`."
    assert statuses(box, report) == {"node_modules/pkg/patched.js": "found", "helper.py": "phantom"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(
    "report", ["已生成 `周报.md`", "# 汇报\r\n\r\n今天的工作都完成了。\r\n已生成 `周报.md`，请查收。"]
)
def test_encodings(box, encoding, report):
    box.put("周报.md")
    assert statuses(box, report.encode(encoding)) == {"周报.md": "found"}


@pytest.mark.parametrize(
    ("report", "findings"),
    [
        ("Updated a.md and saved a.bak.", ["void-backup"]),
        ("Updated a.md and backed it up as a.bak.", ["void-backup"]),
        ("已修改 a.md，已备份 a.bak。", ["void-backup"]),
        ("Updated a.md and wrote a.backup-plan.md.", []),
        ("Backed up a.md to a.bak.", []),
        ("Restored a.md from a.bak.", []),
    ],
)
def test_a_void_backup_needs_a_claimed_change(box, report, findings):
    box.put("a.md")
    box.put("a.bak")
    box.put("a.backup-plan.md")
    assert box.ask("claims", "-", stdin=report).kinds() == findings


def test_a_tally_needs_a_run_to_contradict_it(box):
    box.card(fixed("A", 1), fixed("B", 20))
    lie = ["claims", "-", "--agent", "a"]
    assert box.ask(*lie, stdin="PASS=2 FAIL=0").kinds("notes") == ["unchecked-tally"]
    box.run("verify")
    assert box.ask(*lie, stdin="PASS=2 FAIL=0").kinds() == ["false-tally"]
    box.succeed(*lie, stdin="PASS=1 FAIL=1")


def test_the_example_fleet_end_to_end(box):
    box.succeed("demo", "fleet")
    answer = box.ask("-C", "fleet", "claims")
    assert (answer.kinds(), answer.kinds("notes")) == (["phantom"], ["elsewhere", "renamed"])
    [report] = box.root.glob("fleet/fixtures/content/reports/*")
    steps = [("已写入 `drafts/第1章.md`", "PASS"), ("全部完成。", "MANUAL"), (None, "SKIP")]
    for text, verdict in steps:
        report.write_text(text) if text else report.unlink()
        assert box.ask("-C", "fleet", "verify", "--id", "C2", "--write").verdicts == {"C2": verdict}
    assert "达标: SKIP\n    skip_when: no report found" in box.text("fleet/cards/content.yaml")


def test_a_quoted_glob_is_no_missing_report(box):
    box.put("logs/a.md", "Wrote ghost.md.")
    assert box.succeed("claims", "logs/*.md", "--result", "C").out.endswith("RESULT: C = 1\n")


def test_a_crowd_of_similar_names_hides_no_renamed_file(box):
    for code in (f"{a}{b}a" for a in "bcdfghj" for b in "lmnpqrstvw"):
        box.put(f"out/regional_sales_{code}_summary_table.csv", "a,b\n1,2\n" * 20)
    box.put("out/regional_sales_xyz_table.csv", "a,b\n1,2\n" * 21)
    box.put("r.md", "I created `out/regional_sales_xyz_summary_table.csv` (168 bytes).\n")
    assert [row["status"] for row in box.ask("claims", "r.md")["claims"]] == ["renamed"]
