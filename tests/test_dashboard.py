import html
import json
import os
import re
import subprocess

from box import fixed, hours_ago, needs

# The page forbids scripts, so a frame around it does the looking.
INSPECTOR = """<iframe src="page.html" style="width: 360px; border: 0" onload="
  const page = this.contentDocument;
  page.querySelectorAll('details').forEach(each => each.open = true);
  const labels = [...page.querySelectorAll('.ring text')], ring = page.querySelector('.ring').getBoundingClientRect();
  document.body.textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    background: this.contentWindow.getComputedStyle(page.body).backgroundColor,
    labels: labels.filter(each => { const box = each.getBoundingClientRect();
      return box.left >= ring.left && box.right <= ring.right && box.top >= ring.top; }).length,
    charts: page.querySelectorAll('.charts svg line').length,
    injected: page.querySelectorAll('img, script').length,
    loaded: this.contentWindow.performance.getEntriesByType('resource').length});
"></iframe>"""


def in_chromium(box, *flags):
    quiet = [
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    argv = [
        "chromium",
        "--headless",
        *quiet,
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *flags,
        "--allow-file-access-from-files",
    ]
    argv += [f"--user-data-dir={box / 'profile'}", "--dump-dom", box.put("frame.html", INSPECTOR).as_uri()]
    dom = subprocess.run(argv, capture_output=True, text=True, timeout=90).stdout
    return json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))


@needs("chromium")
def test_fifty_agents_fit_a_phone_in_light_and_dark(box):
    for number in range(50):
        words = "<img src=x><script>alert(1)</script>" + "x" * 200
        box.card(
            fixed("A", number, current=str(number), criterion=words), agent=f"agent-{number}", measured_at=hours_ago(0)
        )
    box.run("audit")
    box.succeed("dashboard", "--output", "page.html")
    light, dark = in_chromium(box), in_chromium(box, "--blink-settings=preferredColorScheme=0")
    assert light.pop("background") != dark.pop("background")
    assert light == dark == {"overflow": 0, "labels": 50, "charts": 50, "injected": 0, "loaded": 0}


def test_what_the_owner_is_told(box):
    box.succeed("demo", "fleet")
    text = " ".join(
        re.sub(r"<style.*?</style>|<[^>]*>", " ", box.succeed("-C", "fleet", "dashboard").out, flags=re.DOTALL).split()
    )
    needs_me = text[text.index("What needs you") : text.index("Agents")]
    assert all(words in needs_me for words in ("fabricated finance/F2", "red line finance/F1", "BROKEN content/C3"))
    assert "finance 3/5 3 0 85% of 7" in text and "Only claimed: drafts/第3章.md" in text
