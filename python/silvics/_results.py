"""Results, which hold their JSON and nothing else."""

import html
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from . import _native


def table(rows: list[dict[str, Any]], columns: list[str]) -> Any:
    """A pandas data frame, or without pandas a dict of lists."""
    data = {column: [row.get(column) for row in rows] for column in columns}
    try:
        import pandas
    except ModuleNotFoundError:
        return data
    return pandas.DataFrame(data)


def framed(page: str) -> str:
    """In a frame of its own, a report's styles cannot touch the notebook's."""
    style = "width: 100%; height: 720px; border: 0"
    return f'<iframe title="silvics report" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


@dataclass(frozen=True, repr=False)
class Document:
    _json: str

    @cached_property
    def _parsed(self) -> Any:
        return json.loads(self._json)

    def __getitem__(self, key: str) -> Any:
        """A part of the JSON."""
        return self._parsed[key]

    def to_json(self) -> str:
        return self._json


class Results(Document):
    """A diagnosis, a fit's performance, or importances. Printing it shows the screen."""

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str | None:
        return framed(self.to_html()) if "findings" in self._parsed else None

    def to_text(self, *, all: bool = False) -> str:
        """The screen, or with `all` every finding and every predictor."""
        return _native.render(self._json, "all" if all else "screen")

    def to_html(self) -> str:
        return _native.render(self._json, "html")

    @property
    def performance(self) -> Any:
        rows = [{"metric": name, **figures} for name, figures in self["performance"].items()]
        return table(rows, ["metric", "value", "se", "baseline", "better", "skill", "skill_se"])

    @property
    def importance(self) -> Any:
        """A row for each measure, loss and predictor or group."""
        rows = [
            {
                **value,
                "measure": entry["measure"],
                "loss": entry["loss"],
                "predictor": value.get("group") or " + ".join(value["predictors"]),
            }
            for entry in self._parsed.get("importance", [])
            for value in entry["values"]
        ]
        extras = [
            name for name in ("mc_se", "z", "share", "by_class") if any(name in row for row in rows)
        ]
        return table(rows, ["measure", "loss", "predictor", "value", "se", "rank", *extras])

    @property
    def findings(self) -> Any:
        return table(
            self._parsed.get("findings", []),
            ["kind", "severity", "predictors", "message", "command"],
        )

    @property
    def conclusion(self) -> str:
        return str(self["conclusion"])


@dataclass(frozen=True, repr=False)
class Rendered(Document):
    _text: str
    _page: str

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return framed(self._page)

    def to_html(self) -> str:
        return self._page


class Comparison(Rendered):
    """Whether two results are comparable, and what differs."""

    @property
    def comparable(self) -> bool:
        return bool(self["comparable"])

    @property
    def differences(self) -> Any:
        return table(self["differences"], ["what", "a", "b", "breaks_comparability"])


class Sweep(Rendered):
    """Importance against correlation."""

    @property
    def table(self) -> Any:
        return table(
            self["rows"], ["correlation", "measure", "predictor", "mean", "sd", "datasets", "limit"]
        )
