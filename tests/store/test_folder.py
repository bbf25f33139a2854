import json
import shutil
from pathlib import Path

import pytest

from empathic import InputError, StoryModel
from empathic.store.directory import Directory
from empathic.store.folder import Saved, save_model


@pytest.fixture
def folder(story_model_folder, tmp_path):
    return shutil.copytree(story_model_folder, tmp_path / "model")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_model_holds_no_text_and_no_ids(folder, ratings):
    files = contents(folder)
    assert set(files) == {"model.json", "weights.safetensors", "README.md"}
    for private in (b"person-0", b"story-0", b"grief", ratings["reader_story"][0].encode()):
        assert private not in b"".join(files.values())


def test_the_card_has_data_figures_limits_and_versions(folder):
    card = (folder / "README.md").read_text(encoding="utf-8")
    for expected in (
        "600 ratings",
        "120 readers",
        "| new readers | 0.",
        "Terms",
        "not for diagnosis",
        "Recipe 1",
    ):
        assert expected in card


@pytest.mark.parametrize("file", ["model.json", "weights.safetensors"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b[: len(b) // 2],
        lambda b: b"",
        lambda b: b"[]",
        lambda b: b.replace(b"e", b"a", 40),
    ],
    ids=["truncated", "empty", "other content", "edited"],
)
def test_a_damaged_file_is_named(folder, file, damage):
    (folder / file).write_bytes(damage((folder / file).read_bytes()))
    with pytest.raises(InputError, match=f"{file} is missing, damaged"):
        StoryModel.load(folder)


def test_a_newer_format_is_refused_with_advice(folder):
    (folder / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match=r"format 99.*Upgrade empathic"):
        StoryModel.load(folder)


def test_a_later_method_or_recipe_is_refused_with_advice(story_model, folder):
    saved = story_model._fitted.to_saved()
    recipe = saved.settings["encoder"] | {"version": 2, "stride": 8}
    for change in ({"method": "later"}, {"encoder": recipe}):
        save_model(folder, "stories", Saved(saved.settings | change, saved.arrays), "")
        with pytest.raises(InputError, match="Upgrade empathic"):
            StoryModel.load(folder)


def test_saving_never_replaces_other_files(story_model, folder, tmp_path):
    (folder / "notes.txt").write_text("mine")
    story_model.save(folder)
    assert (folder / "notes.txt").read_text() == "mine"
    for occupied in (tmp_path, folder / "notes.txt"):
        with pytest.raises(InputError, match="not a saved model"):
            story_model.save(occupied)


def test_a_model_for_another_task_is_not_replaced(essay_model, folder):
    with pytest.raises(InputError, match="holds a model for stories"):
        essay_model.save(folder)


def test_a_failed_save_leaves_the_earlier_model(story_model, folder, monkeypatch):
    before, write = contents(folder), Path.write_bytes

    def full_disk(path, data):
        write(path, data[:10])
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full_disk)
    with pytest.raises(InputError, match="No space left"):
        story_model.save(folder)
    assert contents(folder) == before
    assert list(folder.parent.iterdir()) == [folder]


def test_an_id_decides_where_both_sides_have_one_and_otherwise_the_text():
    known, numbers = Directory.of(
        [("007", "a"), ("7", "same"), ("8", "same"), ("", "b"), ("007", "c")]
    )
    assert list(numbers) == [0, 1, 2, 3, 0]
    asked = [
        ("007", "other"),
        ("", "c"),
        ("9", "b"),
        ("10", "a"),
        ("", "same"),
        ("10", ""),
        ("", ""),
        ("", ""),
    ]
    assert list(known.look_up(asked)) == [0, 0, 3, 4, 5, 4, 6, 7]
    assert list(known.look_up([("11", "")])) == [4]  # looking up has added nobody
