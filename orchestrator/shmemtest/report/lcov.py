"""Line coverage as an lcov tracefile, which genhtml and coverage services read."""

from shmemtest.core.results import Result

HEADER = "TN:shmemtest\n"


def render_lcov(result: Result) -> str:
    lines = []
    for file, counts in result.line_counts.items():
        # The format has no way to quote a line break.
        lines.append("SF:" + " ".join(file.splitlines()))
        lines += [f"DA:{line},{count}" for line, count in counts.items()]
        lines += [f"LF:{len(counts)}", f"LH:{sum(map(bool, counts.values()))}", "end_of_record"]
    return HEADER + "".join(f"{line}\n" for line in lines)
