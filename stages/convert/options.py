"""The settings of conversion, which every format is given."""

from attrs import field, frozen

from webstages.stages import options
from webstages.stages.convert.html.engines import CONVERTERS
from webstages.stages.convert.html.user_rules import selector_fault
from webstages.stages.options import IN_CACHE_KEY


def _selector(value: str | None) -> str:
    fault = selector_fault(value.strip()) if isinstance(value, str) else "it is not text"
    if fault is None:
        return str(value).strip()
    raise ValueError(f"a CSS selector, like article or .ad, #banner ({fault})")


@frozen(kw_only=True, slots=False, field_transformer=options.as_settings)
class ConvertOptions:
    """The settings that change what a body converts to."""

    converter: str = field(
        default="fast",
        converter=options.word,
        validator=options.one_of(*CONVERTERS),
        metadata=IN_CACHE_KEY,
    )
    main_content: bool = field(default=True, converter=options.switch, metadata=IN_CACHE_KEY)
    keep_selector: str | None = field(default=None, converter=_selector, metadata=IN_CACHE_KEY)
    drop_selector: str | None = field(default=None, converter=_selector, metadata=IN_CACHE_KEY)
    link_urls: bool = field(default=True, converter=options.switch, metadata=IN_CACHE_KEY)
