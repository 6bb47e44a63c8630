"""From pandas, polars and NumPy to the parts of a table that the native module takes.

A part is `(names, matrix)` for numbers, `(name, days)` for dates, or `(name, codes, levels)` for
levels, where code 0 is a blank.
"""

import datetime
import json
import numbers
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from itertools import groupby
from typing import Any

import numpy as np

Part = tuple[Any, ...]


def is_matrix(part: Part) -> bool:
    """Tells a part of numbers, which has a list of names, from a part of dates or levels."""
    return isinstance(part[0], list)


def library(thing: Any) -> str:
    """Returns "pandas", "polars" or "" for the home of `thing`, without importing either."""
    homes = {kind.__module__.partition(".")[0] for kind in type(thing).__mro__}
    return next((name for name in ("pandas", "polars") if name in homes), "")


def is_frame(thing: Any) -> bool:
    if type(thing).__name__ == "LazyFrame":
        raise TypeError("collect() the lazy frame first")
    return isinstance(thing, Mapping) or bool(library(thing) and hasattr(thing, "columns"))


def label(value: Any) -> str:
    """Spells a level or a class as the command line would read it from a file."""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, float | np.floating):
        return np.format_float_positional(float(value) + 0.0, trim="-")
    return str(value)


def as_values(labels: list[str]) -> np.ndarray:
    """Reverses `label` if all are booleans or all are numbers, and otherwise keeps the texts."""
    texts = np.array(labels)
    if set(labels) == {"FALSE", "TRUE"}:
        return np.asarray(texts == "TRUE")
    for kind in int, float:
        with suppress(ValueError, OverflowError):
            if [label(value) for value in texts.astype(kind)] == labels:
                return texts.astype(kind)
    return texts


def to_json(options: Mapping[str, Any]) -> str:
    def plain(value: Any) -> Any:
        if hasattr(value, "tolist"):
            return value.tolist()
        if isinstance(value, Collection):
            return list(value)
        raise TypeError(f"an option cannot be {value!r}")

    labelled = dict(options)
    if options.get("positive") is not None:
        labelled["positive"] = label(options["positive"])
    if isinstance(weights := options.get("class_weight"), Mapping):
        labelled["class_weight"] = {label(name): weight for name, weight in weights.items()}
    if isinstance(gap := options.get("gap"), timedelta):
        labelled["gap"] = gap / timedelta(days=1)
    if not isinstance(options.get("time"), str | None):
        raise ValueError("time must be the name of a column of the frame")
    return json.dumps(labelled, default=plain, allow_nan=False)


def unmasked(array: Any) -> Any:
    """Turns each masked cell into a blank."""
    is_masked = isinstance(array, np.ma.MaskedArray)
    return array.astype(object).filled(np.nan) if is_masked else array


def names_of(table: Any) -> list[str]:
    if is_frame(table):
        return [str(name) for name in (table if isinstance(table, Mapping) else table.columns)]
    return [f"x{place}" for place in range(np.shape(table)[1])]


def parts_of(table: Any, only: Collection[str] | None = None) -> list[Part]:
    """Converts a frame or an array. Of a frame, it takes `only` the columns with these names."""
    if not is_frame(table):
        return parts_of_array(unmasked(table))
    names = names_of(table)
    places = [place for place, name in enumerate(names) if only is None or name.casefold() in only]
    if library(table) == "pandas":
        return parts_of_pandas(table, names, places)
    columns = list(table.values()) if isinstance(table, Mapping) else table.get_columns()
    return [part_of(names[place], columns[place]) for place in places]


def parts_of_array(array: Any) -> list[Part]:
    """The columns of an array are called x0, x1 and so on."""
    matrix = np.asarray(array)
    if matrix.ndim != 2:
        raise ValueError(
            f"the predictors must be a data frame or a 2-D array, "
            f"not a {matrix.ndim}-D {type(array).__name__}"
        )
    names = names_of(matrix)
    if matrix.dtype == np.float32:
        return [(names, matrix)]
    if matrix.dtype.kind in "fiu":
        return [(names, matrix.astype(float, copy=False))]
    return parts_of(dict(zip(names, np.asarray(array, dtype=object).T, strict=True)))


def parts_of_pandas(table: Any, names: list[str], places: list[int]) -> list[Part]:
    # pandas is slow to hand out columns one by one, so plain numbers go a run at a time.
    plain = [isinstance(kind, np.dtype) and kind.kind == "f" for kind in table.dtypes]
    parts: list[Part] = []
    for is_plain, group in groupby(places, plain.__getitem__):
        run = list(group)
        if is_plain:
            whole = len(run) == run[-1] - run[0] + 1
            block = table.iloc[:, run[0] : run[-1] + 1] if whole else table.iloc[:, run]
            parts.append(([names[place] for place in run], block.to_numpy(dtype=float)))
        else:
            parts += [part_of(names[place], table.iloc[:, place]) for place in run]
    return parts


