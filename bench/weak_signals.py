"""Simulated tables in which even the best forest has a skill of a few points.

Each function draws predictors and a target `y`. A column `exposure` makes the target a count.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator
from tables import named


def chance(random: Generator, log_odds: np.ndarray) -> np.ndarray:
    return np.where(random.logistic(size=len(log_odds)) < log_odds, "yes", "no")


def many_small_effects(random: Generator, rows: int) -> pd.DataFrame:
    x = random.standard_normal((rows, 15))
    return named(x, 0.09 * x[:, :6].sum(axis=1) + random.standard_normal(rows))


def one_small_segment(random: Generator, rows: int) -> pd.DataFrame:
    x = random.random((rows, 6))
    return named(x, 0.8 * (x[:, 0] > 0.8) * (x[:, 1] > 0.7) + random.standard_normal(rows))


def skewed_amounts(random: Generator, rows: int) -> pd.DataFrame:
    x = random.standard_normal((rows, 7))
    return named(x, random.gamma(0.4, np.exp(0.2 * x[:, 0] - 0.15 * x[:, 1])))


def heavy_tails(random: Generator, rows: int) -> pd.DataFrame:
    x = random.uniform(-2, 2, (rows, 9))
    return named(x, 0.2 * x[:, 0] ** 2 + 0.15 * x[:, 1] + random.standard_t(2.7, rows))


def rare_event(random: Generator, rows: int) -> pd.DataFrame:
    x = random.standard_normal((rows, 12))
    return named(x, chance(random, -3.2 + 0.5 * x[:, 0] + 0.6 * (x[:, 1] > 0.5)))


def related_predictors(random: Generator, rows: int) -> pd.DataFrame:
    x = random.standard_normal((rows, 1)) + random.standard_normal((rows, 10))
    return named(x, chance(random, 0.15 * (x[:, 0] + x[:, 1])))


def four_classes(random: Generator, rows: int) -> pd.DataFrame:
    x = random.standard_normal((rows, 8))
    return named(
        x, np.array(list("abcd"))[(0.35 * x[:, :4] + random.gumbel(size=(rows, 4))).argmax(axis=1)]
    )


def many_levels(random: Generator, rows: int) -> pd.DataFrame:
    x = random.standard_normal((rows, 5))
    region, agent = random.integers(30, size=rows), random.integers(300, size=rows)
    y = 0.2 * np.sin(region) + 0.12 * x[:, 0] + random.standard_normal(rows)
    return named(x, y).assign(region=pd.Categorical(region), agent=pd.Categorical(agent))


def claim_counts(random: Generator, rows: int) -> pd.DataFrame:
    x = random.standard_normal((rows, 9))
    exposure = random.uniform(0.01, 1, rows)
    rate = 0.12 * np.exp(0.3 * x[:, 0] + 0.25 * np.abs(x[:, 1]))
    return named(x, random.poisson(rate * exposure)).assign(exposure=exposure)


def claim_amounts(random: Generator, rows: int) -> pd.DataFrame:
    table = claim_counts(random, rows)
    return table.assign(y=table["y"] * random.lognormal(7 + 0.2 * table["x2"], 1))


# Each table comes with its number of training rows.
TABLES: list[tuple[Callable[[Generator, int], pd.DataFrame], int]] = [
    (many_small_effects, 5000),
    (one_small_segment, 8000),
    (skewed_amounts, 10_000),
    (heavy_tails, 20_000),
    (rare_event, 30_000),
    (related_predictors, 6000),
    (four_classes, 12_000),
    (many_levels, 15_000),
    (claim_counts, 40_000),
    (claim_amounts, 60_000),
]
