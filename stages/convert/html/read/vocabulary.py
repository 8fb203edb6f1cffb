"""What tags and class names mean. Both engines read these tables, and nothing in them is
particular to one site: class names come from generators, highlighters and CSS frameworks."""

from webstages.policies.patterns import regex


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


HEADINGS = _set("h1 h2 h3 h4 h5 h6")

# Never content. `mjx-math` is MathJax's drawing of a formula, which also stands as MathML.
SKIPPED_TAGS = _set("""
    area base canvas datalist head link map meta mjx-math noembed noframes param rp source style
    title track wbr
""")
MEDIA_TAGS = _set("audio embed frame iframe lite-vimeo lite-youtube object video")
CONTROL_TAGS = _set("input select textarea")

# Source tag -> tag in the tree. Any tag in neither table is inline and adds no markup.
BLOCK_TAGS = {
    **{
        tag: tag for tag in HEADINGS | _set("blockquote caption dd dl dt li ol p table td th tr ul")
    },
    **dict.fromkeys(("dir", "menu"), "ul"),
    **dict.fromkeys(("figcaption", "legend", "summary"), "p"),
    **dict.fromkeys(
        _set("""
            address article aside body center details dialog div fieldset figure footer form header
            hgroup main nav noscript search section
        """),
        "div",
    ),
}
INLINE_TAGS = {
    **dict.fromkeys(("b", "strong"), "strong"),
    **dict.fromkeys(("em", "i"), "em"),
    **dict.fromkeys(("del", "s", "strike"), "del"),
    **{tag: tag for tag in ("a", "sub", "sup")},
}
CELL_TAGS = _set("td th")
CELL_ROLES = _set("cell columnheader gridcell rowheader")
TABLE_PARTS = _set("td th tr")
SECTION_TAGS = _set("article blockquote li main section td")
TITLED_TAGS = HEADINGS | {"dt"}
LABELLED_TAGS = TITLED_TAGS | {"th"}
NAVIGATION_ROLES = _set("contentinfo menu menubar navigation search")
CODE_TAGS = _set("code kbd samp tt")
PRE_TAGS = _set("listing plaintext pre xmp")
SURROUNDED_TAGS = {"q": ("“", "”"), "rt": ("(", ")"), "label": (" ", " "), "button": ("", " ")}

# For screen readers only.
SPOKEN_CLASSES = _set("""
    a-offscreen a11y-hidden assistive-text cdk-visually-hidden element-invisible
    govuk-visually-hidden is-sr-only offscreen screen-reader-only screen-reader-text screenreader
    show-for-sr slds-assistive-text sr-only sr-text u-sr-only u-visually-hidden usa-sr-only
    visually-hidden visuallyhidden VisuallyHidden
""")
HIDING_CLASSES = SPOKEN_CLASSES | _set("d-none hidden hide invisible is-hidden u-hidden")
# `hidden md:block` and `d-none d-md-flex` show on a wide screen, `hidden dark:block` in a theme.
SHOWN_SOMETIMES = regex(
    r"(?<!print):!?(?:block|flex|grid|inline|table|contents|visible|not-sr)|\bd-\w\w-[bfgit]"
)
# Styles and names are matched in lower case.
HIDING_STYLE = regex(
    r"""(?x)(?<![\w-])(?:
        display\s*:\s*none | visibility\s*:\s*(?:hidden|collapse)
      | clip\s*:\s*rect\(\s*[01](?:px)?[\s,]+[01]
      | (?:left|top|text-indent)\s*:\s*-(?:\d{4}|999) )"""
)
# These hide an element's own text, but are also set on containers whose children undo them, or
# that a script fades in.
FAINT_STYLE = regex(
    r"(?<![\w-])(?:(?:font-size|opacity)\s*:\s*0(?:\.0+)?[a-z%]*|color\s*:\s*transparent)\s*(?:;|!|$)"
)
ANIMATED_STYLE = regex(r"transform|transition|animation|will-change|background-clip")

RAISED_CLASSES = _set("align-super exponent sup super superscript")
LOWERED_CLASSES = _set("align-sub subscript")

