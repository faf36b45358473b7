"""Holds every rule to the same laws."""

import re
import subprocess

import pytest
from cases import CASES, FIXTURES, ids, report, snapshot, stage, unchanged
from machine import GPUMAKE, ROOT, output_of

# These fire only when the build ran here; test_fix*.py and test_safe_sources.py have them.
ONLY_IN_FIX = {
    "host/cxx-standard-too-high",
    "link/common-symbols",
    "link/renamed-library",
    "link/unused-library",
    "project/authors-path",
    "project/failing-chore",
    "project/installed-package",
    "project/shipped-objects",
    "source/missing-standard-include",
    "source/name-clash-with-std",
    "source/old-opencv",
    "source/stricter-compiler",
}


def words_of(finding):
    return finding["message"] + " " + finding.get("advice", "")


@pytest.mark.parametrize("case", FIXTURES, ids=lambda case: f"{case['id']}-{'fires' if case['fires'] else 'near-miss'}")
def test_fixture(project, case):
    for name, text in case.get("files", {}).items():
        project.write({name: text.encode()})
    log = project.scratch / "build.log"
    log.write_text(case.get("log", ""))
    found = report(project, *(["explain", log] if "log" in case else ["check"]), *case.get("args", []))
    # `says` picks one of the things that a rule can find.
    says = case.get("says", "")
    fitting = [each for each in found["findings"] if each["id"] == case["id"] and says in words_of(each)]
    if not case["fires"]:
        assert fitting == []
        return
    assert fitting
    assert case["id"] in (ids(found)[:1] if "log" in case else ids(found))
    if "advice" in case:
        assert case["advice"] in found["findings"][0]["advice"]
    for name, expected in case.get("repaired", {}).items():
        text, end = (project.root / name).read_bytes(), None
        edits = [edit for edit in found["findings"][0]["fix"]["edits"] if edit["file"] == name]
        for edit in reversed(sorted(edits, key=lambda edit: (edit["offset"], edit["length"] > 0))):
            stop = edit["offset"] + edit["length"]
            text = text[: edit["offset"]] + edit["text"].encode() + text[min(stop, end or stop) :]
            end = edit["offset"]
        assert expected in text.decode()


def test_every_rule_has_a_firing_fixture_and_a_near_miss():
    rules = set(re.findall(r"(?m)^### (\S+)", output_of(GPUMAKE, "explain", "--rules")))
    firing = {case["id"] for case in FIXTURES if case["fires"]} | {case["causes"][0] for case in CASES.values()}
    later = {cause for case in CASES.values() if case["build"] for cause in case["causes"]}
    assert rules - firing - later - ONLY_IN_FIX == set()
    assert rules - {case["id"] for case in FIXTURES if not case["fires"]} == set()


def test_the_rule_reference_is_current():
    assert (ROOT / "docs/rules.md").read_text() == output_of(GPUMAKE, "explain", "--rules"), (
        "gpumake explain --rules > docs/rules.md"
    )


@pytest.mark.parametrize("name", CASES)
def test_a_case_is_explained_and_left_alone(project, name):
    log = stage(project, name)
    before = snapshot(project)
    assert ids(report(project, "explain", log))[0] == CASES[name]["causes"][0]
    assert unchanged(before)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case["build"] and case["repair"] != "advice"])
def test_check_sees_what_shows_and_is_quiet_after_the_repair(project, name):
    patch = stage(project, name).with_name("reference.patch")
    if CASES[name].get("shows_in_files"):
        assert ids(report(project, "check", "--cuda", "13.0"))
    subprocess.run(["patch", "-sp1", "--binary", "-i", patch], cwd=project.root, check=True)
    assert [
        found
        for found in report(project, "check", "--cuda", "13.0", "--gpu", "9.0")["findings"]
        if found["severity"] == "error"
    ] == []
