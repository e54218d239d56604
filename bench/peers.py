"""Times one peer: peers.py {cupy,torch,jax} ORDERS READY TIMES

bench/peers.R writes the orders. This runs each trial once, so that its kernels are compiled, and
makes the file READY. Once it has read a line it has the card to itself, and writes a label and
milliseconds to TIMES for each trial that the peer can run.
"""

import ast
import importlib.util
import math
import os
import re
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from peer_libraries import LOADERS, Names
from peer_programs import FLOATING_NAMES, input_makers, programs

COMPILING_THREADS = 4
# The driver clears the memory that it gets back, which slows kernels meanwhile.
CLEARING_SECONDS = 0.03
# Inside a compiled function these would move nothing.
TRANSFERS = re.compile(r"\b(up|down)load\(")


@dataclass
class Trial:
    label: str
    code: str
    count: int
    queued: bool
    function: Callable[..., Any] | None = None


@dataclass
class Group:
    type_name: str
    patience: float
    extents: dict[str, int] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    trials: list[Trial] = field(default_factory=list)
    names: Names = field(default_factory=dict)

    def inputs_in(self, code: str) -> list[str]:
        nodes = ast.walk(ast.parse(code))
        used = {node.id for node in nodes if isinstance(node, ast.Name)}
        return sorted(used & self.inputs.keys())

    def arguments(self, code: str, made: Names) -> Names:
        """The inputs that `code` names. Those not yet `made` are added to it."""
        for name in self.inputs_in(code):
            if name not in made:
                needed = self.arguments(self.inputs[name], made)
                made[name] = eval(self.inputs[name], self.names | needed)
        return {name: made[name] for name in self.inputs_in(code)}


def read_groups(path: str, peer: str) -> list[Group]:
    groups: list[Group] = []
    for line in Path(path).read_text().splitlines():
        kind, name, *rest = line.split("\t")
        if kind == "group":
            groups.append(Group(name, float(rest[0])))
        elif kind == "extent":
            groups[-1].extents[name] = int(rest[0])
        elif kind == "input":
            groups[-1].inputs[name] = rest[0]
        else:
            groups[-1].trials.append(Trial(name, rest[0], int(rest[1]), rest[2] == "1"))
    for group in groups:
        library = LOADERS[peer](FLOATING_NAMES.get(group.type_name, "float64"))
        lib = SimpleNamespace(**library)
        constants = {"pi": math.pi, "log": math.log, "lgamma": math.lgamma} | group.extents
        group.names = library | input_makers(lib, group.type_name) | programs(lib) | constants
    return groups


def runner(group: Group, trial: Trial, arguments: Names) -> Callable[[], None]:
    """A put() into an input gets a copy of its own, which each call hands on to the next."""
    function, wait = trial.function, group.names["wait"]
    assert function is not None
    values = list(arguments.values())
    written = written_argument(trial, arguments)
    for k in written:
        values[k] = group.names["copy"](values[k])

    def run() -> None:
        for _ in range(trial.count):
            out = function(*values)
            if written:
                values[written[0]] = out
            if not trial.queued:
                wait(out)
        if trial.queued:
            wait(out)

    return run


def written_argument(trial: Trial, arguments: Names) -> list[int]:
    return [k for k, name in enumerate(arguments) if trial.code.startswith(f"put({name},")]


def prepare(group: Group, trial: Trial, arguments: Names) -> None:
    """What cannot be compiled, such as a result whose length depends on the data, runs as it is."""
    plain = eval(f"lambda {', '.join(arguments)}: ({trial.code})", group.names)
    compiled = group.names["compile"](plain, written_argument(trial, arguments))
    for function in [plain] if TRANSFERS.search(trial.code) else [compiled, plain]:
        trial.function = function
        try:
            runner(group, Trial(trial.label, trial.code, 1, False, function), arguments)()
            return
        except Exception as error:
            problem = error
    trial.function = None
    print(f"{sys.argv[1]} lacks {trial.label}: {problem!r:.150}", file=sys.stderr)


def prepare_group(group: Group) -> None:
    made: Names = {}
    with ThreadPoolExecutor(COMPILING_THREADS) as pool:
        for trial in group.trials:
            pool.submit(prepare, group, trial, group.arguments(trial.code, made))


def seconds_of(run: Callable[[], None]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def median_ms(run: Callable[[], None], patience: float) -> float:
    """With the call that prepared it, the warm-up is two."""
    warm = seconds_of(run)
    times = [seconds_of(run)]
    while len(times) < 3 and len(times) * min(warm, *times) < patience:
        times.append(seconds_of(run))
    while 3 <= len(times) < 15 and sum(times) < 0.01:
        times.append(seconds_of(run))
    return 1000 * statistics.median(times)


def time_group(group: Group, times: Path) -> None:
    made: Names = {}
    for trial in group.trials:
        arguments = group.arguments(trial.code, made)
        if trial.function is None:
            # It may have failed for the memory that other processes held.
            prepare(group, trial, arguments)
        if trial.function is not None:
            milliseconds = median_ms(runner(group, trial, arguments), group.patience)
            with times.open("a") as out:
                print(trial.label, milliseconds / trial.count, sep="\t", file=out)


def main(peer: str, orders: str, ready: str, times: str) -> None:
    warnings.simplefilter("ignore")
    try:
        groups = read_groups(orders, peer) if importlib.util.find_spec(peer) else []
        for group in groups:
            prepare_group(group)
            group.names["release"]()
    finally:
        Path(ready).touch()
    if not sys.stdin.readline():
        return
    for group in groups:
        time_group(group, Path(times))
        group.names["release"]()
        time.sleep(CLEARING_SECONDS)


if __name__ == "__main__":
    main(*sys.argv[1:])
    # Unloading hundreds of kernels one by one would keep the next process waiting.
    os._exit(0)
