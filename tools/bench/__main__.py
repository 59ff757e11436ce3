"""Time ours beside the peers. Each part goes into `results/bench.json` as soon as it ends."""

import argparse
import json

from corefsum.errors import CorefsumError, exit_on_mistakes
from corefsum.storage import read_json, write_json
from corefsum.study.identity import provenance
from corefsum.study.study import Study
from tools.bench import int8_cost, long_input, resolving, study_costs, summarizing

PARTS = {
    "summarize": summarizing,
    "int8": int8_cost,
    "long": long_input,
    "resolve": resolving,
    "study": study_costs,
}
SHARED = ("ratios", "times", "shares", "parts")  # each part has its own keys in these


def main(args: argparse.Namespace) -> None:
    chosen = Study("laptop", " ".join(args.settings))
    path = chosen.results / "bench.json"
    if unknown := set(args.parts.split()) - set(PARTS):
        raise CorefsumError(f"Unknown part {unknown.pop()!r}; choose from {', '.join(PARTS)}")
    report = read_json(path) if path.exists() else {}
    for name in args.parts.split() or PARTS:
        origin = provenance()
        found = PARTS[name].measure(chosen) | origin | {"parts": {name: origin}}
        report |= found | {key: report.get(key, {}) | found.get(key, {}) for key in SHARED}
        write_json(path, report)
    print(json.dumps(report["ratios"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*", metavar="NAME=VALUE")
    parser.add_argument("--parts", default="")
    exit_on_mistakes(lambda: main(parser.parse_args()))
