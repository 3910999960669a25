"""Time a cold build and two rebuilds against stock MkDocs with Material, on the same content."""

from benchmarks import cases
from benchmarks.measure import compare, report
from benchmarks.options import parse_options


def main() -> None:
    args = parse_options("build", __doc__)
    with cases.scratch() as folder:
        baseline = cases.baseline(folder / "baseline", args.services, args.seed, args.shape, args.prose)
        ours = cases.ours(folder / "ours", args.services, args.seed, args.shape, args.prose)
        print(report(compare((baseline, ours, *cases.rebuilds(ours)), args.runs)))


if __name__ == "__main__":
    main()
