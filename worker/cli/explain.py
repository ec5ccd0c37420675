"""`reqe explain` and `reqe topics`: what the live model has learned."""

import time
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from streams.errors import ReqeError
from streams.ranking import KAPPA, blend
from worker.cli.common import AsJson, print_json, print_table, say, settings_of
from worker.cli.scores import published

if TYPE_CHECKING:
    from streams.columns import Reviews
    from streams.store.connection import Store
    from streams.store.scores import Scored
    from worker.model.explain import Explanation

MEANINGS = {
    "prior": "built in: length, and distance from the item's mean rating",
    "baseline": "how this site's readers vote",
    "style": "length, sentences and punctuation",
    "words": "the words of the text",
    "title": "the words of the title",
    "topics": "what the text is about",
    "rating": "the rating, beside the item's mean",
    "arrival": "how early it came, among the item's reviews",
    "item": "how this item's readers vote",
    "period": "votes on the item's reviews of the same time",
    "author": "votes on the author's reviews",
    "category": "how this category's readers vote",
    "category_words": "the words, as this category's readers take them",
    "structure": "length, parts of speech and sentiment",
    "tfidf": "the site's commonest words",
    "topic_sums": "how much it says on each topic",
    "galc": "words of emotion, by GALC's list",
    "liwc": "kinds of words, by LIWC's list",
    "empath": "kinds of words, by Empath's list",
    "inquirer": "kinds of words, by the General Inquirer's list",
    "own_votes": "takes out what its own votes taught the model",
}
_NOTICEABLE = 0.005  # a change in probability


