"""The built-in models, with their real encoders. The texts here are model-written."""

import inspect
import json
from copy import copy

import numpy as np
import pandas as pd
import pytest

from empathic import EssayModel, InputError, read_table
from empathic.essays.explain import sentences_of

MOVED = (
    "I can't stop thinking about that mother and her children. It breaks my heart that they lost "
    "everything in one night, and I wish that I could do something for them. Nobody should have to "
    "go through such pain alone. I felt sick and helpless while reading it, and close to tears."
)
UNMOVED = (
    "I didn't find this article very interesting. These things happen all the time, and the writer "
    "seems to be making a big deal out of nothing. People should plan ahead and take "
    "responsibility. I don't really have an opinion on it, and it has nothing to do with me."
)
REVIEWS = [
    "This kettle boils a full litre in about three minutes and the handle stays cool. The lid "
    "hinge feels flimsy and the cord is short, but for the price I can't complain. It arrived a "
    "day early. Four stars.",
    "The backpack fits a 15 inch laptop with room for a charger and two books. After a month the "
    "zipper started to snag, and the straps need more padding. The seller sent a replacement "
    "quickly, so I kept it.",
    "Great monitor for gaming. Colors are vivid out of the box, there is no ghosting at 144 Hz, "
    "and the stand adjusts easily. The built-in speakers are useless, so plan to buy your own. "
    "Would order again.",
]


@pytest.fixture(scope="module", params=[None, "small"])
def model(request):
    return EssayModel.load(request.param)


def test_a_moved_writer_scores_higher(model):
    moved, unmoved = model.predict([MOVED, UNMOVED])
    assert (moved > unmoved + 1.5).all()


def test_missing_texts_get_a_note_and_no_score(model):
    scored = model.predict_table(["I felt for her.", np.nan, None, pd.NA, "", "  "])
    assert list(scored["predicted_empathy"].notna()) == [True] + [False] * 5
    assert list(scored["note"][1:]) == ["no text"] * 5


def test_the_end_of_a_long_essay_counts(model):
    start = "The report described the town, the river and the people who live there. " * 47
    moved, unmoved = model.predict([start + MOVED, start + UNMOVED])[:, 0]
    assert moved > unmoved + 0.05


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("sad", "very short"),
        ("婚礼", "not in the model's language (English), and may be Chinese"),
        (
            "Es macht mich sehr traurig, dass diese Familie alles verloren hat. Ich würde ihnen "
            "gern helfen.",
            "German",
        ),
        *((review, "unlike the training texts") for review in REVIEWS),
        (inspect.getsource(json.detect_encoding), "text is"),
    ],
)
def test_a_doubtful_text_is_scored_with_a_note(model, text, note):
    scored = model.predict_table([text, MOVED])
    assert note in scored["note"][0]
    assert scored["note"][1] == ""
    assert 1 <= scored["predicted_empathy"][0] <= 7


@pytest.mark.parametrize("index", [[0, 2, 5], [2, 0, 1]])
def test_a_series_is_read_by_position_and_its_index_comes_back(model, index):
    texts = [MOVED, UNMOVED, "sad"]
    scored = model.predict_table(pd.Series(texts, index))
    assert list(scored.index) == index
    assert list(scored["predicted_empathy"]) == list(model.predict(texts)[:, 0])


def test_a_score_is_the_same_alone_among_longer_texts_and_from_the_cache(model, empty_cache):
    alone = copy(model).set_params(cache=False).predict([UNMOVED])
    among = model.predict([*(f"{MOVED} That is {n} of them." for n in range(31)), UNMOVED])[-1:]
    assert np.abs(among - alone).max() < 6e-6
    assert np.abs(model.predict([UNMOVED]) - alone).max() < 6e-6


def test_one_text_in_place_of_a_list_gets_advice(model):
    with pytest.raises(InputError, match=r"pass \[text]"):
        model.predict(MOVED)


def test_on_held_out_writers_few_essays_get_a_note_and_the_top_sentence_matters_most(data):
    table = read_table(data("news-reactions/messages.csv"))
    fitted = EssayModel(encoder="intfloat/e5-small-v2", validate=False).fit(table[:1000])
    assert np.mean(fitted.predict_table(table[1000:1600])["note"] != "") <= 0.05

    scored, random = fitted.predict_table(table[1000:1040], explain=True), np.random.default_rng(0)
    texts = [" ".join(text.split()) for text in scored["essay"]]
    without_top = [
        t.replace(top, "") for t, top in zip(texts, scored["empathy_raised_most"], strict=True)
    ]
    without_any = [t.replace(random.choice(sentences_of(t)), "") for t in texts]
    top, any_one = (
        np.nanmean(np.abs(scored["predicted_empathy"] - fitted.predict(shortened)[:, 0]))
        for shortened in (without_top, without_any)
    )
    assert top > 1.3 * any_one
