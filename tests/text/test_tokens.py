import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from worker.text.bags import MAX_COUNT, Bags, bag_words
from worker.text.index import KeyIndex
from worker.text.lexicon import is_content_word
from worker.text.style import MEASURES, measure_style
from worker.text.tokens import tokenise


def words(text):
    tokens = tokenise([text])
    return [tokens.joined[begin:end] for begin, end in tokens.spans]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It's 20% lighter -- really!", ["It's", "20", "lighter", "really"]),
        ("Größe passt, très bien", ["Größe", "passt", "très", "bien"]),
        ("Отличный чайник", ["Отличный", "чайник"]),
        ("बहुत अच्छा", ["बहुत", "अच्छा"]),
        ("电池很好，快", ["电池", "池很", "很好", "快"]),
        ("iPhoneの電池", ["iPhone", "の電", "電池"]),
        ("good👍👍", ["good", "👍", "👍"]),
        ("a\x00b \ud800 c", ["a", "b", "c"]),
        (" ... ", []),
    ],
)
def test_any_script_gives_words_or_character_pairs(text, expected):
    assert words(text) == expected


def test_case_and_apostrophes_do_not_change_a_word():
    keys = tokenise(["Don't DON’T dont ÉTÉ été done"]).keys.tolist()
    assert keys[0] == keys[1] == keys[2]
    assert keys[3] == keys[4]
    assert len(set(keys)) == 3


@settings(deadline=None, derandomize=True, max_examples=200)
@given(st.lists(st.text(max_size=30), max_size=5))
def test_a_text_is_read_the_same_in_any_batch(texts):
    together = tokenise(texts)
    alone = [tokenise([text]) for text in texts]
    assert bag_words(together).split() == [bag_words(tokens).split()[0] for tokens in alone]
    assert together.tallies.tolist() == [tokens.tallies[0].tolist() for tokens in alone]


def test_bags_count_words_up_to_a_limit_and_survive_storage():
    tokens = tokenise(["lid spout Lid", "", "lid " * 1000])
    bags = Bags.join(bag_words(tokens).split())
    assert bags.starts.tolist() == [0, 2, 2, 3]
    assert bags.counts.tolist() == [2, 1, MAX_COUNT]
    assert tokens.spell(bags.keys[:2]) == ["lid", "spout"]


def test_an_index_finds_colliding_keys_and_misses_others():
    keys = np.arange(1, 50, dtype=np.uint32) << 20
    assert KeyIndex(keys).find(keys[::-1]).tolist() == list(range(49))[::-1]
    assert KeyIndex(keys).find(np.array([0, 7], np.uint32)).tolist() == [-1, -1]
    assert KeyIndex(keys[:0]).find(np.array([0], np.uint32)).tolist() == [-1]


def test_style_is_measured_per_word():
    text = tokenise(["WOW!!! It holds 2 cups, it does. Why not?", ""])
    busy, empty = measure_style(text, bag_words(text), tokenise(["BUY it", ""]))
    style = dict(zip(MEASURES, busy.tolist(), strict=True))
    assert style["length"] == pytest.approx(np.log1p(9))
    assert style["sentences"] == pytest.approx(np.log1p(3))
    assert style["variety"] == pytest.approx(8 / 9)
    assert style["exclamations"] == style["shouted"] == style["numbers"] == pytest.approx(1 / 3)
    assert style["title_shouted"] == 0.5
    assert not empty.any()


def test_content_words_are_nouns_adjectives_adverbs_and_whatever_is_not_english():
    assert all(map(is_content_word, ["kettle", "sturdy", "quickly", "wasserkocher", "电池"]))
    assert not any(map(is_content_word, ["the", "bought", "because", "don't", "2000", "ok"]))
