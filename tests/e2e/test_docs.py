"""Every block marked `warp` in the README and the docs runs, each in a shell of its own.

A block marked `cuda` or `text` whose first line is a comment that names a file ("// mine.cu",
"# scores.csv") is saved under that name for the blocks after it.
"""

import re

from harness import ROOT, ShellTest

PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if page.exists()]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r" *(?://|#) ([\w./-]+\.\w+)(?::.*)?\n")
LINK = re.compile(r"\]\((?!\w+:)([^)#]+)")


class Docs(ShellTest):
    def check_page(self, page):
        text = page.read_text()
        for link in LINK.findall(BLOCK.sub("", text)):
            self.assertTrue((page.parent / link).exists(), f"{page.name} links to {link}")
        for block in BLOCK.finditer(text):
            _, language, body = block.groups()
            if named := FILE_NAME.match(body):
                self.write(named[1], body)
            if language == "warp":
                with self.subTest(line=text.count("\n", 0, block.start()) + 1):
                    result = self.warpsh("--backend", "sim", self.write("example.warp", body))
                    self.assertEqual(result.status, 0, f"\n{body}\n{result.text}")


for each in PAGES:
    setattr(Docs, f"test_{each.stem.lower()}", lambda self, page=each: self.check_page(page))
