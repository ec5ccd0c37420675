"""The flags that choose a model, for every command that trains one."""

from typing import Annotated, Literal

import typer

PresetOption = Annotated[
    Literal["joint", "confident"] | None,
    typer.Option(
        "--preset", help="One model of all families (the default), or the thesis's median of one model each."
    ),
]
FeaturesOption = Annotated[
    str | None,
    typer.Option(
        "--features", metavar="NAMES", help="Feature families in place of the preset's: structure,tfidf,galc."
    ),
]
