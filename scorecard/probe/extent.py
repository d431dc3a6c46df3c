"""How much of a workspace to copy: small files and known inputs first, and everything only where that is not enough."""

import posixpath
import re
from collections.abc import Iterable

from scorecard.copies import Inventory
from scorecard.ledger.results import last_number
from scorecard.number import agrees
from scorecard.probe.lab import Specimen
from scorecard.run import Run

_SMALL_FILE, _MOST_BYTES, _MOST_FILES = 1_000_000, 30_000_000, 3000
# Installed code and caches: no criterion's data.
MACHINERY = re.compile(r"(?:^|/)(?:\.git|\.scorecard|node_modules|site-packages|__pycache__|pyvenv\.cfg)(?:/|$)")


def _ancestors(name: str) -> Iterable[str]:
    while name:
        yield name
        name = posixpath.dirname(name)


def light_selection(inventory: Inventory, specimens: list[Specimen]) -> set[str]:
    known = {name for specimen in specimens for name in (*specimen.damageable, *specimen.scripts)}
    known |= {
        posixpath.normpath(posixpath.join(posixpath.dirname(name), inventory.links[name]))
        for name in known & inventory.links.keys()
    }
    chosen = {name for name in inventory.sizes if not known.isdisjoint(_ancestors(name))}
    others = sorted(
        inventory.sizes.keys() - chosen, key=lambda name: (bool(MACHINERY.search(name)), inventory.sizes[name], name)
    )
    room = _MOST_BYTES
    for name in others[:_MOST_FILES]:
        if inventory.sizes[name] <= min(room, _SMALL_FILE):
            chosen.add(name)
            room -= inventory.sizes[name]
    return chosen


def need_everything(run: Run, specimens: list[Specimen], left_out: set[str]) -> list[Specimen]:
    """Those whose result in the light copy may be another than in the workspace. Nothing is run there to find out."""
    thinned_folders = {posixpath.dirname(name) or "." for name in left_out}

    def is_in_doubt(specimen: Specimen) -> bool:
        trace = specimen.trace
        if trace and any(not name.endswith(".pyc") for name in trace.missed & left_out):
            return True
        if trace and trace.listed.isdisjoint(thinned_folders):
            return False
        assert specimen.baseline
        expected = last_number(run.ledger, specimen.baseline.name) or specimen.request.criterion.stated
        number = specimen.baseline.number
        # An accusation must not rest on a partial copy.
        return not number or bool(expected and not agrees(expected, number)) or specimen.is_toothless

    return list(filter(is_in_doubt, specimens)) if left_out else []
