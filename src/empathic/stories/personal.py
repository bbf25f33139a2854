"""The `personal` method: the rating model, on features of both stories."""

from dataclasses import dataclass, replace

from empathic._types import Floats, Ints
from empathic.encoders.embedded import Embedded
from empathic.stats.evaluation import Method, Predictor
from empathic.stats.rating_model import Forecast, RatingModel, Rows
from empathic.stats.splits import renumber
from empathic.stats.variances import fit_rating_model
from empathic.stories.features import PairFeatures


@dataclass(frozen=True)
class Pairs:
    """Rows of a reader and a story: their texts, and their numbers in the rating model."""

    readers: Embedded
    stories: Embedded
    person: Ints
    item: Ints

    def take(self, rows: Ints) -> "Pairs":
        readers, stories = self.readers.take(rows), self.stories.take(rows)
        return Pairs(readers, stories, self.person[rows], self.item[rows])


@dataclass(frozen=True)
class Personal:
    features: PairFeatures
    ratings: RatingModel

    @classmethod
    def fit(cls, pairs: Pairs, y: Floats) -> "Personal":
        features = PairFeatures.fit(pairs.readers, pairs.stories)
        matrix, blocks = features(pairs.readers, pairs.stories)
        return cls(features, fit_rating_model(Rows(matrix, pairs.person, pairs.item), y, blocks))

    def forecast(self, pairs: Pairs, history: Pairs, history_y: Floats) -> Forecast:
        known = (self._rows(history), history_y) if len(history_y) else None
        return self.ratings.predict(self._rows(pairs), known)

    def _rows(self, pairs: Pairs) -> Rows:
        return Rows(self.features(pairs.readers, pairs.stories)[0], pairs.person, pairs.item)


def personal_method(pairs: Pairs, y: Floats) -> Method:
    """The method in the form that the evaluation engine runs."""

    def fit(train: Ints) -> Predictor:
        numbered = replace(
            pairs, person=renumber(pairs.person, train), item=renumber(pairs.item, train)
        )
        model = Personal.fit(numbered.take(train), y[train])
        return lambda test, known: model.forecast(
            numbered.take(test), numbered.take(known), y[known]
        )

    return fit