def explain(
    ctx: typer.Context,
    review_id: Annotated[str | None, typer.Argument(metavar="ID", help="A review in Redis.")] = None,
    text: Annotated[str | None, typer.Option(help="A draft to score instead. Nothing is stored.")] = None,
    title: Annotated[str | None, typer.Option(help="The draft's title.")] = None,
    rating: Annotated[float | None, typer.Option(help="The draft's rating, on the site's scale.")] = None,
    item: Annotated[str | None, typer.Option(metavar="ID", help="The item that the draft is about.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what moved a review's score, or a draft's: by family of features, word and topic.

    \b
    Examples:
      reqe explain r42
      reqe explain --json -- -abc    an id that starts with a dash
      reqe explain --text 'The lid cracked after a week.' --rating 2 --item kettle-1
    """
    if (review_id is None) == (text is None):
        raise typer.BadParameter("give either a review's ID or --text")
    if text is None and (title, rating, item) != (None, None, None):
        raise typer.BadParameter("--title, --rating and --item describe a draft, and need --text")
    from worker.model import explain as explaining
    from worker.roles.live_model import LiveModel

    settings = settings_of(ctx)
    with settings.store() as store:
        live, model = LiveModel(settings.model_options()).current(store)
        if review_id is None:
            stored, review = None, _draft(store, item, {"text": text, "title": title, "rating": rating})
        else:
            stored, review = _stored(store, review_id)

    explanation, predictions = explaining.explain(model, review)[0], model.predict(review)
    result = {
        "review_id": review_id,
        "item_id": review.items[0] or None,
        "model": live.version,
        "score": float(blend(predictions.predicted, review.helpful, review.total)[0]),
        "text_score": float(predictions.text_score[0]),
        "helpful_votes": int(review.helpful[0]),
        "total_votes": int(review.total[0]),
        **asdict(explanation),
        "words": [{"word": word, "logit": logit} for word, logit in explanation.words],
        "published": stored and {"model": stored.model, "predicted": stored.predicted, "score": stored.score},
    }
    if as_json:
        print_json(result)
    else:
        _print_explanation(explanation)
        print("", *_summary(result, stored), sep="\n")


def _stored(store: "Store", review_id: str) -> tuple["Scored", "Reviews"]:
    import numpy as np

    from streams.store.context import stored_reviews

    scored, (review, _) = published(store, review_id), stored_reviews(store, [review_id])
    if not len(review):
        raise ReqeError(f"review {review_id} was removed while it was read")
    helpful, total = np.array([[scored.helpful_votes], [scored.total_votes]], float)
    return scored, replace(review, helpful=helpful, total=total)  # the score also counts muted voters


def _draft(store: "Store", item: str | None, fields: dict[str, object]) -> "Reviews":
    """As if it arrived now. With no item, all context is unknown, which the model takes as the usual."""
    import numpy as np

    from streams.events import review_event
    from streams.store.batch import Batch
    from streams.store.context import arriving_reviews

    batch = Batch(secret=b"")
    batch.add_review(review_event({"review_id": "draft", "item_id": item or "none"} | fields), time.time(), 0)
    draft = replace(arriving_reviews(store, batch), ids=[""])  # no stored review's votes are its own
    if not item:
        context: dict[str, Any] = dict.fromkeys(
            ("created", "rank", "item_size", "item_mean", "item_first"), np.array([np.nan])
        )
        return replace(draft, items=[""], **context)
    if not draft.rank[0]:
        say(f"Item {item} has no reviews, so the draft is scored as its first.")
    return draft


def _print_explanation(explanation: "Explanation") -> None:
    print_table(["part", "log-odds", "so far", "from"], _running_total(explanation))
    if explanation.words:
        print()
        print_table(["word", "log-odds"], ((word, f"{logit:+z.3f}") for word, logit in explanation.words))
    if explanation.topics:
        print()
        rows = (
            (t.number, f"{t.share:.0%}", f"{t.logit:+z.3f}", " ".join(t.words)) for t in explanation.topics
        )
        print_table(["topic", "of the text", "log-odds", "words"], rows)


def _running_total(explanation: "Explanation") -> Iterator[tuple[str, str, float, str]]:
    """Where every review starts, then the largest parts, each with the prediction up to there."""
    import numpy as np

    from worker.model.model import probability

    parts = explanation.parts
    names = sorted(filter(parts.get, parts), key=lambda n: (n != "prior", n != "baseline", -abs(parts[n])))
    for name, so_far in zip(names, probability(np.cumsum([parts[name] for name in names])), strict=True):
        yield name, f"{parts[name]:+z.3f}", so_far, MEANINGS[name]
    yield "predicted", f"{explanation.logit:+z.3f}", explanation.predicted, "the sum of the parts"


def _summary(result: dict[str, Any], stored: "Scored | None") -> Iterator[str]:
    predicted = result["predicted"]
    model = f"Model {result['model']}" if result["model"] else "No model is trained yet. The built-in prior"
    yield f"{model} predicts {predicted:.3f}, and {result['text_score']:.3f} from the title and text alone."
    if stored is None:
        return
    yield (
        f"With its votes, the score is ({KAPPA} × {predicted:.3f} + {stored.helpful_votes} helpful) / "
        f"({KAPPA} + {stored.total_votes} in all) = {result['score']:.3f}."
    )
    if abs(stored.predicted - predicted) >= _NOTICEABLE:
        cause = "this item's reviews as they were" if stored.model == result["model"] else "another model"
        yield f"Redis has the score {stored.score:.3f}, from {cause}, until the refresh reaches this review."


def topics(ctx: typer.Context, as_json: AsJson = False) -> None:
    """Show the live model's topics, largest first: their words, share and link with helpfulness.

    Helpfulness is what a typical text on the topic gains from its words and topic, in log-odds.

    \b
    Examples:
      reqe topics
      reqe topics --json | jq 'max_by(.helpfulness)'
    """
    from worker.model.explain import describe_topics
    from worker.roles.live_model import LiveModel

    settings = settings_of(ctx)
    with settings.store() as store:
        _, model = LiveModel(settings.model_options()).current(store)
    if not (found := sorted(describe_topics(model), key=lambda topic: -topic.share)):
        raise ReqeError(
            f"the prefix {settings.prefix} has no topics yet: the train role learns them from texts"
        )
    if as_json:
        print_json([asdict(topic) for topic in found])
    else:
        rows = ((t.number, f"{t.share:.1%}", f"{t.helpfulness:+z.2f}", " ".join(t.words)) for t in found)
        print_table(["topic", "share", "helpfulness", "words"], rows)