MATH_CLASSES = _set("arithmatex katex katex-display math mwe-math-element")
# MathJax 2 draws beside the script element that holds the TeX.
MATH_DRAWING_CLASSES = _set("""
    MathJax MathJax_CHTML MathJax_Display MathJax_Preview MathJax_SVG MathJax_SVG_Display
    MJXc-display
""")
MATH_IMAGE_CLASSES = _set("formulaDsp formulaInl latex math tex")

# Highlighters that write code as rows or divs, with no `pre` around it.
CODE_BOX_CLASSES = _set("""
    CodeMirror-code ace_text-layer cm-content crayon-pre fragment js-file-line-container
    syntaxhighlighter urvanov-syntax-highlighter-pre view-lines
""")
CODE_LINE_CLASSES = _set("""
    CodeMirror-line ace_line blob-code cm-line code-line crayon-line ec-line line token-line
    urvanov-syntax-highlighter-line view-line
""")
# Dropped only if they hold nothing but numbers: the same names also mark the code around them.
GUTTER_CLASSES = _set("""
    CodeMirror-linenumber blob-num cm-gutters code-line-number crayon-nums gl gutter hljs-ln-n
    hljs-ln-numbers line-no line-num line-number line-numbers line-numbers-rows line-numbers-wrapper
    lineNumber lineno linenodiv linenos linenum linenumber ln lnt lntd
    react-syntax-highlighter-line-number rouge-gutter select-none src-line-numbers
    urvanov-syntax-highlighter-nums
""")
# Controls and hover texts that tools put into code and beside headings.
WIDGET_CLASSES = _set("""
    copy-button copybtn copybutton headerlink mw-editsection ttc twoslash-popup-container
""")

LANGUAGE_CLASS = regex(
    r"(?:^|\s)(?:language-|lang[-:]|highlight-source-|highlight-|brush:\s*|sourceCode\s+|src-|sh_)"
    r"([A-Za-z][\w+#.-]{0,29})"
)
LANGUAGE_ATTRIBUTES = ("data-language", "data-lang", "data-code-language")
# Taken from a bare class name, as in `<code class="hljs python">`.
LANGUAGES = _set("""
    bash c clojure console cpp csharp css dart diff dockerfile elixir erlang go graphql haskell html
    ini java javascript js json jsx julia kotlin lua makefile nginx ocaml perl php powershell python
    r ruby rust scala sh shell sql swift toml ts tsx typescript xml yaml
""")
NO_LANGUAGE = _set("default none nohighlight plain plaintext text txt undefined wrapper")
PERMALINK_SIGNS = frozenset("¶#§🔗⚓")
PERMALINK_WORDS = regex(r"(?i)\W?|perma(?:nent )?link\b.*|(?:direct )?link to .*|anchor|link")
# Parts of a site's machinery, which a click may open but which say nothing.
MACHINERY = regex(
    r"""(?x)menu|(?<![a-z])nav|dropdown|drawer|offcanvas|(?<!re)search|filter|(?<!re|as)sort|cart
    |basket|log-?in|sign-?[iu]|account|cookie|consent|newsletter|subscri|share|social|locale
    |language|countr"""
)
PROFILE_LINK = regex(
    r"(?i)(?:^|/)(?:u|users?|members?|memberlist|mitglieder|people|profile?s?|author)[/.?]|/[@~]"
    r"|=profile|showuser|mod=space&[^&]*+\Z|space-uid"
)
# Words by a date that is about a member, and not about a post.
OF_MEMBER = r"join|regist|since|seit\b|inscri|mitglied|注册|登录|last (?:post|seen|visit|repl|act)"
POP_UP = regex(r"modal|pop-?(?:up|over)|dialog|lightbox")
SKIP_LINK = regex(r"(?i)(?:skip|jump) to (?:the )?(?:main|content|nav|search|footer|primary)")
SOCIAL_HOSTS = regex(
    r"facebook|twitter|//x\.com|instagram|linkedin|pinterest|tiktok|whatsapp|youtube|reddit|t\.me/"
)
