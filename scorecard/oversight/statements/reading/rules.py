"""Rules that reword a text. Each matches a pattern of roles, and gives other tokens."""

import re
from collections.abc import Callable
from functools import cached_property

from msgspec.structs import replace

from scorecard.oversight.statements.reading.tokens import Token, shape, spell

Rule = Callable[[list[Token]], list[Token]]


class Rules:
    def __init__(self) -> None:
        self._rules: list[tuple[str, Rule]] = []

    def on(self, pattern: str) -> Callable[[Rule], Rule]:
        def register(rule: Rule) -> Rule:
            self._rules.append((pattern, rule))
            return rule

        return register

    @cached_property
    def _compiled(self) -> list[tuple[re.Pattern[str], Rule]]:
        return [(shape(pattern), rule) for pattern, rule in self._rules]

    def apply(self, tokens: list[Token]) -> list[Token]:
        """In the order in which they were added."""
        roles = spell(tokens)
        for pattern, rule in self._compiled:
            if not pattern.search(roles):
                continue
            changed, done = list[Token](), 0
            for found in pattern.finditer(roles):
                changed += tokens[done : found.start()] + rule(tokens[slice(*found.span())])
                done = found.end()
            tokens = changed + tokens[done:]
            roles = spell(tokens)
        return tokens


def last_as(role: str, tokens: list[Token]) -> list[Token]:
    return [*tokens[:-1], replace(tokens[-1], role=role)]


def implied(role: str, at: int) -> Token:
    return Token(role, "", at, at)
