"""What `scorecard.yaml` holds: all that an agent must not decide for itself."""

from typing import Annotated

from msgspec import Meta, Struct

from scorecard.model.names import CriterionName, id_within
from scorecard.model.number import Number, parse_number
from scorecard.text.dates import DAY, HOUR
from scorecard.text.shell.launchers import launcher_words
from scorecard.text.yaml.shapes import Deadline, Duration, Margin, TypedTarget, about, parsed_by
from scorecard.workspace.card.model import AgentName, Env

CONFIG = "scorecard.yaml"


def _parse_launcher(text: str) -> str:
    try:
        launcher_words(text)
    except ValueError:
        raise ValueError("has a quote that is never closed; close it") from None
    return text


def _parse_full_name(text: str) -> CriterionName:
    name = CriterionName.parse(text)
    if not (name.agent and name.id):
        raise ValueError("does not name a criterion; write AGENT/ID")
    return name


def _with_slashes(text: str) -> str:
    return text.replace("\\", "/")


# A path or a glob. A backslash parts its folders on every system.
Pattern = Annotated[str, parsed_by(_with_slashes)]
FullName = Annotated[CriterionName, parsed_by(_parse_full_name)]
TypedNumber = Annotated[Number, parsed_by(parse_number)]
Launcher = Annotated[str, parsed_by(_parse_launcher)]


class Agent(Struct, frozen=True, kw_only=True):
    card: Annotated[Pattern, about("Its card. Default: cards/<name>.yaml.")] = ""
    roots: Annotated[tuple[Pattern, ...], about("The folders where its files land.")] = ()
    reports: Annotated[tuple[Pattern, ...], about("Globs for the reports that it writes.")] = ()
    transcripts: Annotated[tuple[Pattern, ...], about("Globs for its transcripts, whose turns an audit judges.")] = ()
    env: Annotated[Env, about("What its runs see. A card's own `env` wins.")] = {}
    launcher: Annotated[Launcher, about("A prefix for what it runs, such as `sudo -u ops`.")] = ""
    max_age: Annotated[Duration | None, about("Its own `max_age`.")] = None
    tools: Annotated[tuple[str, ...], about("What it can call, for the signals `gap` and `unused`.")] = ()
    workers: Annotated[tuple[str, ...], about("Under --cluster, the Dask workers that its runs go to.")] = ()


class Waiver(Struct, frozen=True, kw_only=True):
    criterion: Annotated[FullName, about("AGENT/ID.")]
    until: Annotated[Deadline, about("The last day on which its FAIL does not set the exit code.")]
    why: str
    limit: Annotated[TypedTarget | None, about("The waiver holds only while the number meets this.")] = None


class Pruning(Struct, frozen=True, kw_only=True):
    min_runs: Annotated[int, about("A criterion with fewer runs is too new to judge.")] = 10
    min_age: Annotated[Duration, about("So is a younger one. Default: 7d.")] = 7 * DAY
    idle: Annotated[Duration, about("After this long, one that always passes must answer. Default: 30d.")] = 30 * DAY
    max_criteria: Annotated[int | None, about("`prune --gate` refuses a longer card.")] = None


class Gate(Struct, frozen=True, kw_only=True):
    repeats: Annotated[int, about("How often a trial measures with and without the change.")] = 3
    timeout: Annotated[Duration, about("How long a change's `run` may take. Default: 1h.")] = HOUR
    protected: Annotated[tuple[Pattern, ...], about("Globs for further files that no change may touch.")] = ()
    cooldown: Annotated[Duration, about("The rest between two changes of one component. Default: 24h.")] = DAY
    per_week: Annotated[int, about("Changes of one component in seven days.")] = 2
    per_month: Annotated[int, about("Changes in all in thirty days.")] = 12
    observe: Annotated[Duration, about("How long a change runs before its review. Default: 24h.")] = DAY


class Knob(Struct, frozen=True, kw_only=True):
    agent: str
    file: Annotated[Pattern, about("A YAML, JSON or TOML file.")]
    key: Annotated[str, about("With dots between its levels.")]
    band: Annotated[tuple[TypedNumber, TypedNumber] | None, about("The lowest and highest value granted.")] = None
    step: Margin | None = None
    improves: Annotated[str, about("The criterion that a step must make better.")] = ""

    @property
    def criterion_id(self) -> str:
        return id_within(self.agent, self.improves)

    @property
    def is_tunable(self) -> bool:
        return bool(self.band and self.step and self.step.value and self.improves)


class Leases(Struct, frozen=True, kw_only=True):
    lease: Annotated[Duration, about("How long a lesson lasts. Default: 30d.")] = 30 * DAY
    transient_lease: Annotated[Duration, about("For a state, such as a passing fault. Default: 1h.")] = HOUR


class Confinement(Struct, frozen=True, kw_only=True):
    enabled: Annotated[bool, about("False runs probes and trials in a plain copy, which is no sandbox.")] = True
    network: Annotated[bool, about("True gives trials the network. Probes never get it.")] = False


class Config(Struct, frozen=True, kw_only=True):
    agents: Annotated[dict[AgentName, Agent], about("The agents, in ring order.")] = {}
    max_age: Annotated[Duration, about("A card measured longer ago is stale. Default: 24h.")] = DAY
    disagreement: Annotated[Margin, about("How far two numbers may lie apart. Default: 5%.")] = Number("5", "%")
    cross_checks: Annotated[
        tuple[Annotated[tuple[FullName, ...], Meta(min_length=2)], ...],
        about("Lists of criteria that measure one thing."),
    ] = ()
    waivers: Annotated[tuple[Waiver, ...], about("Known FAILs that do not set the exit code for a while.")] = ()
    prune: Pruning = Pruning()
    change: Gate = Gate()
    sandbox: Confinement = Confinement()
    knobs: Annotated[dict[str, Knob], about("The numbers that `improve tune` may move.")] = {}
    lessons: Leases = Leases()
    standards: Annotated[tuple[Pattern, ...], about("Files of criteria that every card must adopt or decline.")] = ()
    cumulative: Annotated[tuple[Pattern, ...], about("Globs for files that grow, and may be larger than stated.")] = (
        "*-index.md",
        "*.log",
        "*.jsonl",
    )

    def waiver_for(self, name: CriterionName, number: Number | None, now: float) -> Waiver | None:
        """The waiver that covers a FAIL of this criterion with this number."""
        in_force = (each for each in self.waivers if each.criterion == name and now <= each.until)
        return next((each for each in in_force if not each.limit or (number and each.limit.met_by(number))), None)
