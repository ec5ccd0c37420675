"""A seeded shop: readable reviews whose true quality is known, and readers who vote on them."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

START = 1_700_000_000
_PRODUCTS = {
    "kettle": ["lid", "spout", "handle", "filter", "base", "thermostat", "cord", "gauge"],
    "headphones": ["headband", "battery", "microphone", "cushion", "bass", "cable", "hinge", "case"],
    "tent": ["zipper", "pole", "flysheet", "seam", "porch", "groundsheet", "peg", "vent"],
    "camera": ["lens", "sensor", "autofocus", "viewfinder", "shutter", "flash", "menu", "grip"],
    "blender": ["blade", "jug", "motor", "gasket", "dial", "tamper", "coupling", "grinder"],
    "backpack": ["strap", "buckle", "pocket", "lining", "frame", "belt", "padding", "flap"],
}
_DETAILS = [
    "After {n} weeks of daily use the {part} is {verdict}.",
    "I measured the {part} against my previous {product}, and it is {verdict} by about {n} percent.",
    "Compared with the cheaper model, the {part} feels {verdict}, although the {other} is much the same.",
    "One tip: check the {part} before the {other}, because mine was {verdict} from day {n}.",
    "I tested the {part} {n} times in cold weather and found it {verdict}.",
    "The manual says little about the {part}, which in practice is {verdict} next to the {other}.",
]
_PRAISE = ["sturdy", "reliable", "quiet", "precise", "comfortable", "lighter", "solid"]
_BLAME = ["flimsy", "loose", "noisy", "unreliable", "awkward", "heavier", "worn"]
_CHATTER = [
    "Bought it as a gift for my cousin, who lives abroad and never calls, but there you go.",
    "The courier came on Tuesday when I was out, so my neighbour took it in!!",
    "Have not opened the box yet, but I am sure it is whatever they say it is.",
    "Whatever, it is a {product}.",
    "My cat likes the packaging and has been asleep in it all weekend lol.",
    "WOW just WOW!!!",
    "I only write this because the shop keeps sending emails about a coupon.",
    "You know how it is, stuff happens.",
]
_TITLES = [
    ["Avoid", "Disappointing {part}", "Not for me"],
    ["It will do", "Mixed feelings", "Average {part}"],
    ["Love it", "Good {part}", "Would buy again"],
]


@dataclass(frozen=True)
class Written:
    event: Json
    quality: float  # the chance that a reader finds it helpful


class Shop:
    """Readers like first-hand detail and dislike chatter. With `taste` at -1 it is the other way round."""

    def __init__(self, seed: int = 0, items: int = 30, taste: float = 1.0) -> None:
        self.taste = taste
        self._random = random.Random(seed)
        products = list(_PRODUCTS)
        self.items = [f"{products[i % len(products)]}-{i // len(products) + 1}" for i in range(items)]
        self._written = 0

    def review(self, item: str | None = None, care: float | None = None) -> Written:
        """The next review, a minute after the last. `care`, from 0 to 1, is its writer's effort."""
        rng = self._random
        item = item or rng.choice(self.items)
        care = rng.random() if care is None else care
        product = item.rpartition("-")[0]
        rating = rng.choices([1, 2, 3, 4, 5], [10, 8, 12, 28, 42])[0]
        detailed = [rng.random() < care for _ in range(rng.randint(2, 7 + round(2 * care)))]
        sentences = [self._phrase(_DETAILS if detail else _CHATTER, product, rating) for detail in detailed]
        merit = 0.45 * sum(detailed) - 0.4 * detailed.count(False) - 0.4
        self._written += 1
        event = {
            "review_id": f"r{self._written}",
            "item_id": item,
            "author_id": f"a{rng.randrange(10 * self._written)}",
            "rating": rating,
            "title": self._phrase(_TITLES[(rating > 2) + (rating > 3)], product, rating),
            "text": " ".join(sentences),
            "created_at": START + 60 * self._written,
            "updated_at": START + 60 * self._written,
        }
        logit = self.taste * merit + 0.1 * (rating - 3) + rng.gauss(0, 0.3)
        return Written(event, 1 / (1 + math.exp(-logit)))

    def attention(self) -> int:
        """How many readers vote on a review: none for half of them, ten or more for one in seven."""
        return 0 if self._random.random() < 0.5 else int(self._random.lognormvariate(1.6, 1.2))

    def votes(self, review: Written, count: int | None = None) -> Iterator[Json]:
        voters = self._random.sample(range(10_000_000), self.attention() if count is None else count)
        for seconds, voter in enumerate(voters, 1):
            yield {
                "review_id": review.event["review_id"],
                "voter_id": f"v{voter}",
                "helpful": self._random.random() < review.quality,
                "voted_at": review.event["created_at"] + seconds,
            }

    def export(self, count: int) -> Iterator[Written]:
        """Reviews with their vote totals, as a site would export them."""
        for _ in range(count):
            review, total = self.review(), self.attention()
            helpful = sum(self._random.random() < review.quality for _ in range(total))
            yield Written(review.event | {"helpful_votes": helpful, "total_votes": total}, review.quality)

    def _phrase(self, templates: list[str], product: str, rating: int) -> str:
        rng = self._random
        part, other = rng.sample(_PRODUCTS[product], 2)
        verdict = rng.choice(_PRAISE if rng.uniform(1, 5) < rating else _BLAME)
        return rng.choice(templates).format(
            product=product, part=part, other=other, verdict=verdict, n=rng.randrange(2, 40)
        )
