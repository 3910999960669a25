"""Time `check` against the baseline's build, and `--help` against Python's own start."""

import sys
from dataclasses import replace

from benchmarks import cases
from benchmarks.measure import Case, compare, report
from benchmarks.options import parse_options


def main() -> None:
    args = parse_options("commands", __doc__)
    with cases.scratch() as folder:
        baseline = cases.baseline(folder / "baseline", args.services, args.seed, args.shape, args.prose)
        ours = cases.ours(folder / "ours", args.services, args.seed, args.shape, args.prose)

        def python(name: str, *arguments: str) -> Case:
            return replace(ours, name=name, command=(sys.executable, *arguments))

        check, usage = (python(word, "-m", "mkdocs_service_catalog", word) for word in ("check", "--help"))
        print(report(compare((baseline, check), args.runs)), end="\n\n")
        print(report(compare((python("python -c pass", "-c", "pass"), usage), args.runs)))


if __name__ == "__main__":
    main()
