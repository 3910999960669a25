from pathlib import Path

import pytest

from mkdocs_service_catalog.loading.approvers import Approvers
from mkdocs_service_catalog.loading.repository import code_address

AROUND = {
    "OWNERS": "approvers: [root]\n",
    "OWNERS_ALIASES": "aliases:\n  Tills: [ann, bob]\n  inline: {cat, dan}\n  nobody:\n",
    "lists/SHOP_OWNERS": "eve@example.com\nfile://a/OWNERS\n",
}


@pytest.mark.parametrize(
    ("text", "owner", "people", "place", "notes"),
    [
        ("# ours\napprovers:\n- zed\n- TILLS\n", "TILLS", "zed ann bob", "a/OWNERS:2", 0),
        ("approvers: [inline]", "inline", "cat dan", "a/OWNERS:1", 0),
        ("approvers: [Bob, ann]", "tills", "Bob ann", "a/OWNERS:1", 0),
        ("approvers: [ann, zed]\nemeritus_approvers: [old]", "Approvers of a", "ann zed", "a/OWNERS:1", 0),
        ("Approvers:\n- '@zed'\n- Zed\n- merge[bot]", "Zed", "Zed", "a/OWNERS:1", 0),
        ("approvers: [007, no]", "Approvers of a", "007 no", "a/OWNERS:1", 0),
        ("reviewers: [zed]\nemeritus_approvers: [old]", "root", "root", "OWNERS:1", 0),
        ("options: {no_parent_owners: true}\napprovers: [nobody]", "root", "root", "OWNERS:1", 0),
        ("options: {no_parent_owners: true}\napprovers: [zed]", "zed", "zed", "a/OWNERS:2", 0),
        ("filters:\n  .*: {approvers: [ann]}\n  ^b/.*yaml$: {approvers: [zed]}", "zed", "zed", "a/OWNERS:3", 0),
        ("filters:\n  .*: {approvers: [ann]}\n  \\.go$: {approvers: [zed]}", "ann", "ann", "a/OWNERS:2", 0),
        ("labels: [x]\nfilters:\n  .*: {approvers: [ann]}", "root", "root", "OWNERS:1", 1),
        ("filters:\n  (.*)*x: {approvers: [ann]}\n  (: {approvers: [ann]}", "root", "root", "OWNERS:1", 2),
        (f"approvers:\n- zed\n- ghp_{'aX9f8Lk2mP4q' * 3}", "zed", "zed", "a/OWNERS:1", 1),
        ("approvers: zed", "root", "root", "OWNERS:1", 1),
        ("aprovers: [zed]", "root", "root", "OWNERS:1", 1),
        ("approvers:\n\t- zed", "root", "root", "OWNERS:1", 1),
        ("approvers:\n- zed@example.com # or z@example.org", "zed", "zed", "a/OWNERS:1", 0),
        ("# TEAM: x\nzed@example.com\nYa Li <ya@example.com>\n*", "Approvers of a", "zed ya", "a/OWNERS:2", 0),
        ("zed@example.com\nper-file *.yaml=ya@example.com", "ya", "ya", "a/OWNERS:2", 0),
        ("file://lists/SHOP_OWNERS\nfile://../OWNERS\nfile://.env", "eve", "eve", "a/OWNERS:1", 2),
        ("Ask in the channel.", "root", "root", "OWNERS:1", 1),
        ("set noparent", None, "", "", 0),
    ],
)
def test_the_nearest_file_that_names_an_approver_counts(text, owner, people, place, notes):
    approvers = Approvers(Path("top"), (AROUND | {"a/OWNERS": text}).get)
    found = approvers.of("a/b/app.yaml")
    said = (found.groups[0], " ".join(found.people), f"{found.file}:{found.line}") if found else (None, "", "")
    assert said == (owner, people, place)
    assert [each.severity for each in approvers.diagnostics] == ["note"] * notes
    assert "example." not in repr((approvers.texts, approvers.diagnostics))


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("git@git.example.com:acme/till.git", "https://git.example.com/acme/till"),
        ("url:https://git.example.com/acme/till/tree/main/", "https://git.example.com/acme/till/tree/main"),
        ("git+https://me:planted@git.example.com/acme/till?token=planted", "https://git.example.com/acme/till"),
        ("https://me:12/planted@git.example.com/acme/till", ""),
        ("https://git.example.com/acme/${NAME}", ""),
        ("https://git.example.com/acme/<name>", ""),
        ("javascript:alert(1)", ""),
        ("oci://registry.example.com/till", ""),
        ("../till", ""),
    ],
)
def test_code_is_a_web_address_without_credentials(text, url):
    assert code_address(text) == url
