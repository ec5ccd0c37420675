"""What Python and Lua must agree on: the packed records, and the constants that scripts are given.

Any change to what is stored needs a new FORMAT and a migration. docs/architecture.md lists the keys.
"""

import re
from struct import Struct

from streams import ranking

FORMAT = "1"
SEPARATOR = b"\xff"  # never occurs in UTF-8
MAX_ID_BYTES = 256

ABSENT, HIDDEN, VISIBLE = range(3)
NO_RATING = -(2**31)
RATING_UNITS = 1000  # ratings are whole thousandths, so an item's sum is the same in any order

# A stamp orders events: their time, then 2 bytes for the topic's partition and 6 for the offset.
STAMP = Struct(">dQ")
TIME = Struct(">d")  # big-endian, so that times sort as bytes

# A review's record is TALLY, FACTS, its item, the length of `about`, `about`, and its compressed text.
# status, critical, up_only, predicted; helpful and total of its totals; up, down, muted_up, muted_down
# of its single votes; the number of stored ballots; the stamp of its totals
TALLY = Struct("<BBBIIIIIIII16s")
# dated, revision, rating; times of its last delete, earliest event and creation; stamps of the review
# and of its text; the length of its item
FACTS = Struct("<BIiddd16s16sH")
ABOUT_LENGTH = Struct("<I")  # `about` is the category, the title and the author's digest, separated
# size, how many are rated, their sum, the oldest review's time; size and mean when last rescored
ITEM_STATS = Struct("<IIddId")

REVIEW_EVENT = Struct("<16sBBid")  # stamp, status, keeps the stored text, rating, created (or -1)
TOTALS_EVENT = Struct("<16sIIB")  # stamp, helpful, total, up_only
VOTE_EVENT = Struct("<1s16s8s")  # mark, stamp, the voter's digest
PREDICTION = Struct("<IIB")  # predicted and text_score in millionths, critical; the topics follow

MAX_BATCH = 400  # keeps a script near 10 ms, since the site's reads wait behind it
MAX_CHANGES = 1_000_000
KEPT_MODELS = 5
LEASE_SECONDS = 10
CLAIM_SECONDS = 10


def lua_constants() -> str:
    layouts = {
        "TALLY": TALLY,
        "FACTS": FACTS,
        "ITEM_STATS": ITEM_STATS,
        "REVIEW_EVENT": REVIEW_EVENT,
        "TOTALS_EVENT": TOTALS_EVENT,
        "VOTE_EVENT": VOTE_EVENT,
        "PREDICTION": PREDICTION,
    }
    values = {name: repr(re.sub(r"(\d+)s", r"c\1", layout.format)) for name, layout in layouts.items()} | {
        "STAMP": repr(">dHI6"),
        "FORMAT": repr(FORMAT),
        "CLASSES": "{" + ", ".join(map(repr, ranking.CLASSES)) + "}",
        "KAPPA": ranking.KAPPA,
        "EXPLICIT_VOTES": ranking.EXPLICIT_VOTES,
        "PAGE_SIZE": ranking.PAGE_SIZE,
        "NO_RATING": NO_RATING,
        "MAX_ID_BYTES": MAX_ID_BYTES,
        "MAX_CHANGES": MAX_CHANGES,
        "KEPT_MODELS": KEPT_MODELS,
        "LEASE_SECONDS": LEASE_SECONDS,
        "CLAIM_SECONDS": CLAIM_SECONDS,
    }
    return "".join(f"local {name} = {value}\n" for name, value in values.items())
