"""C1: the Chinese characters in the shortest chapter, headings and punctuation aside."""

import re
from pathlib import Path


def length(chapter: Path) -> int:
    body = re.sub(r"(?m)^#.*", "", chapter.read_text(encoding="utf-8"))
    return len(re.findall(r"[\u4e00-\u9fff]", body))


shortest = min(length(chapter) for chapter in Path("fixtures/content/drafts").glob("*.md"))
print(f"RESULT: C1 = {shortest}字")
