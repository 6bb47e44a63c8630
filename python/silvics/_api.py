"""The package's functions. Options have the command line's names: `min_leaf` for `--min-leaf`."""

import os
from pathlib import Path
from typing import Any

from . import _native
from ._forest import Forest, Model
from ._frames import Part, is_frame, names_of, part_of, parts_of, to_json
from ._results import Comparison, Results, Sweep

IMPORTANCE_OPTIONS = _native.importance_options()
COLUMN_ROLES = _native.column_roles()


def is_own_column(values: Any, data: Any) -> bool:
    """Tells whether a series is a column of the frame, which must then not be a predictor too."""
    name = getattr(values, "name", None)
    if not is_frame(data) or str(name) not in names_of(data) or name not in data:
        return False
    return type(data[name]) is type(values) and bool(values.equals(data[name]))


def new_column_name(role: str, values: Any, taken: set[str]) -> str:
    """Names a column after its series or else its role, avoiding the names that are `taken`."""
    name = getattr(values, "name", None)
    if not isinstance(name, str) or not name:
        name = "y" if role == "target" else role
    while name in taken:
        name += "_"
    return name


def assemble(data: Any, y: Any, options: dict[str, Any]) -> list[Part]:
    """Returns the table, plus a column for each role that was given as values.

    In `options`, those values are replaced by the name of their column.
    """
    if y is not None and options.get("target") is not None:
        raise ValueError("give y or target, not both")
    if y is not None:
        options["target"] = y
    if options.get("target") is None:
        raise ValueError("name the column to predict with target=, or give its values as y")
    parts = parts_of(data)
    taken = set(names_of(data))
    for role in COLUMN_ROLES:
        values = options.get(role)
        if values is None or isinstance(values, str):
            continue
        if is_own_column(values, data):
            options[role] = str(values.name)
        else:
            options[role] = new_column_name(role, values, taken)
            taken.add(options[role])
            parts.append(part_of(options[role], values))
    return parts


def fit(data: Any, y: Any = None, **options: Any) -> Forest:
    """Fits a forest to a frame with `target=` naming a column, or to predictors and `y`."""
    if misplaced := [name for name in IMPORTANCE_OPTIONS if name in options]:
        raise ValueError(f"{misplaced[0]} is an option of importance and diagnose, not of fit")
    return Forest(assemble(data, y, options), options)


def diagnose(data: Any, *xy: Any, **options: Any) -> Results:
    """Tells whether OOB performance can be trusted, where the measures disagree, and why.

    Call it as `diagnose(frame, target="y")`, `diagnose(x, y)`, or `diagnose(forest, x, y)` with a
    fitted scikit-learn forest and its training data.
    """
    measures = {name: options.pop(name) for name in IMPORTANCE_OPTIONS if name in options}
    if isinstance(data, Forest) or hasattr(data, "get_params"):
        from ._scikit import adopt

        test = options.pop("test", None)
        return adopt(data, xy, options).diagnose(test=test, **measures)
    if len(xy) > 1:
        raise TypeError(
            "give diagnose a frame and target=, or x and y, or a fitted forest, x and y"
        )
    parts = assemble(data, xy[0] if xy else options.pop("y", None), options)
    return Forest(parts, options, for_diagnosis=True).diagnose(**measures)


def compare(a: Results | str | os.PathLike[str], b: Results | str | os.PathLike[str]) -> Comparison:
    """Compares two results, or the files that they were saved in as JSON."""
    texts = [
        given.to_json() if isinstance(given, Results) else Path(given).read_text("utf-8")
        for given in (a, b)
    ]
    return Comparison(*_native.compare(*texts))


def sweep(*, threads: int | None = None, **options: Any) -> Sweep:
    """Simulates how each measure responds to correlation between two predictors."""
    return Sweep(*_native.sweep(to_json(options), threads))


def load(path: str | os.PathLike[str]) -> Model | Results:
    """Opens a model, or results, that any interface of silvics saved."""
    content = Path(path).read_bytes()
    if not content.lstrip().startswith(b"{"):
        return Model(_native.Saved(content))
    results = Results(content.decode())
    results.to_text()  # This raises now, rather than on first use, if the JSON is not a result.
    return results
