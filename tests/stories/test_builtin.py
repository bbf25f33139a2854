import pandas as pd
import pytest

from empathic import StoryModel, read_table
from empathic.stories.demo import EXAMPLES
from empathic.stories.table import ROLES, read_training
from empathic.tables.layout import Layout

READER = read_table(EXAMPLES / "readers.csv")["reader_story"].iloc[0]


def test_efp_loads_as_it_is(data):
    table = read_table(data("efp/anon_efp_train.csv"))
    rated, scale = read_training(table, Layout(ROLES), None)
    assert (len(rated), scale.low, scale.high) == (2422, 0, 100)
    assert rated["story"][0] == " ".join(table.iloc[0][["place_B", "why_B", "story_B"]])
    assert rated["y"][0] == 0.17


def test_the_built_in_model_knows_efps_stories_but_none_of_its_readers(data):
    result = StoryModel.load().predict_table(read_table(data("efp/anon_efp_val.csv"))[:20])
    assert (result["story_ratings"] > 0).all()
    assert (result["reader_ratings"] == 0).all()


@pytest.mark.parametrize(
    ("story", "note"),
    [
        ("sad", "very short"),
        ("婚礼", "may be Chinese"),
        ("Die Haltestelle ist nachts sehr dunkel, und ich habe dort oft Angst.", "may be German"),
        (
            "def add(a, b):\n    return a + b\n\nfor i in range(10):\n    print(add(i, 2 * i), "
            "end=', ')  # sum them\n\nclass Stack(list):\n    def push(self, item):\n        "
            "self.append(item)",
            "unlike",
        ),
    ],
)
def test_a_doubtful_story_is_scored_with_a_note(story, note):
    result = StoryModel.load().predict_table(
        pd.DataFrame({"reader_story": [READER], "story": story})
    )
    assert note in result["note"][0]
    assert 0 < result["predicted_rating"][0] < 100
