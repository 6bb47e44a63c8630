"""A fast random forest that explains its own results."""

from typing import TYPE_CHECKING, Any

from ._api import compare, diagnose, fit, load, sweep
from ._forest import Forest, Model
from ._native import VERSION as __version__
from ._native import InternalError
from ._results import Comparison, Results, Sweep

if TYPE_CHECKING:
    from ._estimators import RandomForestClassifier as RandomForestClassifier
    from ._estimators import RandomForestRegressor as RandomForestRegressor

__all__ = [
    "Comparison",
    "Forest",
    "InternalError",
    "Model",
    "Results",
    "Sweep",
    "__version__",
    "compare",
    "diagnose",
    "fit",
    "load",
    "sweep",
]


def __getattr__(name: str) -> Any:
    """The estimators are imported on first use, since only they need scikit-learn."""
    if name not in ("RandomForestClassifier", "RandomForestRegressor"):
        raise AttributeError(f"module 'silvics' has no attribute {name!r}")
    try:
        from . import _estimators
    except ModuleNotFoundError as error:
        raise ImportError(f"{name} needs scikit-learn: pip install 'silvics[sklearn]'") from error
    return getattr(_estimators, name)
