"""What the words of a git command ask for."""

from msgspec import Struct

from scorecard.evidence.invocations import Invocation
from scorecard.model.patterns import lazy_regex
from scorecard.text.shell.words import UNKNOWN

MAIN_BRANCHES = frozenset({"main", "master"})
_QUIET = lazy_regex(r"-[a-z]*q[a-z]*|--quiet")
_NEW_BRANCH = lazy_regex(r"-[a-z]*[bBcC]|--create|--orphan")
_PUSH_OPTIONS_WITH_A_VALUE = ("-o", "--push-option", "--repo", "--receive-pack", "--exec")


class GitWords(Struct, frozen=True):
    # Empty for another program.
    verb: str = ""
    rest: tuple[str, ...] = ()
    folder: str = ""

    @property
    def is_quiet(self) -> bool:
        return any(map(_QUIET.fullmatch, self.rest))

    @property
    def is_dry_run(self) -> bool:
        """Or it stops short of a commit in another way."""
        is_short = self.verb in ("push", "cherry-pick", "revert") and "-n" in self.rest
        is_squash = self.verb == "merge" and "--squash" in self.rest
        return is_short or is_squash or not {"--dry-run", "--no-commit", "--abort"}.isdisjoint(self.rest)


def git_words(invocation: Invocation) -> GitWords:
    if invocation.purpose.name != "git":
        return GitWords()
    words, folder = invocation.purpose.arguments, invocation.folder
    for at, (before, word) in enumerate(zip(("", *words), words, strict=False)):
        if before == "-C":
            folder = invocation.path_of(word)
        elif word[:1] != "-" and before != "-c":
            return GitWords(word, tuple(words[at + 1 :]), folder)
    return GitWords()


def branch_after(words: GitWords, branch: str) -> str:
    """The branch that a `checkout` or a `switch` leaves checked out. Empty if it is not known."""
    names = [each for each in words.rest if each[:1] != "-" or each == "-"]
    if "--" in words.rest or not names:
        return branch
    # What follows a plain `checkout` may as well be a file or a commit.
    is_a_branch = words.verb == "switch" or names[0] in MAIN_BRANCHES or any(map(_NEW_BRANCH.fullmatch, words.rest))
    return names[0] if is_a_branch and names[0] != "-" and UNKNOWN not in names[0] else ""


def refspecs_of(push: GitWords, branch: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The local branches that a push names, and the remote ones. Either is empty where the words do not tell."""
    pairs = zip(("", *push.rest), push.rest, strict=False)
    refspecs = [word for before, word in pairs if word[:1] != "-" and before not in _PUSH_OPTIONS_WITH_A_VALUE][1:]
    if {"--all", "--branches", "--mirror"} & set(push.rest) or any(UNKNOWN in each or "*" in each for each in refspecs):
        return (), ()
    if not refspecs:
        return (branch,) if branch else (), ()
    sides = [each.lstrip("+").replace("refs/heads/", "").split(":") for each in refspecs]
    sources, targets = tuple(each[0] for each in sides), tuple(each[-1] for each in sides)
    if branch and {"HEAD", "@"} & set(sources):
        sources += (branch,)
    return sources, () if {"HEAD", "@"} & set(targets) else targets
