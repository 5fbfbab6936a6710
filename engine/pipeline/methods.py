"""The strategy behind each value of the `method` setting."""

from docentbot.engine.domain.profile import RankingMethod
from docentbot.engine.pipeline.movietweeters import MovieTweetersStrategy
from docentbot.engine.pipeline.single_user import DocentStrategy
from docentbot.engine.pipeline.strategy import Strategy

STRATEGIES: dict[RankingMethod, Strategy] = {
    "docent": DocentStrategy(),
    "movietweeters": MovieTweetersStrategy(),
}
