"""The configuration of a run: the user's options, merged in an append with the stored settings."""

import os
from typing import Self

from msgspec import Struct

from opinionflow import storage
from opinionflow.errors import InputError
from opinionflow.mining.mapping import FeatureList, FeatureListSource, read_feature_list
from opinionflow.mining.methods import Method
from opinionflow.results.manifest import Settings
from opinionflow.results.schemas import OutputSchema, get_kept_column_names
from opinionflow.runners.defaults import DEFAULT_MIN_FEATURES
from opinionflow.sources.options import ReadOptions

Location = str | os.PathLike[str]


class RunConfig(Struct, frozen=True, kw_only=True):
    """The options that determine a result. The manifest stores them as `Settings`."""

    method: Method = Method()
    features: FeatureList | None = None  # None means that the job discovers them
    min_features: int = DEFAULT_MIN_FEATURES
    read_options: ReadOptions = ReadOptions()

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """Restore the configuration from a manifest's `settings`."""
        features = settings.features
        return cls(
            method=Method(settings.method, settings.model, settings.extractor),
            features=None if features is None else {name: tuple(features[name]) for name in features},
            min_features=settings.min_features,
            read_options=ReadOptions(
                columns=settings.columns,
                keep=tuple(settings.keep),
                group=settings.group,
                date_order=settings.date_order,
                rating_scale=settings.rating_scale,
                encoding=settings.encoding,
                txt_unit=settings.txt_unit,
            ),
        )

    def to_settings(self, inputs: list[str]) -> Settings:
        """Convert the configuration to the settings of a run over `inputs`."""
        features, options = self.features, self.read_options
        model, extractor = self.method.model, self.method.extractor
        return Settings(
            inputs=inputs,
            method=self.method.name,
            # Store absolute paths, because the next append may have another working directory.
            model=storage.make_absolute(model) if model and os.path.isdir(model) else model,
            extractor=extractor and storage.make_absolute(extractor),
            features=None if features is None else {name: list(features[name]) for name in features},
            min_features=self.min_features,
            columns=options.columns,
            keep=list(options.keep),
            group=options.group,
            date_order=options.date_order,
            rating_scale=options.rating_scale,
            encoding=options.encoding,
            txt_unit=options.txt_unit,
        )

    @property
    def output_schema(self) -> OutputSchema:
        return OutputSchema(
            self.read_options.group is not None, get_kept_column_names(self.read_options.keep)
        )

    def with_overrides(
        self,
        method: str | Method | None,
        features: FeatureListSource | None,
        min_features: int | None,
        read_options: ReadOptions,
    ) -> RunConfig:
        """Return a copy in which each argument that is set replaces the current value.

        The column roles of `read_options` are merged with the current ones.

        Raises:
            InputError: `min_features` is less than 1, or `method` or `features` is invalid.
        """
        if min_features is not None and min_features < 1:
            raise InputError(f"--min-features is {min_features}, and must be 1 or more.")
        current_options = self.read_options
        return RunConfig(
            method=Method(method) if isinstance(method, str) else method or self.method,
            features=self.features if features is None else read_feature_list(features),
            min_features=min_features or self.min_features,
            read_options=ReadOptions(
                columns=current_options.columns | read_options.columns,
                keep=read_options.keep or current_options.keep,
                group=read_options.group or current_options.group,
                # The schema history has the order of each header, which another source must not inherit.
                date_order=read_options.date_order,
                rating_scale=read_options.rating_scale or current_options.rating_scale,
                encoding=read_options.encoding or current_options.encoding,
                txt_unit=read_options.txt_unit or current_options.txt_unit,
            ),
        )


def validate_append_config(config: RunConfig, stored_config: RunConfig, rediscover: bool) -> None:
    """Check that `config` can append to a result that was created with `stored_config`.

    Raises:
        InputError: `config` changes how the stored reviews were read, or changes `min_features` without
            `rediscover`.
    """
    old, new = stored_config.read_options, config.read_options
    # Each entry is (flag prefix, stored value, requested value).
    comparisons: list[tuple[str, object, object]] = [
        ("--keep ", old.keep, new.keep),
        ("--group ", old.group, new.group),
    ]
    # An append may add these options, to resolve an ambiguity in a new file, but may not change them.
    comparisons += [(f"--column {role}=", name, new.columns[role]) for role, name in old.columns.items()]
    if old.rating_scale:
        comparisons.append(("--rating-scale ", old.rating_scale, new.rating_scale))
    for flag, old_value, new_value in comparisons:
        if old_value != new_value:
            was_set = bool(old_value) or flag.endswith("=")  # `--column role=` sets an empty value
            old_usage = f"with {flag}{_format_value(old_value)}" if was_set else f"without {flag.strip()}"
            raise InputError(
                f"The result was made {old_usage}, and an append cannot change that to "
                f"{flag}{_format_value(new_value)}. "
                "Omit the option, or mine all the input again with --overwrite."
            )
    if config.min_features != stored_config.min_features and not rediscover:
        raise InputError(
            f"The result was made with --min-features {stored_config.min_features}, and an append keeps its "
            f"features. Add --rediscover to discover {config.min_features} or more."
        )


def _format_value(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(value)
    return f"{value:g}" if isinstance(value, float) else str(value)
