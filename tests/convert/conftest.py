import pytest

from webstages import convert

URL = "https://example.org/a/b.html"


@pytest.fixture(params=["fast", "html5lib"])
def converter(request):
    return request.param


@pytest.fixture
def document(converter):
    def document(body, content_type="text/html; charset=utf-8", **options):
        body = body.encode() if isinstance(body, str) else body
        options = {"url": URL, "converter": converter, **options}
        return convert(body, content_type=content_type, **options).unwrap()

    return document


@pytest.fixture
def markdown(document):
    return lambda *given, **options: document(*given, **options).markdown
