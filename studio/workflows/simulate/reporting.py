"""Makes a whole report, and writes it to a file."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from studio.analysis.report.csv_file import is_csv_report, report_csv
from studio.analysis.report.html_file import is_html_report, report_html
from studio.analysis.report.report import Report, layer_totals
from studio.analysis.seeds import SEEDS, Rates
from studio.common.atomic import write_atomic
from studio.common.errors import StudioError, shown_name
from studio.continuity.layers import FittedLayer
from studio.engine.request import ReplayRequest
from studio.formats.io.backups import kept_in, present_bytes, replace_file
from studio.lore.profile import Profile
from studio.project.detect import refuse_project
from studio.project.edit import Edit
from studio.worker.client import Worker
from studio.workflows.simulate.jobs import FindSmallestBudget, MakeReport, TrySeeds

CSV, HTML = ".csv", ".html"


def report_kind(path: Path) -> str:
    kind = {CSV: CSV, HTML: HTML, ".htm": HTML}.get(path.suffix.lower())
    if kind is None:
        raise StudioError(f"{shown_name(path)}: a report’s name must end in {CSV} or {HTML}.")
    return kind


def write_report(path: Path, report: Report, chat_name: str) -> list[str]:
    """Returns a sentence that names the backup, if the file was not an earlier report."""
    data = report_csv(report) if report_kind(path) == CSV else report_html(report, chat_name)
    if _holds_something_else(path):
        return kept_in(replace_file(path, data))
    write_atomic(path, data)
    return []


def check_target(path: Path, inputs: Iterable[Path], *, force: bool) -> None:
    report_kind(path)
    for each in inputs:
        with suppress(OSError):  # one of them does not exist, which is for its reader or writer to say
            if path.samefile(each):
                raise StudioError(f"{path.name}: the report would replace a file that it is made from.")
    refuse_project(path)
    if not force and _holds_something_else(path):
        raise StudioError(f"{path.name}: the file exists, and is not a report. Add --force to replace it.")


def _holds_something_else(path: Path) -> bool:
    data = present_bytes(path)
    return bool(data and not is_csv_report(data) and not is_html_report(data))


def replay_into(
    path: Path,
    worker: Worker,
    request: ReplayRequest,
    chat_name: str,
    seeds: int | None,
    layers: Sequence[Sequence[FittedLayer]] = (),
) -> list[str]:
    report = replace(worker.run(MakeReport(request)), layers=layer_totals(layers))
    if report_kind(path) == HTML:
        report = replace(report, smallest_budget=worker.run(FindSmallestBudget(request)))
    if report.involves_chance and seeds != 0:
        report = replace(
            report, rates=worker.run(TrySeeds(request, Rates(len(report.turns)), seeds or SEEDS))
        )
    return write_report(path, report, chat_name)


def fix_budget(profile: Profile, tokens: int) -> Edit:
    return Edit("change the budget", [replace(profile, budget=tokens)])
