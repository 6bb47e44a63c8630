"""Results, which hold their JSON and nothing else."""

import html
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from . import _native


def framed(page: str) -> str:
    """Puts a report in an iframe, so that its styles cannot touch those of the notebook."""
    style = "width: 100%; height: 720px; border: 0"
    return f'<iframe title="silvics report" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


@dataclass(frozen=True, repr=False)
class Document:
    _json: str

    @cached_property
    def _parsed(self) -> Any:
        return json.loads(self._json)

    def __getitem__(self, key: str) -> Any:
        """Returns a part of the JSON."""
        return self._parsed[key]

    def _table(self, part: str) -> Any:
        """Returns a pandas data frame, or without pandas a dict of lists."""
        columns = json.loads(_native.table(self._json, part))
        cells = {column["name"]: column["cells"] for column in columns}
        try:
            import pandas
        except ModuleNotFoundError:
            return cells
        numbers = {column["name"]: float for column in columns if column["kind"] == "number"}
        return pandas.DataFrame(cells).astype(numbers)

    def to_json(self) -> str:
        return self._json


class Results(Document):
    """A diagnosis, a fit's performance, or importances. Printing it shows the screen."""

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str | None:
        return framed(self.to_html()) if "findings" in self._parsed else None

    def to_text(self, *, all: bool = False) -> str:
        """Returns the screen. With `all` it shows every finding and every predictor."""
        return _native.render(self._json, "all" if all else "screen")

    def to_html(self) -> str:
        return _native.render(self._json, "html")

    @property
    def performance(self) -> Any:
        return self._table("performance")

    @property
    def importance(self) -> Any:
        """A row for each measure, loss and predictor or group."""
        return self._table("importance")

    @property
    def findings(self) -> Any:
        return self._table("findings")

    @property
    def validation(self) -> Any:
        """The skill out of bag, and under each scheme that was asked for or confirmed."""
        return self._table("validation")

    @property
    def standing(self) -> str:
        """A diagnosis's `useful`, `weak`, `no_skill`, `conditional` or `invalid`."""
        return str(self["standing"])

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
        return self._table("differences")


class Sweep(Rendered):
    """Importance against correlation."""

    @property
    def table(self) -> Any:
        return self._table("sweep")
