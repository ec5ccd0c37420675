"""Workers as a team would write them from the stock libraries. They do less than reqe: they keep no
text, count a repeated vote twice, and never refresh a score."""

import numpy as np
import pandas as pd
from gensim.corpora import Dictionary
from gensim.models import LdaModel
from gensim.utils import simple_preprocess
from pydantic import BaseModel
from redis import Redis
from river.linear_model import LogisticRegression
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import SGDClassifier


class Event(BaseModel):
    review_id: str
    item_id: str = ""
    text: str = ""
    helpful_votes: int = 0
    total_votes: int = 0
    helpful: bool = False


def _labelled(events: list[Event]) -> tuple[list[int], list[bool], list[int]]:
    """Rows, labels and weights: a review is one example for its up-votes and one for its down-votes."""
    examples = [
        (row, label, votes)
        for row, event in enumerate(events)
        for label, votes in ((True, event.helpful_votes), (False, event.total_votes - event.helpful_votes))
        if votes > 0
    ]
    rows, labels, weights = map(list, zip(*examples or [(0, True, 1)], strict=True))
    return rows, labels, weights


class TopicsAndRiver:
    def __init__(self, sample: list[str]) -> None:
        self._words = Dictionary(map(simple_preprocess, sample))
        self._words.filter_extremes(no_below=2, keep_n=10_000)
        self._lda = LdaModel(id2word=self._words, num_topics=64, eval_every=None, random_state=0)
        self._regression = LogisticRegression()

    def predict(self, events: list[Event], learn: bool) -> np.ndarray:
        bags = [self._words.doc2bow(simple_preprocess(event.text)) for event in events]
        if learn:
            self._lda.update(bags)
        weights, _ = self._lda.inference(bags)
        shares = weights / weights.sum(axis=1)[:, None]
        if learn:
            rows, labels, votes = _labelled(events)
            self._regression.learn_many(pd.DataFrame(shares[rows]), pd.Series(labels), pd.Series(votes))
        return self._regression.predict_proba_many(pd.DataFrame(shares))[True].to_numpy()


class HashedWords:
    def __init__(self) -> None:
        self._vectoriser = HashingVectorizer(n_features=2**18, ngram_range=(1, 2))
        self._regression = SGDClassifier(loss="log_loss")

    def predict(self, events: list[Event], learn: bool) -> np.ndarray:
        features = self._vectoriser.transform(event.text for event in events)
        if learn:
            rows, labels, votes = _labelled(events)
            self._regression.partial_fit(features[rows], labels, classes=[False, True], sample_weight=votes)
        return self._regression.predict_proba(features)[:, 1]


def write_scores(redis: Redis, prefix: str, events: list[Event], predictions: np.ndarray) -> None:
    write = redis.pipeline(transaction=False)
    for event, predicted in zip(events, predictions.tolist(), strict=True):
        counts = {"helpful": event.helpful_votes, "total": event.total_votes}
        fields = {"item": event.item_id, "predicted": predicted, "score": predicted} | counts
        write.hset(f"{prefix}:review:{event.review_id}", mapping=fields)
        write.zadd(f"{prefix}:item:{event.item_id}", {event.review_id: predicted})
    write.execute()


def add_votes(redis: Redis, prefix: str, events: list[Event]) -> None:
    keys = {event.review_id: f"{prefix}:review:{event.review_id}" for event in events}
    calls = redis.pipeline(transaction=False)
    for event in events:
        calls.hincrby(keys[event.review_id], "helpful", int(event.helpful))
        calls.hincrby(keys[event.review_id], "total")
    for key in keys.values():
        calls.hmget(key, "item", "predicted", "helpful", "total")
    stored = calls.execute()[-len(keys) :]
    for (review_id, key), (item, predicted, helpful, total) in zip(keys.items(), stored, strict=True):
        score = (10 * float(predicted) + int(helpful)) / (10 + int(total))
        calls.hset(key, "score", score).zadd(f"{prefix}:item:{item}", {review_id: score})
    calls.execute()
