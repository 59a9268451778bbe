"""User options that override or supplement schema inference."""

import codecs
import math

from msgspec import Struct, field, structs

from opinionflow.errors import InputError

ROLES = ("text", "title", "pros", "cons", "review_id", "entity", "date", "rating", "rating_scale")
DATE_ORDERS = ("dmy", "mdy")
TXT_UNITS = ("file", "line")

_ENCODING_SUBSTITUTES = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le"}
# Decoding must be able to start at any line, which codecs with escape sequences do not allow.
_UNSUPPORTED_ENCODING_PREFIXES = ("iso2022", "hz", "utf-7", "utf-32", "unicode-", "raw-", "idna", "punycode")


class ReadOptions(Struct, frozen=True):
    """Options for reading input files. The serialised keys are part of the manifest's `settings`.

    Attributes:
        columns: The column name for each role (`--column`). An empty name disables the role.
        keep: The columns to copy to the output (`--keep`).
        group: The column to group reviews by (`--group`).
        date_order: One of `DATE_ORDERS`, for ambiguous dates (`--date-order`).
        rating_scale: The maximum rating, for ratings without an explicit scale (`--rating-scale`).
        encoding: The encoding of the text files that are not evidently Unicode (`--encoding`).
        txt_unit: One of `TXT_UNITS`: the part of a .txt file that is one review (`--txt-unit`).

    Raises:
        InputError: An option has an invalid value.
    """

    columns: dict[str, str] = field(default_factory=dict, name="columns")
    keep: tuple[str, ...] = field(default=(), name="keep")
    group: str | None = field(default=None, name="group")
    date_order: str | None = field(default=None, name="date_order")
    rating_scale: float | None = field(default=None, name="rating_scale")
    encoding: str | None = field(default=None, name="encoding")
    txt_unit: str | None = field(default=None, name="txt_unit")

    def __post_init__(self) -> None:
        # Callers may pass a list, which would compare unequal to the deserialised tuple.
        structs.force_setattr(self, "keep", tuple(self.keep))
        for role in self.columns:
            if role not in ROLES:
                raise InputError(f"--column has no role {role!r}. Choose from: {', '.join(ROLES)}.")
        for name in self.keep:
            if not name.strip():
                raise InputError("--keep requires a column name.")
            if self.keep.count(name) > 1:
                raise InputError(f"--keep lists the column {name!r} twice. Remove the duplicate.")
        if self.group is not None and not self.group.strip():
            raise InputError("--group requires a column name.")
        if self.encoding is not None:
            structs.force_setattr(self, "encoding", _normalize_encoding(self.encoding))
        if self.txt_unit not in (None, *TXT_UNITS):
            raise InputError(f"--txt-unit is {self.txt_unit!r}. Choose {' or '.join(TXT_UNITS)}.")
        if self.date_order not in (None, *DATE_ORDERS):
            raise InputError(f"--date-order is {self.date_order!r}. Choose dmy (day first) or mdy.")
        if self.rating_scale is not None and not 0 < self.rating_scale < math.inf:
            raise InputError(
                f"--rating-scale is {self.rating_scale:g}. Specify the maximum rating, such as 10."
            )


def _normalize_encoding(name: str) -> str:
    try:
        "text".encode(name)  # also fails for a codec that is not a text encoding, such as base64
    except LookupError, ValueError:
        raise InputError(
            f"--encoding {name!r} is unknown. Use a codec name such as cp1251, shift_jis or mac_roman."
        ) from None
    codec_name = codecs.lookup(name).name
    if codec_name.startswith(_UNSUPPORTED_ENCODING_PREFIXES):
        raise InputError(f"--encoding {name!r} is not supported. Save the input as UTF-8.")
    return _ENCODING_SUBSTITUTES.get(codec_name, codec_name)
