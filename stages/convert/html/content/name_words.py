"""The words that authors put in classes, ids and roles, by what they usually mark.

A word that starts with `<` is a tag or an ARIA role.
"""

import re
from collections.abc import Iterable

KINDS = {
    "navigation": """
        <nav <navigation <menu <menubar <toolbar nav navbar navigation navbox navheader navfooter
        menu menus megamenu submenu topbar toolbar drawer offcanvas flyout dropdown skip jump
    """,
    "trail": "breadcrumb breadcrumbs crumbs pagination pager paging pagenav prev previous next",
    "contents": "toc tableofcontents outline",
    "banner": "<header <banner header masthead announcement",
    "footer": "<footer <contentinfo footer foot colophon copyright legal disclaimer disclosure",
    "side": """
        <aside <complementary aside sidebar sidebars side sidenav rail widget widgets secondary
    """,
    "consent": "cookie cookies consent gdpr ccpa onetrust cookiebot cky cmplz privacy",
    "overlay": "<dialog <alertdialog modal popup popover overlay dialog lightbox tooltip toast",
    "sharing": "share shares sharing sharedaddy social socials follow print",
    "related": """
        related recommended recommendation recommendations recirculation similar popular trending
        recent recently latest upsell upsells crosssell also outbrain taboola suggested more
    """,
    "promotion": """
        ad ads advert advertisement advertising sponsor sponsored promo promotion cta newsletter
        subscribe subscription signup optin donate paywall banner
    """,
    "form": """
        <form <search <fieldset form search login signin register filter filters facet facets sort
        sorting refinement cart minicart checkout wishlist respond feedback
    """,
    "controls": """
        action actions button buttons btn controls control vote votes voting reactions tools
    """,
    "metadata": "meta metadata tags tag categories date time stats byline info caption credit",
    "person": "author username user poster commenter creator nickname member profile avatar bio",
    "signature": "signature sig",
    "comment": "comment comments commentlist disqus reply replies",
    "review": "review reviews rating ratings testimonial testimonials",
    "post": "post posts message messages thread topic answer answers question discussion forum",
    "content": "content body text prose markdown rte richtext wysiwyg description entry story copy",
    "main": "<main main",
    "article": "<article article",
    "manual": """
        doc docs documentation admonition note warning footnote footnotes highlight code example
        parameters api reference seealso
    """,
    "section": """
        <section section faq faqs accordion tab tabs details spec specs features hero intro
    """,
    "card": "card cards item items tile teaser grid list listing results collection",
    "product": "product products price pdp",
    "carousel": "carousel slider slide slides swiper slick gallery",
    "mobile": "mobile sticky",
}
BITS = {kind: 1 << index for index, kind in enumerate(KINDS)}
BIT_OF_WORD = {word: BITS[kind] for kind, words in KINDS.items() for word in words.split()}
_WORD = re.compile(r"<?[A-Z]?[a-z]{2,}")
_MAX_NAME_CHARS = 240


def bits(kinds: Iterable[str]) -> int:
    return sum(BITS[kind] for kind in kinds)


def name_words(names: str) -> set[str]:
    """`siteNav main-menu` gives `site`, `nav`, `main` and `menu`."""
    words = _WORD.findall(names, 0, _MAX_NAME_CHARS)
    return set(words if names.islower() else map(str.lower, words))


CLUTTER = bits(
    (
        *("navigation", "trail", "contents", "banner", "footer", "side", "consent", "overlay"),
        *("sharing", "related", "promotion", "form", "controls", "signature"),
    )
)
