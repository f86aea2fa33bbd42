"""The manual's sh and python blocks run, in order, as a new user would run them.

A text block shows the output of the block before it, and "..." stands for what is left out.
Slow commands stand in console blocks; the Makefile's among them are what CI runs.
"""

import doctest
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import greedybounds

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r"^```(sh|python)\n(.*?)^```(?:\n\n```text\n(.*?)^```)?", re.DOTALL | re.MULTILINE
)


def text(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(text(p))], ids=lambda p: p.name)
def test_the_examples_run(page, installed, tmp_path, monkeypatch):
    if page.name not in ("README.md", "tutorial.md"):  # these show that several workers start
        monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "core").mkdir()
    (tmp_path / "core/__init__.py").write_text("raise ImportError('a package of the user')")
    for language, code, shown in BLOCK.findall(text(page)):
        command = ["bash", "-euo", "pipefail"] if language == "sh" else [sys.executable]
        done = subprocess.run([*command, "-c", code], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"
        loosely = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        is_shown = doctest.OutputChecker().check_output(shown or "...", done.stdout, loosely)
        assert is_shown, f"{code}\nprints\n{done.stdout}\nbut the manual shows\n{shown}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_all_output_that_is_shown_is_checked(page):
    assert text(page).count("```text") == sum(bool(b[2]) for b in BLOCK.findall(text(page)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(page)):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", text(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_the_public_names_are_those_that_the_manual_documents():
    names, _, _ = text(ROOT / "docs/python.md").partition("## Commands")
    listed = re.findall(r"^\| `(\w+)", names, re.MULTILINE)
    assert sorted(listed) == sorted(greedybounds.__all__)
    assert all(getattr(greedybounds, name).__doc__ for name in listed)


def test_the_manual_places_every_claim():
    page = text(ROOT / "docs/claims.md")
    assert [
        c.id
        for c in greedybounds.paper_claims("*", "paper/*", profile="full")
        if f"`{c.id}`" not in page
    ] == []


def test_the_wheel_holds_every_source_file(site):
    def files(folder):
        found = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
        return {path.relative_to(folder) for path in found if path.is_file()}

    assert files(ROOT / "greedybounds") <= files(site / "greedybounds")
    for name in ("core", "bounds"):
        assert files(ROOT / name) == files(site / "greedybounds" / name)
