"""Compare encoders and features for the story model. EFP's test split is not read."""

import sys
from dataclasses import dataclass, replace

import numpy as np
from common import efp, show
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.kernel_approximation import Nystroem

from empathic.encoders.encoder import DEFAULT_ENCODER, Encoder
from empathic.reports.format import value_text
from empathic.stats.baselines import Ratings
from empathic.stats.evaluation import cross_predict
from empathic.stats.projection import principal_components, standardizer
from empathic.stats.rating_model import Block, Rows
from empathic.stats.scoring import Scorer
from empathic.stats.splits import make_folds, renumber
from empathic.stats.variances import fit_rating_model
from empathic.stories.features import PairFeatures
from empathic.stories.fitted import training_pairs
from empathic.stories.table import ROLES, read_training
from empathic.tables.layout import Layout
from empathic.tables.scale import Scale

REPEATS = 4
COLUMNS = {
    "random": ("spearman", "mse", "coverage"),
    "person": ("spearman", "pair_accuracy"),
    "item": ("pair_accuracy",),
}


def character_ngrams(texts, used):
    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), min_df=3, sublinear_tf=True)
    svd = TruncatedSVD(64, n_iter=2, random_state=0)
    svd.fit(tfidf.fit_transform([texts.texts[number] for number in used]))
    return svd.transform(tfidf.transform(texts.texts))


def rbf_kernel(texts, used):
    standard = standardizer(texts.vectors[used])(texts.vectors)
    kernel = Nystroem(gamma=0.5, n_components=min(200, len(used)), random_state=0)
    return kernel.fit(standard[used]).transform(standard)


@dataclass(frozen=True)
class Choice:
    encoder: str = DEFAULT_ENCODER
    precision: str = "int8"
    task: str = "stories"
    part: str = ""  # one of EFP's three answers, in place of the whole story
    without: tuple[str, ...] = ()  # blocks whose names contain one of these
    extra: object = None


CHOICES = {
    "The default": Choice(),
    "No text": Choice(without=("",)),
    "No length or style": Choice(without=("length", "style")),
    "No interactions": Choice(without=("crossed", "product", "similarity")),
    "With character n-grams": Choice(extra=character_ngrams),
    "With RBF kernel features": Choice(extra=rbf_kernel),
    'Only the "why" part': Choice(part="why"),
    'Only the "modifications" part': Choice(part="story"),
    "In fp32": Choice(precision="fp32"),
    "RoBERTa-base, layers 7 to 12": Choice(task="general"),
    "all-MiniLM-L6-v2": Choice("sentence-transformers/all-MiniLM-L6-v2"),
    "e5-small-v2": Choice("intfloat/e5-small-v2"),
}


def method_of(choice, pairs, y):
    def fit(train):
        learned = PairFeatures.fit(pairs.readers.take(train), pairs.stories.take(train))
        features, blocks = learned(pairs.readers, pairs.stories)
        if choice.extra:
            for side, texts in (("person", pairs.readers), ("item", pairs.stories)):
                used = texts.take(train).used()
                raw = choice.extra(texts, used)
                added = principal_components(raw[used], 64)(raw)[texts.index]
                features = np.hstack([features, added])
                blocks.append(Block(f"extra_{side}", added.shape[1], side))
        rows = Rows(features, renumber(pairs.person, train), renumber(pairs.item, train))
        dropped = {b.name: 0 for b in blocks if any(word in b.name for word in choice.without)}
        model = fit_rating_model(rows.take(train), y[train], blocks, dropped)
        return lambda test, _: model.predict(rows.take(test))

    return fit


def measure(choice, table):
    columns = {"reader_story": f"{choice.part}_A", "story": f"{choice.part}_B"}
    whole, _ = read_training(table, Layout(ROLES), Scale(0, 100))
    rated, _ = read_training(table, Layout(ROLES, columns if choice.part else None), Scale(0, 100))
    encoder = Encoder.named(choice.encoder, choice.precision, task=choice.task)
    # Readers and stories are numbered by their whole texts, so every choice gets the same folds.
    pairs = replace(
        training_pairs(rated, encoder)[0],
        person=whole["reader_story"].factorize()[0],
        item=whole["story"].factorize()[0],
    )
    ratings = Ratings(rated["y"].to_numpy(), pairs.person, pairs.item)
    for held_out, names in COLUMNS.items():
        folds = make_folds(held_out, pairs.person, pairs.item, repeats=REPEATS)
        predicted = cross_predict(ratings, folds, method_of(choice, pairs, ratings.y)).model
        for name, estimate in Scorer(predicted).metrics(predicted, names).items():
            yield value_text(name, estimate.value)


def main():
    table, rows = efp("train", "val"), []
    for label, choice in CHOICES.items():
        rows.append([label, *measure(choice, table)])
        print(*rows[-1], file=sys.stderr, flush=True)
    header = ["Random folds: Spearman", "MSE", "Coverage", "New readers: Spearman", "Pairs"]
    show(f"5 folds, drawn {REPEATS} times", ["", *header, "Unrated stories: pairs"], rows)


if __name__ == "__main__":
    main()
