"""`reqe evaluate`."""

from dataclasses import asdict, replace
from importlib.util import find_spec
from typing import Annotated

import typer

from streams.errors import ReqeError
from worker.cli.common import AsJson, print_json, print_table, progress, settings_of
from worker.cli.files import DateOrderOption, EncodingOption, Files, MapOption, StrictOption, read_reviews


def evaluate(
    ctx: typer.Context,
    files: Files,
    splits: Annotated[int, typer.Option(min=1, metavar="N", help="How many periods.")] = 3,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same figures.")] = 0,
    as_json: AsJson = False,
    field_map: MapOption = None,
    encoding: EncodingOption = None,
    date_order: DateOrderOption = None,
    strict: StrictOption = False,
) -> None:
    """Compare reqe with other methods on your own reviews, against votes that they never saw.

    \b
    Example:
      reqe evaluate export.csv
    """
    if not find_spec("sklearn"):
        raise ReqeError("reqe evaluate needs the extra `research`: pip install 'reqe[research]'")
    options = replace(settings_of(ctx).model_options(), seed=seed)
    reviews = read_reviews(files, field_map, encoding, date_order, strict)
    from worker.research import buried, tables

    result = buried.compare(reviews, options, None, splits, progress)
    if as_json:
        print_json({name: value for name, value in asdict(result).items() if name != "held_out"})
        return
    for part in tables.buried_page(result):
        print_table(*part) if isinstance(part, tables.Table) else print(f"\n{part}")
