"""Ids, numbers and flags as exports spell them. A blank gives None, and nonsense a ValueError."""

import math
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from unicodedata import normalize

BLANKS = frozenset({"", "null", "none", "nan", "n/a", "na", "#n/a", "-", "\\n"})
_BLANK_IDS = frozenset({"", "NULL", "\\N"})  # "NA" and "None" can be somebody's name
_ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d[.,]\d+E\+\d+")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.'’ \u00a0\u202f])\d{3}(?:\1\d{3})*")
_STARS = re.compile(r"([\d.,]+) ?(?:(?:/|out of|of) ?\d+)? ?(?:stars?)?")


def _words(true: str, false: str) -> dict[str, bool]:
    return dict.fromkeys(true.split(","), True) | dict.fromkeys(false.split(","), False)


_BOOLEANS = _words("true,t,yes,y", "false,f,no,n")
_FLAGS = _BOOLEANS | _words("1,1.0", "0,0.0")
_VERDICTS = _BOOLEANS | _words("recommended,positive", "not recommended,negative")
_VOTES = _FLAGS | _words("+1,up,helpful,like,positive", "-1,-1.0,down,unhelpful,not helpful,dislike,negative")
_STATUSES = _FLAGS | _words(
    "approved,published,visible,active,live,public,accepted",
    "pending,submitted,rejected,hidden,spam,draft,removed,deleted,unpublished,inactive,held,flagged",
)


def _word(value: object) -> str:
    return str(value).strip().lower()


def key(value: object) -> object:
    """An id that other data joins on. Text stays as it is, with its leading zeros."""
    if type(value) is str:
        if "E+" in value and _ROUNDED_BY_A_SPREADSHEET.fullmatch(value):
            raise ValueError("a spreadsheet has rounded it, as in 1.2E+15. Export the column as text")
        value = value.strip()
        return None if value in _BLANK_IDS else value
    if isinstance(value, float | Decimal):  # pandas makes floats of a column of integers that has a gap
        number = float(value)
        if math.isnan(number):
            return None
        if number.is_integer() and (abs(number) < 2**53 or isinstance(value, Decimal)):
            return int(value)
    return value


def name(value: object) -> object:
    """An id that is only compared with its like, so two spellings of it are made one."""
    if type(value) is not str:
        return key(value)
    value = value.strip()
    if value.endswith(".0") and value[:-2].isdecimal():
        return value[:-2]
    return None if value in _BLANK_IDS else normalize("NFC", value)


def count(decimal_mark: str, value: object) -> int | None:
    if type(value) is int:
        return value
    text = _word(value)
    if text.isdecimal():
        return int(text)
    if text in BLANKS:
        return None
    if type(value) is str and (grouped := _THOUSANDS.fullmatch(text)):
        if text.partition(decimal_mark)[2] == "000":
            raise ValueError(f"{text} can be {text[:-4]} or {text[:-4]}000. Save it without separators")
        return int(text.replace(grouped[1], ""))
    number = _number(text)
    if not number.is_integer():
        raise ValueError("must be a whole number")
    return int(number)


def rating(value: object) -> float | None:
    if type(value) is int or type(value) is bool:
        return value
    if type(value) is float:
        return None if math.isnan(value) else value
    text = _word(value)
    if text.isdecimal():
        return float(text)
    if text in BLANKS:
        return None
    if text in _VERDICTS:
        return _VERDICTS[text]
    stars = _STARS.fullmatch(text)
    return _number(stars[1] if stars else text)


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise ValueError("must be a number") from None


def _flag(meanings: dict[str, bool], value: object, example: str) -> bool | None:
    word = _word(value)
    if word in BLANKS:
        return None
    if word not in meanings:
        raise ValueError(f"is not a known yes or no. Map it with the values that mean yes: {example}")
    return meanings[word]


def visible(value: object) -> bool | None:
    return _flag(_STATUSES, value, "visible=status:live|featured")


def helpful(value: object) -> bool | None:
    return _flag(_VOTES, value, "helpful=kind:up")


def deleted(value: object) -> bool | None:
    return _flag(_FLAGS, value, "deleted=status:removed")


def one_of(true_values: Iterable[str]) -> Callable[[object], bool | None]:
    """A reader of flags for which only these values mean yes."""
    words = frozenset(map(_word, true_values))
    return lambda value: None if (word := _word(value)) in BLANKS - words else word in words
