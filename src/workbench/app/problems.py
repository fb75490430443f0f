"""Problems, and the rating of conversations."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from workbench.app.services import Services
from workbench.app.views import following
from workbench.config.evals import EvalSettings
from workbench.config.models import own_prices
from workbench.config.person import current_person
from workbench.config.problems import ProblemSettings
from workbench.core.clock import Moment
from workbench.core.errors import StoreError, UsageError
from workbench.models import LOCAL, open_model
from workbench.problems.listing import Problems, problems_in
from workbench.problems.marks import Marks
from workbench.problems.problem import Problem, Scope
from workbench.problems.registry import Check, Checks, named
from workbench.problems.scan import scan, scan_with
from workbench.problems.success_rate import SuccessRate, success_rate
from workbench.store.checked import Checked
from workbench.store.conversations import Among, Conversations
from workbench.store.traces import Traces
from workbench.text.structured import validated

if TYPE_CHECKING:
    from workbench.models.base import Model
    from workbench.problems.judge import Judged
    from workbench.ui.problems.problem_explorer import ProblemExplorer


def among(
    services: Services, since: Moment | None, until: Moment | None, agent: str | None = None, version: str | None = None
) -> Among:
    return Among(*services.period(since, until), *Conversations(services.store).known(agent, version))


def bring_up_to_date(services: Services) -> tuple[Checks, list[str]]:
    """Check what is new. Gives the checks, and why that could not be done."""
    checks = Checks.installed(services.settings.section("problems", ProblemSettings).checks)
    Traces(services.store).settle()
    try:
        # A second scan waits, and then finds less to do.
        with services.store.lock("problems"):
            scan(services.store, checks)
    except (StoreError, OSError) as error:
        return checks, [f"The newest conversations could not be checked, and are left out. {error}"]
    return checks, []


def problems(services: Services, wanted: Among, own: Iterable[Check] | Check = ()) -> Problems:
    checks, warnings = bring_up_to_date(services)
    if functions := named(own, checks.levels):
        scan_with(services.store, functions, wanted)
    return Problems(_scope(services, wanted), checks.levels | dict.fromkeys(functions, "problem"), warnings)


def problem(services: Services, name: object, change: Callable[[Marks, str], str] | None = None) -> Problem:
    """One problem over all time, after ``change``, which is given the marks and the person, and returns its id."""
    checks, _ = bring_up_to_date(services)
    marks = Marks(services.store)
    key = change(marks, current_person()) if change else marks.leader(marks.find(name))
    # The marks are read again, as they were stored: redacted.
    return problems_in(_scope(services, Among()), Marks(services.store) if change else marks, checks.levels, key)[0]


def rates(services: Services, wanted: Among) -> SuccessRate:
    bring_up_to_date(services)
    return success_rate(services.store, wanted)


def explorer(services: Services, wanted: Among) -> ProblemExplorer:
    from workbench.ui.problems.problem_explorer import ProblemExplorer

    made = ProblemExplorer(lambda: problems(services, wanted), current_person(), services.workspace.home / "problems")
    return following(services, made)


def judge(services: Services, name: str, wanted: Among, most: int | None, max_cost: float | None) -> Judged:
    from tqdm.auto import tqdm

    from workbench.problems.judge import Judge

    if most is not None and most < 1:
        raise UsageError(f"most is how many conversations to judge: at least 1, or None for all, not {most}.")
    found = problems(services, wanted)
    causes = [each.cause for each in found if each.kind == "wrong_step" and each.cause]
    rubric = services.settings.section("problems", ProblemSettings).rubric
    made = Judge(services.store, _model(services, name), _limits(services, max_cost), rubric, causes)
    ids = Checked(services.store).in_random_order(wanted, most)
    with tqdm(total=len(ids), desc=made.name, unit="conversation", delay=1, leave=False, disable=None) as bar:
        done = services.loop.run(made.run, ids, bar.update)
    done.rate = next((each for each in success_rate(services.store, wanted).judges if each.judge == made.name), None)
    return done


def name_problems(services: Services, name: str, wanted: Among) -> Problems:
    from workbench.problems.naming import name_problems

    active = problems(services, wanted).active
    services.loop.run(name_problems, services.store, _model(services, name), _limits(services, None), active)
    return problems(services, wanted)


def _scope(services: Services, wanted: Among) -> Scope:
    return Scope(services.store, wanted, services.settings.timezone, own_prices(services.settings))


def _model(services: Services, name: str) -> Model:
    if name == LOCAL:
        raise UsageError('"local" is no language model. Use "anthropic:MODEL" or "openai:MODEL", or wb.review().')
    return open_model(name, services.settings)


def _limits(services: Services, max_cost: float | None) -> EvalSettings:
    given = services.settings.section("evals", EvalSettings).model_dump(exclude_unset=True)
    return validated(EvalSettings, given | ({} if max_cost is None else {"max_cost": max_cost}), "judge")
