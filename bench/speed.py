"""How many times as fast as the fastest peer silvics is. Arguments name workloads."""

import sys
from statistics import geometric_mean

from contestants import Problem, command_line, numeric, onedal, ranger
from harness import print_heading, print_row, saved
from tables import CORE


def main() -> None:
    print_heading(
        "workload", "peer, s", "fit", "with permutation", "OOB loss against the best peer"
    )
    ratios = []
    for name in sys.argv[1:] or CORE:
        table = numeric(CORE[name].load())
        with saved(table) as path:
            problem = Problem(table, path, CORE[name].trees)
            peers = [ranger(problem), onedal(problem)]
            ours = command_line(problem)
        fit = min(peer.fit for peer in peers)
        permutation = min(peer.permutation for peer in peers)
        loss = min(peer.loss for peer in peers)
        ratios.append([fit / ours.fit, permutation / ours.permutation, ours.loss / loss])
        print_row([name, fit, *ratios[-1]])
    print_row(["geometric mean", "", *map(geometric_mean, zip(*ratios, strict=True))])


if __name__ == "__main__":
    main()
