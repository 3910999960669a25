"""Time our own cold build on graphs of other shapes, and at five times the size."""

from benchmarks import cases
from benchmarks.measure import compare, report
from benchmarks.options import parse_options


def main() -> None:
    args = parse_options("scale", __doc__)
    with cases.scratch() as folder:
        shapes = [
            cases.ours(folder / s, args.services, args.seed, s, args.prose, s) for s in ("unconnected", "chain", "hub")
        ]
        print(report(compare(shapes, args.runs)), end="\n\n", flush=True)
    with cases.scratch() as folder:
        counts = (args.services, 5 * args.services)
        sizes = [cases.ours(folder / str(n), n, args.seed, args.shape, args.prose, f"{n:,} services") for n in counts]
        print(report(compare(sizes, args.runs)))


if __name__ == "__main__":
    main()
