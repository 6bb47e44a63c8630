"""How many planted faults a diagnosis finds, and how many clean twins it raises an alarm on."""

import sys

from harness import BENCH, BINARY, print_heading, print_row

sys.path.append(str(BENCH.parent / "tests"))
from planted import CASES

SEEDS = range(100, 110)


def main() -> None:
    print_heading("table", "finding", "found", "false alarms")
    found, planted, alarms, clean = 0, 0, 0, 0
    for case in CASES:
        if sys.argv[1:] and case.make.__name__ not in sys.argv[1:]:
            continue
        hits = [case.is_found(BINARY, seed) for seed in SEEDS if case.kind]
        false = [case.false_alarms(BINARY, seed) for seed in SEEDS]
        count = sum(map(bool, false))
        print_row([case.make.__name__, case.kind or "", sum(hits) if hits else "", count])
        for message in [messages[0] for messages in false if messages][:1]:
            print(message, file=sys.stderr)
        found, planted = found + sum(hits), planted + len(hits)
        alarms, clean = alarms + count, clean + len(false)
    print_row(["all", "", f"{found} of {planted}", f"{alarms} of {clean}"])


if __name__ == "__main__":
    main()
