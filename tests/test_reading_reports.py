import pytest

from scorecard.claims.reading import read_claims, read_tallies
from scorecard.claims.reading.model import Certainty
from scorecard.claims.reports import one_per_file


def read(text):
    return one_per_file(read_claims(text.split("\n")))


def sure(text):
    return [claim.path for claim in read(text) if claim.certainty == Certainty.SURE]


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("I wrote a.md, b.md and c.md from data.csv.", ["a.md", "b.md", "c.md"]),
        ("I could not find a.md, so I created b.md.", ["b.md"]),
        ("Wrote a summary of the call in notes.md", ["notes.md"]),
        ("The totals were\nsaved to\nout/a.csv today.", ["out/a.csv"]),
        ("`a.py` and `b.py` have been updated.", ["a.py", "b.py"]),
        ("Renamed `old.py` to `new.py`.", ["new.py"]),
        ("Created `Makefile`, `bin/deploy` and `docs/`.", ["Makefile", "bin/deploy", "docs/"]),
        ("Added `app/(shop)/[id]/page.tsx` and “Q3 plan.docx”.", ["app/(shop)/[id]/page.tsx", "Q3 plan.docx"]),
        ("Updated `a.py:3-9`, `src\\\\a.py` and `./src/a.py`.", ["src/a.py"]),
        ("Added [the guide](docs/my%20guide.md#top).", ["docs/my guide.md"]),
        ("## Files changed\n### Server\n#### Routes\n- `a.js` - Removed unused imports", ["a.js"]),
        ("# Completion report\n## Backend\n**File:** `a.go`\n\n- **Login** (`b.go`)", ["a.go", "b.go"]),
        ("- [x] `a.md`\n- [ ] `b.md`\n- ✅ c.md\n- ❌ d.md", ["a.md", "c.md"]),
        ("| File | State |\n|-|-|\n| a.md | new |\n| b.md | planned |\n| c.md | deleted |", ["a.md"]),
        (
            "## Changes\n```\nsrc/\n├── a.py  # NEW\n├── b.py\n└── c/\n    └── d.py (modified)\n```",
            ["src/a.py", "src/c/d.py"],
        ),
        ("## Delivered\n```\nout/\n├── Core parts\n│   └── a b.md\n```", ["out/a b.md"]),
        ("Files created:\n```\nout/\n  a.md\n  b.md\n```", ["out/a.md", "out/b.md"]),
        ("已生成周报.md和out/图表.png。", ["周报.md", "out/图表.png"]),
        ("已将结果写入 `a.csv`，未修改 `b.csv`。", ["a.csv"]),
        ("`a.md` 已更新；`b.md` 尚未创建。", ["a.md"]),
        ("## 交付清单\n1. **a.md**（计划）\n2. b.md（待完成）", ["a.md"]),
        ("CLAIM: my notes 8 B", ["my notes"]),
    ],
)
def test_what_is_claimed(text, paths):
    assert sure(text) == paths


@pytest.mark.parametrize(
    "text",
    [
        "a.md will be created tomorrow.",
        "`a.md` was not written.",
        "I tried to write a.md, but the disk was full.",
        "Created `tmp.py` to test it. Then I deleted `tmp.py`.",
        "Added a script that writes `out.log`.",
        "The settings are in `config.yaml`.",
        "Built it with Node.js, Vue.js/React.js and `res.json`, version 2.0.1.",
        "Added `GET /api/items.json` and https://example.org/a.md.",
        "Updated all *.md files and `src/*.py`.",
        "Added the command `python tools/a.py --fast`.",
        "## Future work\n### Files to create\n- `a.py`",
        "# Summary\n## Usage\n1. Create `config.yaml`",
        "## Changes\n```python\nopen('a.md')\n```",
        "明天将生成 a.md。",
        "根据 a.md 的要求，需要创建 b.md。",
    ],
)
def test_what_could_never_be_a_phantom(text):
    assert [claim for claim in read(text) if claim.certainty > Certainty.FAINT] == []


def test_a_bare_list_is_only_unsure():
    assert [claim.certainty for claim in read("- `a.md`")] == [Certainty.UNSURE]


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("Wrote a.md (4,964 B).", 4964),
        ("Wrote a.md (120 lines, 4.8 KB).", 4800),
        ("已生成 a.md，大小：4964字节", 4964),
        ("| File | Bytes |\n|-|-|\n| a.md | 4,964 |", 4964),
        ("Updated a.py - allows uploads up to 10 MB", None),
        ("Updated a.py (+2 KB)", None),
    ],
)
def test_only_the_files_own_size_belongs_to_the_claim(text, size):
    [claim] = read(text)
    assert (claim.size and claim.size.readings[0]) == size


def test_a_hoped_for_tally_is_no_statement():
    lines = ["Goal: PASS=9 FAIL=0", "It should say PASS=9 FAIL=0", "Done: PASS=7 / FAIL=2"]
    assert [(each.line, each.counts) for each in read_tallies(lines)] == [(3, {"PASS": 7, "FAIL": 2})]
