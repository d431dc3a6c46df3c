"""What a probe's first copy holds: the known inputs, and the small files that a command is likeliest to need."""

import os
from collections import Counter
from itertools import islice

from scorecard.engine.sandbox.inventory import Inventory
from scorecard.oversight.probe.lab import MACHINERY, Specimen

_SMALL_FILE, _MOST_BYTES, _MOST_FILES = 1_000_000, 30_000_000, 3000


def light_selection(inventory: Inventory, specimens: list[Specimen]) -> set[str]:
    chosen, room = _known_files(inventory, specimens), _MOST_BYTES
    sizes = {name: inventory.size_of(name) for name in _likeliest(inventory, but=chosen)}
    for name in sorted(sizes, key=lambda name: (bool(MACHINERY.search(name)), sizes[name], name)):
        if sizes[name] <= min(room, _SMALL_FILE):
            chosen.add(name)
            room -= sizes[name]
    return chosen


def _known_files(inventory: Inventory, specimens: list[Specimen]) -> set[str]:
    """The inputs and scripts, with all that lies in those that are folders."""
    known = {name for specimen in specimens for name in (*specimen.damageable, *specimen.scripts)}
    places = (inventory.place_of(os.path.realpath(inventory.root / name)) for name in known)
    known |= {place.as_posix() for place in places if place}
    folders = tuple(f"{name}/" for name in known & inventory.files_in.keys())
    inside = (names for folder, names in inventory.files_in.items() if f"{folder}/".startswith(folders))
    return known.intersection(inventory.files).union(*inside)


def _likeliest(inventory: Inventory, but: set[str]) -> list[str]:
    """Unlike data, code and settings lie in small trees, near the top, and in folders that are not crowded."""
    files_under = Counter[str]()
    for folder, names in inventory.files_in.items():
        files_under[folder.partition("/")[0]] += len(names)

    def unlikeliness(folder: str) -> tuple[bool, bool, int, int, str]:
        is_crowded, tree = len(inventory.files_in[folder]) > _MOST_FILES, folder.partition("/")[0]
        return bool(MACHINERY.search(folder)), is_crowded, files_under[tree], folder.count("/"), folder

    folders = sorted(inventory.files_in, key=unlikeliness)
    in_order = (name for folder in folders for name in sorted(inventory.files_in[folder]))
    return list(islice((name for name in in_order if name not in but), _MOST_FILES))
