"""The two layers of a trial, untouched and changed: overlays for as long as they can be relied on, and then copies."""

import os
from pathlib import Path

from scorecard.engine.sandbox.layer import Layer
from scorecard.engine.sandbox.opening import Sandbox
from scorecard.model.verdict import Outcome
from scorecard.runner.tracing import can_trace

Pair = tuple[Layer, Layer]


class Bench:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        # Only a trace shows a write that an overlay refused and that the command passed over in silence.
        untouched, changed = (sandbox.overlay() if can_trace() else None for _ in range(2))
        self._overlays = (untouched, changed) if untouched and changed else None
        self._copies: Pair | None = None

    def overlays(self) -> Pair | None:
        return self._overlays

    def give_up_overlays(self) -> None:
        self._overlays = None

    def copies(self) -> Pair:
        """Two plain copies. The second is made from the first, so that both start from one moment."""
        if not self._copies:
            self._sandbox.check()
            untouched = self._sandbox.copy()
            self._copies = untouched, self._sandbox.copy(of=untouched)
        return self._copies

    def name_of(self, file: str) -> str | None:
        """The name under which the layers hold a file that may be reached through links, if they do."""
        root, real = self._sandbox.root, Path(os.path.realpath(self._sandbox.root / file))
        if real.is_relative_to(real_root := os.path.realpath(root)):
            return real.relative_to(real_root).as_posix()
        place = self._sandbox.inventory.place_of(str(real))
        return place.as_posix() if place else None

    def vouches_for(self, traced: Outcome) -> bool:
        """Whether a command on an overlay was refused no write, and wrote through no link that leaves the workspace."""
        if not traced.trace or traced.trace.was_refused:
            return False
        return not any(self._sandbox.inventory.place_of(path) for path in traced.trace.written_outside)
