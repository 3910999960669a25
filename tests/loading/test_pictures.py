"""A runbook's pictures are held to the repository's edge."""

from tests.support import snapshot


def test_only_pictures_of_the_repository_are_published(project):
    project.catalog({"web": {}})
    project.configure({"runbooks": "runbooks"})
    project.write(".gitignore", "private/\n")
    project.write("shared/disk.md", "# Disk\n\n![](disk.png)\n")
    for name in ("shared/disk.png", "images/kept.png", "private/a.png", "../away.png"):
        project.write(name, f"pixels of {name}")
    names = ["inside.png", "../private/a.png", "../../away.png", "out.png", "hidden.png", "git.png"]
    project.write("runbooks/restart.md", "".join(f"![]({name})\n" for name in names))
    links = {"inside.png": "../images/kept.png", "out.png": "../../away.png", "hidden.png": "../private/a.png"}
    for name, target in (links | {"git.png": "../.git/config", "disk.md": "../shared/disk.md"}).items():
        (project.folder / "runbooks" / name).symlink_to(target)
    project.commit()
    said = project.build().err
    contents = snapshot(project.site).values()
    assert {c for c in contents if c.startswith((b"pixels", b"[core]"))} == {
        b"pixels of shared/disk.png",
        b"pixels of images/kept.png",
    }
    assert [line for line in range(1, 7) if f"restart.md:{line}: warning" in said] == [2, 3, 4, 5, 6]
