"""How many times as fast as the fastest peer silvics is. Arguments name workloads."""

import sys
from statistics import geometric_mean

import silvics
from contestants import Problem, command_line, numeric, onedal, python_package, r_packages
from harness import THREADS, print_heading, print_row, saved, timed
from tables import AWKWARD, CORE, UNSEEN, Workload

COLUMNS = [
    *(f"{job}, {way}" for job in ["fit", "permutation"] for way in ["Python", "R", "command"]),
    "R against ranger",
    "diagnosis",
    "OOB loss",
]


def ratios(workload: Workload) -> list[float]:
    table = numeric(workload.load())
    with saved(table) as path:
        problem = Problem(table, path, workload.trees)
        ranger, from_r = r_packages(problem)
        peers = [ranger, onedal(problem)]
        ours = [python_package(problem), from_r, command_line(problem)]
        diagnosis, _ = timed(lambda: silvics.diagnose(table, target="y", threads=THREADS))
    fit = min(peer.fit for peer in peers)
    permutation = min(peer.permutation for peer in peers)
    return [
        *(fit / own.fit for own in ours),
        *(permutation / own.permutation for own in ours),
        ranger.permutation / from_r.permutation,
        # The peers' time is proportional to their trees.
        permutation * 500 / workload.trees / diagnosis,
        ours[0].loss / min(peer.loss for peer in peers),
    ]


def main() -> None:
    for workloads in CORE, UNSEEN, AWKWARD:
        names = [name for name in workloads if name in (sys.argv[1:] or workloads)]
        if not names:
            continue
        print_heading("workload", *COLUMNS)
        rows = []
        for name in names:
            rows.append(ratios(workloads[name]))
            print_row([name, *rows[-1]])
        print_row(["**geometric mean**", *map(geometric_mean, zip(*rows, strict=True))])


if __name__ == "__main__":
    main()
