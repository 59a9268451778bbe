"""The return types of `analyze`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from opinionflow.analysis.render import render_html

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

_MAX_DISPLAYED_REVIEWS = 20  # in a notebook


class Triplet(NamedTuple):
    """A row of the `triplets` table. Offsets are code points in the caller's text, end exclusive."""

    feature: str | None
    modifier: str | None
    opinion: str
    negated: bool
    polarity: float
    salient_feature: str | None
    feature_start: int | None
    feature_end: int | None
    opinion_start: int
    opinion_end: int
    rule: str
    phrase: str = ""
    topic: str | None = None
    request: bool = False
    term_feature: str | None = None


@dataclass(frozen=True)
class Analysis:
    """One review's triplets, in text order. `reason` is the job's reject reason, or None."""

    text: str
    triplets: tuple[Triplet, ...] = ()
    reason: str | None = None

    def to_arrow(self) -> pa.Table:
        """Return a row for each triplet, as `Analyses.to_arrow` does."""
        return Analyses([self]).to_arrow()

    def to_pandas(self) -> pd.DataFrame:
        """Return a row for each triplet, as `Analyses.to_pandas` does."""
        return Analyses([self]).to_pandas()

    def _repr_html_(self) -> str:
        return render_html(self)


class Analyses(Sequence[Analysis]):
    """An `Analysis` for each text, in input order."""

    def __init__(self, items: Sequence[Analysis], pandas_index: Any = None) -> None:
        self._items = items
        self._pandas_index = pandas_index  # the index of the pandas column that the texts came from

    @overload
    def __getitem__(self, index: int) -> Analysis: ...
    @overload
    def __getitem__(self, index: slice) -> Analyses: ...
    def __getitem__(self, index: int | slice) -> Analysis | Analyses:
        if isinstance(index, slice):
            return Analyses(
                self._items[index], None if self._pandas_index is None else self._pandas_index[index]
            )
        return self._items[index]

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Analysis]:
        return iter(self._items)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Analyses) and list(self) == list(other)

    def __repr__(self) -> str:
        triplet_count = sum(len(analysis.triplets) for analysis in self)
        return f"<Analyses of {len(self):,} reviews, with {triplet_count:,} triplets>"

    def to_arrow(self) -> pa.Table:
        """Return a row for each triplet. `review` is the 0-based index of its text in the input."""
        import pyarrow as pa

        from opinionflow.mining.facts import TRIPLET_TYPE

        types = {field.name: field.type for field in TRIPLET_TYPE}
        types |= dict.fromkeys(("salient_feature", "term_feature"), pa.string())
        schema = pa.schema({"review": pa.int64()} | {name: types[name] for name in Triplet._fields})
        rows = [
            {"review": index, **triplet._asdict()}
            for index, analysis in enumerate(self)
            for triplet in analysis.triplets
        ]
        return pa.Table.from_pylist(rows, schema)

    def to_pandas(self) -> pd.DataFrame:
        """Return the rows of `to_arrow`. If the input was a pandas column, they have its index."""
        import pandas as pd
        import pyarrow as pa

        # By default, pandas converts an integer column with nulls to floats.
        frame = self.to_arrow().to_pandas(types_mapper={pa.int32(): pd.Int32Dtype()}.get)
        return (
            frame
            if self._pandas_index is None
            else frame.set_index(self._pandas_index[frame["review"].to_numpy()])
        )

    def _repr_html_(self) -> str:
        footer = (
            f"<p>… and {len(self) - _MAX_DISPLAYED_REVIEWS:,} more reviews</p>"
            if len(self) > _MAX_DISPLAYED_REVIEWS
            else ""
        )
        return "".join(map(render_html, self._items[:_MAX_DISPLAYED_REVIEWS])) + footer
