import random

import pytest

from streams.store.texts import compress, decompress

PROSE = {
    "English": "It boils fast and pours well, but the lid is stiff and the handle gets warm after a while. ",
    "German": "Das Wasser kocht schnell, aber der Deckel klemmt und der Griff wird nach einer Weile heiß. ",
    "Russian": "Чайник быстро закипает, но крышка открывается туго, а ручка со временем нагревается. ",
    "Greek": "Βράζει γρήγορα το νερό, αλλά το καπάκι είναι σφιχτό και η λαβή ζεσταίνεται μετά από λίγο. ",
}


def test_any_mix_of_scripts_and_lengths_comes_back_in_order():
    rng = random.Random(0)
    pieces = [*" ".join(PROSE.values()).split(), "水壶", "🫖", "\0", "aaaa", "abcdabcd"]
    texts = [" ".join(rng.choices(rng.sample(pieces, 9), k=rng.choice([0, 1, 30, 900]))) for _ in range(500)]
    assert decompress(compress(texts)) == texts


@pytest.mark.parametrize("language", PROSE)
def test_a_short_text_with_no_repeats_is_shortened(language):
    letters = random.Random(0).choices(PROSE[language], k=400)
    text = "".join(letters)
    assert len(compress([text])[0]) < 0.75 * len(text.encode())
