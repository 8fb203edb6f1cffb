"""Signs that a reply is a bot check and not the page that was asked for."""

from collections.abc import Mapping

_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
_SEARCHED_BYTES = 64 * 1024
_MARKUP = (
    b"<title>just a moment",
    b"attention required! | cloudflare",
    b"_cf_chl_opt",
    b"cf-browser-verification",
    b"checking your browser",
    b"enable javascript and cookies to continue",
    b"captcha-delivery.com",
    b"px-captcha",
    b"incapsula incident",
    b"pardon our interruption",
    b"vercel security checkpoint",
    b"anubis_challenge",
    b"awswafintegration.",
    b"are you a robot",
    b"not a bot",
    b"not a robot",
    b"verify you are human",
    b"verify you are a human",
    b"verify that you are human",
    b"verifying you are human",
    b"complete the captcha",
    b"unusual traffic from your",
)


def has_wall_header(headers: Mapping[str, str]) -> bool:
    return any(name in headers for name in _HEADERS)


def has_wall_markup(body: bytes) -> bool:
    """Only for errors and nearly empty pages: an article may well speak of bot checks."""
    head = body[:_SEARCHED_BYTES].lower()
    return any(sign in head for sign in _MARKUP)
