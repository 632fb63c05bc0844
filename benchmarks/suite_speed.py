"""The `correctness` suite, with checks on, beside a bare launch of its largest number of ranks."""

from measuring import Run, bare_launch_seconds, print_table, shmemtest

RANKS = 8
CASES = 500


def row(name: str, run: Run, bare: float) -> list[object]:
    cases = sum(case["status"] == "passed" for case in run.cases)
    launches = run.seconds / bare
    figures = (f"{run.seconds:.1f} s", f"{bare:.2f} s", f"{launches:.1f}")
    return [name, cases, *figures, f"{launches * CASES / cases:.1f}"]


def main() -> None:
    shmemtest("build")
    starts, runs = [bare_launch_seconds(RANKS)], {}
    for name, options in {"The whole suite": (), "`--shard 1/2`": ("--shard", "1/2")}.items():
        runs[name] = shmemtest("run", "correctness", *options)
        starts += [bare_launch_seconds(RANKS) for _ in range(4)]
    bare = min(starts)
    header = ("What", "Cases", "Time", "Bare launch", "In bare launches", f"For {CASES} cases")
    print_table("A suite", header, (row(name, run, bare) for name, run in runs.items()))


if __name__ == "__main__":
    main()
