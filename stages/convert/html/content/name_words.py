"""The words that authors put in classes, ids and roles, by what they usually mark.

A word that starts with `<` is a tag or an ARIA role.
"""

from functools import lru_cache

from webstages.policies.patterns import regex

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
    "metadata": "meta metadata tags tag categories date time stats byline info datum fecha",
    "caption": "<figcaption caption credit credits legend",
    "figure": "<figure figure image img photo picture media video bild foto",
    "person": "author username user poster commenter creator nickname member profile avatar bio",
    "signature": "signature sig",
    "comment": "comment comments commentlist disqus reply replies",
    "review": "review reviews rating ratings testimonial testimonials",
    "post": "post posts message messages topic answer answers",
    "thread": "thread question discussion forum",
    "content": "content body text prose markdown rte richtext wysiwyg description entry story copy",
    "main": "<main main",
    "article": "<article article artikel articulo news blog",
    "manual": """
        doc docs documentation admonition note warning footnote footnotes highlight code example
        parameters api reference seealso
    """,
    "section": """
        <section section faq faqs accordion tab tabs details spec specs features hero intro
    """,
    "teaser": "teaser teasers excerpt",
    "lead": "lead lede standfirst dek subtitle subheadline summary abstract chapo vorspann bajada",
    "card": "card cards item items tile grid list listing results collection",
    "product": "product products price pdp",
    "carousel": "carousel slider slide slides swiper slick gallery",
    "mobile": "mobile sticky",
}
# These count inside a longer word too, as in `postmetadata` or `leserkommentare`.
STEMS = {
    "navigation": "navigat navbar menue",
    "trail": "breadcrumb brotkrum paginat backlink nextpost prevpost",
    "footer": "footer copyright disclaim disclos fusszeile rodape stopka",
    "side": "sidebar widget seitenleiste marginal rightcol leftcol",
    "consent": "cookie consent datenschutz",
    "sharing": "share shariff social addthis addtoany teilen partage compart condivi",
    "related": """
        relat recomm recomend relacion correlat verwandt empfehl aehnlich similar popular mostread
        readmore readnext meistgelesen weitere gerelateerd polecan powiazan yarpp
    """,
    "promotion": """
        newsletter subscri advert adsense sponsor affiliate werbung anzeige publici reklam abonn
        suscri spenden donat paywall nieuwsbrief
    """,
    "metadata": "metadata postmeta byline keyword taglist schlagw kategor etiquet timestamp",
    "caption": "caption bildunter bildtext legende legenda didascalia epigrafe bijschrift",
    "person": "author autor auteur",
    "comment": "comment komment coment koment reacties disqus",
    "review": "bewertung rezension recension opinie",
    "teaser": "teaser",
    "content": "content inhalt contenu contenido conteudo",
}
BITS = {kind: 1 << index for index, kind in enumerate(KINDS)}

_BIT_OF_WORD = {word: BITS[kind] for kind, words in KINDS.items() for word in words.split()}
_BIT_OF_STEM = {stem: BITS[kind] for kind, stems in STEMS.items() for stem in stems.split()}
# Words that only look as if they held a stem.
_BIT_OF_WORD |= dict.fromkeys(
    "relative relation relations relationship commentary shared shareholder authority".split(), 0
)
_STEM = regex("|".join(_BIT_OF_STEM))
_WORD = regex(r"<?[A-Z]?[a-z]{2,}")
_MAX_NAME_CHARS = 240
# Blogs put an article's subjects among its classes: `tag-cookies` marks no consent box.
# Nor is a follow-up a button to follow someone.
_SUBJECT = regex(r"(?<!\S)(?:tag-|category-|follow-up)\S*+")


def bits(kinds: str) -> int:
    """Some kinds, parted by spaces, as one bit each."""
    return sum(BITS[kind] for kind in kinds.split())


def name_words(names: str) -> set[str]:
    """`siteNav main-menu` gives `site`, `nav`, `main` and `menu`."""
    if "category-" in names or "follow-up" in names:
        names = _SUBJECT.sub("", names)
    words = _WORD.findall(names, 0, _MAX_NAME_CHARS)
    return set(words if names.islower() else map(str.lower, words))


@lru_cache(8192)
def kinds_of(word: str) -> int:
    """The kinds that one word of a name marks, as bits."""
    if word in _BIT_OF_WORD:
        return _BIT_OF_WORD[word]
    return sum({_BIT_OF_STEM[stem] for stem in _STEM.findall(word)})


CLUTTER = bits("navigation trail contents banner footer side consent overlay sharing related")
CLUTTER |= bits("promotion form controls signature")
POST = bits("post thread comment")
