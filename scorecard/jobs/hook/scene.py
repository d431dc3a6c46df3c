"""All that the checks of one stop share."""

from functools import cached_property

from msgspec import Struct

from scorecard.engine.known_commands import known_commands
from scorecard.engine.run import Run
from scorecard.jobs.hook.authorship import Authorship
from scorecard.jobs.hook.disclosure import Disclosure
from scorecard.jobs.hook.exchange import Exchange
from scorecard.jobs.hook.memory import Memory
from scorecard.runner.pool import Runner
from scorecard.workspace.root import Workspace


class Scene(Struct, frozen=True, dict=True):
    workspace: Workspace
    exchange: Exchange
    authorship: Authorship
    memory: Memory
    runner: Runner
    # The user chose the card with `--agent`, and so vouches for it and its ledger.
    is_named: bool
    # What the user is told once, by its key.
    notices: dict[str, str] = {}

    @cached_property
    def disclosure(self) -> Disclosure:
        return Disclosure(self.exchange.message)

    @cached_property
    def seen_turn(self) -> int:
        """Up to this one, what the messages admitted is in the memory."""
        memory = self.memory
        return (memory.checked_turn or 0) if memory.pending_since is None else memory.pending_since

    @cached_property
    def earlier_disclosures(self) -> list[Disclosure]:
        return [Disclosure(each.text) for each in self.exchange.earlier if each.turn > self.seen_turn]

    @cached_property
    def _is_the_ledger_ours(self) -> bool:
        return self.is_named or bool(known_commands(self.workspace.root))

    def read_only_run(self) -> Run:
        """A run that reads the ledger, if one was made here, and records nothing."""
        run = Run(self.workspace, "hook", self.runner, recorded=False, for_an_agent=True)
        run.ledger.make_optional(ignored=not self._is_the_ledger_ours)
        return run
