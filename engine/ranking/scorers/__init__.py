"""The scorers whose weighted sum ranks an item. Register a new one in `SCORERS`."""

from docentbot.engine.ranking.scorers.base import Scorer
from docentbot.engine.ranking.scorers.collaborative import (
    FollowScorer,
    PredictedRatingScorer,
    PreferenceScorer,
    RandomForestScorer,
)
from docentbot.engine.ranking.scorers.content import (
    ContentScorer,
    MarkedItemsScorer,
    NextInSeriesScorer,
)
from docentbot.engine.ranking.scorers.cross_domain import CrossDomainScorer
from docentbot.engine.ranking.scorers.explicit import (
    GenrePenaltyScorer,
    PopularityScorer,
)
from docentbot.engine.ranking.scorers.origin import OriginScorer
from docentbot.engine.ranking.scorers.request import RequestScorer
from docentbot.engine.ranking.scorers.reviews import AppealElementScorer, CriticScorer

# A pick's reasons follow this order: the most personalized first.
SCORERS: tuple[type[Scorer], ...] = (
    FollowScorer,
    RequestScorer,
    NextInSeriesScorer,
    PreferenceScorer,
    ContentScorer,
    OriginScorer,
    MarkedItemsScorer,
    CrossDomainScorer,
    AppealElementScorer,
    CriticScorer,
    PredictedRatingScorer,
    RandomForestScorer,
    PopularityScorer,
    GenrePenaltyScorer,
)
