import os
import re
from urllib.parse import unquote, urlsplit

import pytest
from harness import ROOT
from pages import PAGES, anchors_of, code_spans_of, links_of


def target_of(page, link):
    path = unquote(urlsplit(link).path)
    return os.path.normpath(os.path.join(os.path.dirname(page), path)) if path else page


def relative_links_of(page):
    return [link for link in links_of(page) if not urlsplit(link).scheme]


def resolves(page, link):
    target, anchor = target_of(page, link), urlsplit(link).fragment
    if anchor:
        return target in PAGES and anchor in anchors_of(target)
    return not target.startswith(("..", "/")) and (ROOT / target).exists()


@pytest.mark.parametrize("page", PAGES)
def test_links_and_their_anchors_resolve(page):
    assert [link for link in relative_links_of(page) if not resolves(page, link)] == []


# The changelog also speaks of files that later releases remove.
@pytest.mark.parametrize("page", [page for page in PAGES if page != "CHANGELOG.md"])
def test_the_source_files_that_are_named_exist(page):
    named = re.compile(r"(clients|cmake|docker|kernels|packaging|render|scripts|server|tests|web)/[\w./-]*")
    paths = [found[0] for span in code_spans_of(page) if (found := named.match(span))]
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_readme_links_every_page():
    linked = {target_of("README.md", link) for link in relative_links_of("README.md")}
    assert set(PAGES) - linked - {"README.md"} == set()


def test_every_picture_is_shown():
    linked = {ROOT / target_of(page, link) for page in PAGES for link in relative_links_of(page)}
    assert set((ROOT / "docs/images").iterdir()) - linked == set()
