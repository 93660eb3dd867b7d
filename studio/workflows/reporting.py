"""A whole report, and the files that it is written to."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from studio.activation.budget_search import BudgetSearch
from studio.activation.report import Report
from studio.activation.request import ReplayRequest
from studio.activation.seeds import SEEDS, Rates
from studio.formats.atomic import write_atomic
from studio.formats.report_csv import report_csv
from studio.formats.report_html import report_html
from studio.lore.errors import StudioError, shown_name
from studio.lore.profile import Profile
from studio.project.edit import Edit
from studio.workflows.worker.client import Worker

CSV, HTML = ".csv", ".html"


def report_kind(path: Path) -> str:
    kind = {CSV: CSV, HTML: HTML, ".htm": HTML}.get(path.suffix.lower())
    if kind is None:
        raise StudioError(f"{shown_name(path)}: a report’s name must end in {CSV} or {HTML}.")
    return kind


def write_report(path: Path, report: Report, chat_name: str) -> None:
    write_atomic(path, report_csv(report) if report_kind(path) == CSV else report_html(report, chat_name))


def check_target(path: Path, inputs: Iterable[Path]) -> None:
    report_kind(path)
    with suppress(OSError):  # one of them does not exist, which is for its reader or writer to say
        if any(map(path.samefile, inputs)):
            raise StudioError(f"{path.name}: the report would replace a file that it is made from.")


def replay_into(
    path: Path, worker: Worker, request: ReplayRequest, chat_name: str, seeds: int | None
) -> None:
    report = whole_report(
        worker, request, seeds=SEEDS if seeds is None else seeds, with_budget=report_kind(path) == HTML
    )
    write_report(path, report, chat_name)


def whole_report(
    worker: Worker, request: ReplayRequest, *, seeds: int = SEEDS, with_budget: bool = True
) -> Report:
    """In one go. The window takes the same steps one by one."""
    report = worker.report(request)
    search = BudgetSearch(request)
    while with_budget and (trial := search.next_request):
        search.learn(worker.probe(trial))
    rates = Rates(len(report.turns))
    while report.involves_chance and rates.seeds < seeds:
        rates = rates.including(worker.turns_fired(rates.next_request(request)))
    return replace(report, smallest_budget=search.enough, rates=rates if rates.seeds else None)


def fix_budget(profile: Profile, tokens: int) -> Edit:
    return Edit("change the budget", [replace(profile, budget=tokens)])
