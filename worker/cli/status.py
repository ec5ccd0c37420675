"""`reqe status`: how the deployment is doing, and what is wrong if something is."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from worker.cli.common import AsJson, print_json, print_table, say, settings_of

if TYPE_CHECKING:
    from streams.store.overview import Overview

_SILENT_SECONDS = 30


def _problems(now: "Overview", prefix: str) -> list[str]:
    if not now.exists:
        return [f"Redis holds nothing under the prefix {prefix}: start `reqe run`"]
    problems = [
        f"Data was lost ({name}): {what}. Clear this with --acknowledge" for name, what in now.gaps.items()
    ]
    if now.lag_age is None or now.lag_age > _SILENT_SECONDS:
        problems.append("No worker is ingesting")
    if not now.trainer:
        problems.append("No worker is training")
    # Not by loss: where thinly voted reviews fare worse, a sound ranking can lose to a constant.
    if (agreement := now.accuracy.get("agreement")) is not None and agreement <= 0.5:
        problems.append("The model ranks new votes no better than a constant")
    return problems


def _rows(now: "Overview") -> dict[str, str]:
    model = f"version {now.model}" if now.model else "the built-in prior"
    if now.model_age is not None:
        model += f", {now.model_age:,.0f} s old"
    loss, constant, agreement = map(now.accuracy.get, ("loss", "constant_loss", "agreement"))
    accuracy = "no new votes to judge by yet"
    if loss is not None and constant is not None:
        accuracy = f"log loss {loss:.3f} (a constant has {constant:.3f})"
    if agreement is not None:
        accuracy += f", rank agreement {agreement:.3f} (a constant has 0.5)"
    return {
        "reviews": f"{now.reviews:,} of {now.items:,} items",
        "lag": "unknown" if now.lag is None else f"{now.lag:,} events, {now.lag_age:,.0f} s ago",
        "model": model + (", held by a rollback" if now.held else ""),
        "training": f"{now.untrained_changes:,} changes since it last published",
        "accuracy": accuracy,
        "refresh": f"{now.items - now.stale_items:,} of {now.items:,} items have the live model; "
        f"backlog {now.refresh_backlog:,}",
        "waiting votes": f"{now.waiting_votes:,} ({now.dropped_votes:,} dropped)",
        "dead letters": f"{now.dead_letters:,}",
    }


def status(
    ctx: typer.Context,
    acknowledge: Annotated[
        bool, typer.Option("--acknowledge", help="Clear the reports of lost data.")
    ] = False,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 if something is wrong.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show lag, counts, the model and its accuracy, and any problem.

    \b
    Examples:
      reqe status
      reqe status --check --json
    """
    from streams.store.overview import acknowledge_gaps, read_overview

    with settings_of(ctx).store() as store:
        if acknowledge:
            gaps = read_overview(store).gaps
            acknowledge_gaps(store, list(gaps))
            for name, what in gaps.items():
                say(f"Acknowledged ({name}): {what}")
        now = read_overview(store)
    problems = _problems(now, store.prefix)
    if as_json:
        print_json(asdict(now) | {"problems": problems})
    else:
        rows = _rows(now).items() if now.exists else ()
        print_table(["", ""], [*rows, *(("PROBLEM", problem) for problem in problems)])
    if check and problems:
        raise typer.Exit(1)
