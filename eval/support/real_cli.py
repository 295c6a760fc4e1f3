"""The options of the benchmarks that run the real Claude Code CLI."""

import argparse
from pathlib import Path


def real_cli_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--claude", type=Path, required=True, help="the Claude Code CLI")
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="reuse the store here, as eval.latency does")
    return parser
