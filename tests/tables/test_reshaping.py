import pytest

from empathic import EmpathicWarning, InputError
from empathic.tables.ratings import read_ratings
from empathic.tables.scale import Scale

WIDE = "participant,mine,Q4_1,Q4_2,Q4_10\n007,My park,5,,7\n7,My gym,1,2,\n"


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize("ids", [("Q4_1", "Q4_2", "Q4_10"), ("1", "2", "10")])
@pytest.mark.parametrize("wide", ["Q4_*", "q4_1, Q4_2,Q4_10"])
def test_a_wide_survey_becomes_long_and_meets_its_stories(read, file, ids, wide):
    stories = file("stories.csv", "id,story\n{},One\n{},Two\n{},Ten\n".format(*ids))
    long = read(WIDE, wide=wide, stories=stories)
    assert long[["reader", "mine", "story", "rating"]].to_numpy().tolist() == [
        ["007", "My park", "One", "5"],
        ["007", "My park", "Ten", "7"],
        ["7", "My gym", "One", "1"],
        ["7", "My gym", "Two", "2"],
    ]


def test_without_a_stories_file_the_question_is_the_story_and_the_row_is_the_reader(read):
    long = read(
        "mine,The bus stop is always dark,They stared at me in the gym\nA,5,6\nA,1,2\n", wide="The*"
    )
    assert list(long["story"][:2]) == [
        "The bus stop is always dark",
        "They stared at me in the gym",
    ]
    assert long["reader"].nunique() == 2


def test_one_question_asked_of_every_story_is_not_a_story(read):
    question = "How much do you feel for them?"
    assert "story" not in read(f"mine,{question},{question}\nA,5,6\n", wide="How*")


def test_display_order_is_no_rating_and_a_placeholder_is_no_person(read):
    with pytest.warns(EmpathicWarning, match="2 rows, and counts as no id"):
        long = read(
            "PROLIFIC_PID,Q4_1,Q4_DO_1\n{{%PROLIFIC_PID%}},5,1\n{{%PROLIFIC_PID%}},6,2\n",
            wide="Q4_*",
        )
    assert (list(long["rating"]), long["reader"].nunique()) == (["5", "6"], 2)


def test_a_bad_rating_is_named_by_its_place_in_the_wide_file(read):
    with pytest.raises(InputError, match=r'row 3, column "Q4_2": "99"'):
        read_ratings(read(WIDE.replace("1,2,", "1,99,"), wide="Q4_*"), "rating", Scale(1, 7))
    with pytest.raises(InputError, match=r'no column "Q5_\*"'):
        read(WIDE, wide="Q5_*")


def test_three_files_are_joined_and_ids_without_a_match_are_reported(read, file):
    people = file(
        "people.csv", "Participant id,reader_story,rating\n007,Park,x\n7,Gym,y\n8,Pool,z\n"
    )
    stories = file("stories.csv", "story_id,story\na,One\nb,Two\n")
    with pytest.warns(EmpathicWarning) as caught:
        table = read(
            "reader,story,rating\n7,b,5\n007,a,3\n007,c,1\n", people=people, stories=stories
        )
    assert table[["reader_story", "story", "rating", "rating (people)"]].to_numpy().tolist() == [
        ["Gym", "Two", "5", "y"],
        ["Park", "One", "3", "x"],
        ["Park", None, "1", "x"],
    ]
    first, second = (str(warning.message) for warning in caught)
    assert ("people.csv: 1 id with no match" in first, first[-4:], second[-4:]) == (
        True,
        '"8".',
        '"c".',
    )


@pytest.mark.parametrize(
    ("stories", "message"),
    [
        ("id,story\na,One\na,Other\n", "row 2 and row 3 have the same"),
        ("id,story\nx,One\n", "the same ids"),
        ("key,story\na,One\n", "--column story_id=NAME"),
    ],
)
def test_a_join_that_would_be_a_guess_is_refused(read, file, stories, message):
    with pytest.raises(InputError, match=message):
        read("story_id,rating\na,5\n", stories=file("stories.csv", stories))
