import html
import json
import pickle
from urllib.parse import quote, quote_plus, unquote

from hypothesis import example, given
from hypothesis import strategies as st

from webstages.policies import Secret
from webstages.policies.secret import scrub

ECHOES = {
    "plain": str,
    "url": lambda text: quote(text, safe=""),
    "form": quote_plus,
    "url_in_url": lambda text: quote(quote(text, safe="")),
    "json": lambda text: json.dumps(text)[1:-1],
    "json_in_json": lambda text: json.dumps(json.dumps(text)[1:-1])[1:-1],
    "html": html.escape,
    "html_in_html": lambda text: html.escape(html.escape(text)),
    "references": lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
    "python": lambda text: ascii(text)[1:-1],
}
TOKENS = st.text("aB3/+-_", min_size=8, max_size=12)


@given(st.text("abc/+", min_size=4), st.text("abc/+ "))
def test_a_secret_is_never_shown(value, around):
    secret = pickle.loads(pickle.dumps(Secret(value)))
    assert (f"{secret} {secret!r}", secret.reveal()) == ("[hidden] [hidden]", value)
    assert value not in scrub(around + value + around, [secret])


def test_scrubbing_finds_quoted_and_nested_secrets():
    secrets = [Secret("b"), Secret("a/b+Xc")]
    assert scrub("a/b+Xc, a%2Fb%2BXc", secrets) == "[hidden], [hidden]"


@given(st.text("aB3/+=&<'\"\\ é%", max_size=6))
@example("/+=&<'\" é")
def test_an_echo_is_hidden_as_the_standard_library_escapes_it(middle):
    value = f"k{middle}z"
    for name, echo in ECHOES.items():
        assert scrub(f"({echo(value)})", [Secret(value)]) == "([hidden])", name


@given(TOKENS, st.sampled_from(["Bearer {}", "lang=en; session={}; a=b", 'a="{}",b']))
@example("aB3%2Fabcd", "Bearer {}")
@example("12345678", "a=b;session={}")
def test_a_token_is_hidden_without_the_rest_of_its_header(token, header):
    secrets = [Secret(header.format(token))]
    assert scrub(f"({token}) ({unquote(token)})", secrets) == "([hidden]) ([hidden])"


@given(st.text("aB3 []%&", max_size=20))
@example("Bearer 1234567 preference ZZZZZZZZ")
def test_text_that_echoes_nothing_stays_as_it_is(text):
    secrets = [Secret(""), Secret("Bearer zzzzzzzz"), Secret("preference=1234567; z=z")]
    assert scrub(text, secrets) == text


def test_a_lone_surrogate_and_a_swapped_plus_are_hidden_too():
    assert scrub("a\ud800 b c", [Secret("a\ud800"), Secret("b+c")]) == "[hidden] [hidden]"
