# SPDX-License-Identifier: GPL-2.0
"""Checks that the folders of a Python package import each other in no cycle.

Python and pylint see only a cycle between single modules.
"""

import ast
import graphlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path


def imported_names(package: Path, file: Path) -> Iterator[list[str]]:
    """Yield the parts of each absolute name that a file imports."""
    folders = list(file.relative_to(package.parent).parent.parts)
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            kept = len(folders) + 1 - node.level if node.level else 0
            module = node.module.split(".") if node.module else []
            for alias in node.names:
                yield [*folders[:kept], *module, alias.name]


def cycle_in(package: Path) -> list[str]:
    """The imports that make up one cycle, if there is any."""
    # For each folder: the folders that it imports, and a file that does so.
    graph: defaultdict[str, dict[str, Path]] = defaultdict(dict)
    for file in sorted(package.rglob("*.py")):
        relative = file.relative_to(package)
        user = relative.with_suffix("").parts[0]
        for top, *rest in imported_names(package, file):
            if top == package.name and rest and rest[0] != user:
                graph[user].setdefault(rest[0], relative)
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        return [f"{graph[user][used]} imports {used}"
                for used, user in zip(cycle, cycle[1:])]
    return []
