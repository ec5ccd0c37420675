"""The manual's tables and links agree with the code and with each other."""

import json
import re
from typing import get_args

import jsonschema
import pytest
from pydantic import SecretStr
from typer.testing import CliRunner

from tests.docs.pages import ROOT, blocks, first_column, names, rows
from worker.cli.app import app
from worker.settings import Settings, load_settings

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def as_variable(default):
    if isinstance(default, SecretStr):
        return default.get_secret_value()
    if isinstance(default, list | tuple | dict):
        return ",".join(default)
    if isinstance(default, bool):
        return str(default).lower()
    return "" if default is None else str(default)


def choices(annotation):
    """The strings of a Literal, however deep in a type."""
    if isinstance(annotation, str):
        return {annotation}
    return set().union(*map(choices, get_args(annotation)))


def test_every_setting_is_listed_with_its_default_and_its_choices():
    listed = {names(row[0])[0]: row for row in rows("settings.md")}
    fields = {f"REQE_{name.upper()}": field for name, field in Settings.model_fields.items()}
    assert listed.keys() == fields.keys()
    for name, field in fields.items():
        _, default, meaning = listed[name]
        assert default.strip("`") == as_variable(field.default), name
        assert choices(field.annotation) <= set(names(default + meaning)), name


def test_the_settings_file_is_valid(tmp_path):
    [example] = blocks("settings.md", "toml")
    (tmp_path / "reqe.toml").write_text(example)
    assert load_settings(tmp_path / "reqe.toml").reviews_map["item_id"] == "product.id"


@pytest.mark.parametrize(("topic", "heading"), [("reviews", "Review events"), ("votes", "Vote events")])
def test_the_printed_schema_has_the_listed_fields_and_fits_the_examples(topic, heading):
    schema = json.loads(CliRunner().invoke(app, ["schema", topic]).stdout)
    assert set(schema["properties"]) == first_column("events.md", heading)
    review, *votes = map(json.loads, blocks("events.md", "jsonl")[0].splitlines())
    for event in [review] if topic == "reviews" else votes:
        jsonschema.validate(event, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"helpful_votes": 1}, schema)


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!\w+://)([^)#\s]*)#?([^)\s]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{path}#{anchor}")
    assert not broken
