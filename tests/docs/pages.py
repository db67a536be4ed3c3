"""Reads the manual's Markdown: its examples, links and headings."""

import re
from collections import namedtuple

from harness import ROOT

PATHS = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
PAGES = {path.relative_to(ROOT).as_posix(): path.read_text() for path in PATHS}
GUIDES = [page for page in PAGES if page.startswith("docs/guides/")]
FENCED = re.compile(r"^ *(```+|~~~+) *(\w*).*\n((?s:.*?))^ *\1 *$", re.M)

Example = namedtuple("Example", "page language text")


def commands_in(script):
    lines = (re.sub(r"(^|\s+)#\s.*", "", line).strip() for line in script.replace("\\\n", " ").splitlines())
    return [line for line in lines if line]


def examples_of(page):
    """Each shell command is one, since a block may mix those that can run with those that cannot."""
    for _, language, text in FENCED.findall(PAGES[page]):
        for part in commands_in(text) if language == "sh" else [text]:
            yield Example(page, language, part)


EXAMPLES = [example for page in PAGES for example in examples_of(page)]


def prose_of(page):
    return FENCED.sub("", PAGES[page])


def code_spans_of(page):
    return re.findall(r"`([^`]+)`", prose_of(page))


def links_of(page):
    return re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`]+`", "", prose_of(page)))


def anchors_of(page):
    """As GitHub makes them."""
    anchors = []
    for heading in re.findall(r"^#+ +(.*)", prose_of(page), re.M):
        anchors.append(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-"))
    return {f"{name}-{n}" if n else name for name in anchors for n in range(anchors.count(name))}