def snapshot(parts: list[Part]) -> list[Part]:
    """Copies the arrays, so that a pickle or a worker sees them as they were at the fit."""
    return [(names, np.array(values, order="K"), *rest) for names, values, *rest in parts]


def aligned(parts: list[Part]) -> list[Part]:
    """Copies any array that is not aligned, such as a packed record, since Rust cannot read it."""
    return [(names, np.require(values, None, "A"), *rest) for names, values, *rest in parts]


def part_of(name: str, column: Any) -> Part:
    if library(column) == "pandas":
        return from_pandas(name, column)
    if library(column) == "polars":
        return from_polars(name, column)
    values = np.asarray(
        unmasked(column), dtype=object if isinstance(column, list | tuple) else None
    )
    if values.ndim != 1 and values.shape[1:] != (1,):
        raise ValueError(f"{name} must be one column, but has the shape {values.shape}")
    return from_numpy(name, values.reshape(-1))


def from_pandas(name: str, column: Any) -> Part:
    if column.dtype.name.startswith("period["):
        column = column.array.to_timestamp()
    kind = column.dtype.kind
    if kind == "M" and getattr(column.dtype, "tz", None):
        column = column.array.tz_convert(None)
    if kind in "iuf" and not isinstance(column.dtype, np.dtype):
        large = kind != "f" and bool((abs(column) > 2**53).any())
        return from_numpy(name, column.to_numpy(dtype=object if large else float, na_value=np.nan))
    if kind in "iufMm":
        return from_numpy(name, np.asarray(column))
    codes, distinct = column.factorize()
    return from_distinct(name, codes, list(distinct), as_levels=column.dtype.name == "category")


def from_polars(name: str, column: Any) -> Part:
    large = column.dtype.is_integer() and (column.cast(float).abs().max() or 0) > 2**53
    if (column.dtype.is_numeric() or column.dtype.is_temporal()) and not large:
        return from_numpy(name, column.to_numpy())
    if column.dtype.is_nested():
        raise ValueError(f"column {name!r} holds lists or structures")
    is_plain = column.dtype.is_integer() or column.dtype.to_python() is bool
    column = column if is_plain else column.cast(str)
    codes = column.rank("dense").cast(int).fill_null(0).to_numpy() - 1
    return from_distinct(name, codes, column.drop_nulls().unique().sort().to_list())


def from_numpy(name: str, values: np.ndarray) -> Part:
    kind = values.dtype.kind
    if kind == "M":
        return (name, (values - np.datetime64(0, "s")) / np.timedelta64(1, "D"))
    if kind == "m":
        values, kind = values / np.timedelta64(1, "D"), "f"
    if kind == "f" or (kind in "iu" and np.abs(values).max(initial=0) <= 2**53):
        return ([name], values.astype(float, copy=False)[:, None])
    known: dict[Any, int] = {}
    codes = np.array([known.setdefault(value, len(known)) for value in values.tolist()], dtype=int)
    return from_distinct(name, codes, list(known))


def is_blank(value: Any) -> bool:
    return (
        value is None
        or type(value).__name__ in ("NAType", "NaTType")
        or value != value
        or value == ""
    )


def from_distinct(
    name: str, codes: np.ndarray, distinct: list[Any], *, as_levels: bool = False
) -> Part:
    """Converts a column that is given as `codes` into its `distinct` values, with -1 for a blank.

    The values become numbers or dates if all of them are such, and otherwise levels.
    """
    filled = np.array([not is_blank(value) for value in distinct] + [False])
    values = [value for value, is_filled in zip(distinct, filled, strict=False) if is_filled]
    codes = (np.cumsum(filled) * filled)[codes].astype(np.uint32)
    is_number = [
        isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool)
        for value in values
    ]
    if not as_levels and all(is_number) and len(set(map(float, values))) == len(values):
        return ([name], np.array([np.nan, *values], dtype=float)[codes][:, None])
    if not as_levels and all(isinstance(value, datetime.date) for value in values):
        return from_numpy(name, np.array([None, *values], dtype="datetime64[us]")[codes])
    if not as_levels and any(is_number) and not all(is_number):
        stray = values[is_number.index(False)]
        raise ValueError(
            f"column {name!r} mixes numbers with {stray!r}; make it all numbers or a category"
        )
    return (name, codes, [label(value) for value in values])
