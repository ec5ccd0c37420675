"""`reqe score` and `reqe import`, and the reader's options for every command that takes files."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from streams.errors import ReqeError
from worker.cli.common import progress, say, settings_of
from worker.cli.model_flags import FeaturesOption, PresetOption
from worker.printing import iso

if TYPE_CHECKING:  # imported where they are used, so that --help starts fast
    from streams.columns import Reviews
    from streams.files.reader import EventFile, ReadOptions, Tally
    from streams.files.scores import ScoreRow
    from worker.model.options import Options

_PREDICT_ROWS = 10_000

Files = Annotated[
    list[str],
    typer.Argument(
        metavar="FILE",
        help="CSV, TSV, JSON Lines, JSON, Parquet or xlsx, plain or gzipped; - is standard input.",
        show_default=False,
    ),
]
MapOption = Annotated[
    list[str] | None,
    typer.Option(
        "--map",
        metavar="FIELD=COLUMN",
        help="Where a field is, if its column is not recognised: text=body,item_id=product.id.",
    ),
]
EncodingOption = Annotated[
    str | None,
    typer.Option("--encoding", metavar="NAME", help="If not UTF-8, such as cp1252 or utf-16."),
]
DateOrderOption = Annotated[
    Literal["dmy", "mdy", "ymd"] | None,
    typer.Option("--date-order", help="How to read 03/04/2021, if no other date shows it."),
]
StrictOption = Annotated[bool, typer.Option("--strict", help="Fail at a bad row instead of skipping it.")]


def read_reviews(
    files: Sequence[str],
    field_map: Sequence[str] | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
    strict: bool = False,
) -> "Reviews":
    """The visible reviews of these files. Prints each file's mapping, the bad rows and a closing count."""
    from streams.files.reader import Tally, review_events
    from streams.files.table import to_reviews

    tally = Tally(say)
    events = review_events(files, _read_options(field_map, encoding, date_order, strict), tally)
    reviews = to_reviews(progress(events, "Reading"))
    say(f"{tally} Reviews: {len(reviews):,}. Items: {len(set(reviews.items)):,}.")
    if not len(reviews):
        raise ReqeError("every review is deleted or hidden")
    return reviews


def _read_options(
    field_map: Sequence[str] | None, encoding: str | None, date_order: str | None, strict: bool
) -> "ReadOptions":
    from streams.files.reader import ReadOptions
    from streams.mapping.fields import parse_map

    fields = {field: source for text in field_map or () for field, source in parse_map(text).items()}
    return ReadOptions(fields, encoding or ReadOptions.encoding, date_order, strict)


def refuse_to_overwrite(files: Sequence[str], out: str) -> None:
    if out != "-" and Path(out).resolve() in (Path(file).resolve() for file in files):
        raise ReqeError(f"--out {out} would replace a file that is being read")


def score(
    ctx: typer.Context,
    files: Files,
    out: Annotated[str, typer.Option(metavar="CSV", help="Where to write; - is standard output.")] = "-",
    preset: PresetOption = None,
    features: FeaturesOption = None,
    field_map: MapOption = None,
    encoding: EncodingOption = None,
    date_order: DateOrderOption = None,
    strict: StrictOption = False,
) -> None:
    """Score the reviews in files, with no server: learn from their votes, and write a CSV.

    \b
    Examples:
      reqe score export.csv --out scores.csv
      reqe score 2023.jsonl.gz 2024.jsonl.gz --map text=body,item_id=product.id
    """
    from streams.files.scores import write_scores

    refuse_to_overwrite(files, out)
    options = settings_of(ctx, preset=preset, features=features).model_options()

    def rows() -> Iterator["ScoreRow"]:  # lazy, so that a bad --out fails before the work
        reviews = read_reviews(files, field_map, encoding, date_order, strict)
        scored = _scored(reviews, options)
        yield from scored if out == "-" else progress(scored, "Scoring", len(reviews))

    count = write_scores(rows(), out)
    if out != "-":
        say(f"Scores written to {out}: {count:,}.")


def _scored(reviews: "Reviews", options: "Options") -> Iterator["ScoreRow"]:
    import numpy as np

    from streams.files.scores import ScoreRow
    from streams.ranking import blend, class_of, region_of
    from worker.model.learner import fit

    model = fit(reviews, options)
    for start in range(0, len(reviews), _PREDICT_ROWS):
        part = reviews.take(np.arange(start, min(start + _PREDICT_ROWS, len(reviews))))
        predictions = model.predict(part)
        scores = blend(predictions.predicted, part.helpful, part.total).tolist()
        totals = part.total.astype(int).tolist()
        yield from map(
            ScoreRow,
            part.ids,
            part.items,
            scores,
            predictions.predicted.tolist(),
            predictions.text_score.tolist(),
            map(class_of, scores),
            map(region_of, totals),
            part.helpful.astype(int).tolist(),
            (None if up_only else total for up_only, total in zip(part.up_only, totals, strict=True)),
            part.created.tolist(),
        )


def import_files(
    ctx: typer.Context,
    files: Files,
    as_of: Annotated[
        str | None,
        typer.Option(
            metavar="TIME",
            help="When the vote totals held: ISO 8601, or now.",
            show_default="each file's newest time",
        ),
    ] = None,
    field_map: MapOption = None,
    encoding: EncodingOption = None,
    date_order: DateOrderOption = None,
    strict: StrictOption = False,
) -> None:
    """Send files of reviews, or of single votes, to Kafka, and create the topics if they are missing.

    Importing a file again doubles nothing, and an old file never overwrites newer events.

    \b
    Examples:
      reqe import reviews.csv votes.csv
      reqe import export.json.gz --as-of 2025-06-30T23:00:00Z
    """
    from streams.files.reader import Tally, open_events
    from streams.kafka.importer import KEEP_FOR_GOOD, send_events

    settings, tally = settings_of(ctx), Tally(say)
    options = _read_options(field_map, encoding, date_order, strict)
    stated_time = None if as_of is None else _past_time(as_of)
    with ExitStack() as stack:
        opened = [stack.enter_context(open_events(path, options)) for path in files]
        # Every file is checked before any is sent: Kafka takes nothing back.
        surveys = [_survey(file, tally) for file in opened]
        say(str(tally))
        cluster = settings.kafka()
        cluster.create_missing([*settings.reviews_topic, *settings.votes_topic], KEEP_FOR_GOOD)
        for file, (rows, newest) in zip(opened, surveys, strict=True):
            topic = (settings.votes_topic if file.holds_votes else settings.reviews_topic)[0]
            time = newest if stated_time is None else stated_time
            sent = send_events(cluster, topic, progress(file.events(Tally()), "Sending", rows), time)
            say(f"{file.name}: {sent:,} sent to {topic}, {_describe_dating(time)}")


def _survey(file: "EventFile", tally: "Tally") -> tuple[int, float]:
    """The number of usable rows, and their newest time."""
    from streams.files.reader import newest_time

    read_before = tally.read
    newest = max(map(newest_time, progress(file.events(tally), "Checking")))
    return tally.read - read_before, newest


def _past_time(text: str) -> float:
    from streams.events import to_seconds
    from streams.mapping.dates import DAY

    now = datetime.now(UTC).timestamp()
    try:
        time = now if text == "now" else to_seconds(text)
    except ValueError as error:
        raise ReqeError(f"--as-of {error}") from None
    if time > now + DAY:
        raise ReqeError("--as-of is in the future, so the totals would hide every vote until then")
    return time


def _describe_dating(time: float) -> str:
    if time:
        return f"as of {iso(time)}."
    return "with no time, so any other event about these reviews wins. --as-of dates them."
