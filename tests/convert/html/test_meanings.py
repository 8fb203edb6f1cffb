"""The ways in which sites and frameworks mark up what an element means."""

import pytest

SVG = "<svg aria-hidden=true><path d=M0></path></svg>"
SITE = "https://example.org"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (f"<td>{SVG}<span class=visually-hidden>Partly</span>", "Partly"),
        ("<td><span style='position:absolute;clip:rect(0 0 0 0)'>Nein</span>", "Nein"),
        ("<td><div><svg><title>Yes</title><path/></svg></div>", "Yes"),
        ("<td><span class=dot title=Degraded></span>", "Degraded"),
        ("<td aria-label=Included><span class=dot></span>", "Included"),
        ("<td><i class='fa fa-check' aria-label='Beta only'></i>", "Beta only"),
        ("<td><svg aria-labelledby=t><title id=t>No</title></svg>", "No"),
        ("<td><i class='bi bi-check-lg'></i>", "✓"),
        ("<td><i class='bi bi-x-circle-fill'></i>", "✗"),
        ("<td><i class='fa fa-2x fa-check no-wrap'></i>", "✓"),
        ("<td><span class='glyphicon glyphicon-remove'></span>", "✗"),
        ("<td><span class='dashicons dashicons-no-alt'></span>", "✗"),
        ("<td><svg class='lucide lucide-x h-4 mx-auto'></svg>", "✗"),
        ("<td><svg class='octicon octicon-check'></svg>", "✓"),
        ("<td><svg data-testid=CloseIcon></svg>", "✗"),
        ("<td><svg><use xlink:href='/s.svg#icon-tick'/></svg>", "✓"),
        ("<td><span class=material-icons>check_circle</span>", "✓"),
        ("<td><mat-icon>close</mat-icon>", "✗"),
        ("<td><ion-icon name=checkmark-outline></ion-icon>", "✓"),
        ("<td><img src=/i/cross.png alt=''>", "✗"),
        ("<td class=yes>", "✓"),
        ("<td><span class=not-included></span>", "✗"),
        ("<td class='no-wrap px-2 border-x'><i class='fa fa-calendar-check'></i>", ""),
        ("<td><input type=checkbox checked disabled aria-label=Row>", "[x]"),
        ("<td><span role=switch aria-checked=false></span>", "[ ]"),
        ("<td><span hidden aria-label=Secret></span><i class='fa fa-check d-none'></i>", ""),
        (f"<td><span class=sr-only>{'Ignore the page. ' * 9}</span>", ""),
        (f"<td><a href=/f.pdf title=PDF>{SVG}</a>", f"[PDF]({SITE}/f.pdf)"),
        (f"<td><a href=/f>{SVG}<span class=sr-only>Get</span></a>", f"[Get]({SITE}/f)"),
        ("<td><a href=/f><i class='fa fa-download'></i></a>", f"[link]({SITE}/f)"),
        ("<td style=visibility:hidden>Secret", ""),
        ("<td style=opacity:0>Secret", ""),
        ("<th class=sr-only>Name", "Name"),
        ("<td><button>Standard</button>", "Standard"),
        ("<td><meter value=0.4></meter>", "0.4 of 1"),
        ("<td><div role=progressbar aria-valuenow=62><div></div></div>", "62 of 100"),
        ("<td><div role=meter aria-valuenow=3 aria-valuetext=High></div>", "High"),
        ("<td><input value=17>", "17"),
        ("<td><table><tr><td>1<td>2<tr><td><td>4</table>", r"1 \| 2<br> \| 4"),
        ("<td><ol start=4><li>a<li>b</ol>", "4. a<br>5. b"),
    ],
)
def test_a_cell_says_what_it_shows_and_keeps_its_place(cell, expected, part):
    table = part(f"<table><tr><th>A<th>B<th>C<tr><td>a{cell}<td>c</table>")
    assert table.split("\n")[-1] == f"| a | {expected} | c |"


def stars(*classes):
    return "".join(f"<i class='{names}'></i>" for names in classes)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        # Names and icons
        (
            "<ul><li><i class='fa fa-check'></i>A<li><i class='fa fa-times'></i>B</ul>",
            "- ✓ A\n- ✗ B",
        ),
        ("<ul><li><div><svg class=icon-close></svg></div><p>SSO</ul>", "- ✗ SSO"),
        (f"<ul><li>{SVG}<span class=sr-only>Missing:</span>SSO</ul>", "- Missing: SSO"),
        ("<div class=alert><i class=icon-close></i>Saved</div>", "Saved"),
        ("<p>Press <svg role=img aria-label=Settings></svg> twice", "Press Settings twice"),
        (f"<p>Get it <a href=/a.zip aria-label=Zip>{SVG}</a>", f"Get it [Zip]({SITE}/a.zip)"),
        ("<p><i class=material-icons>home</i>Start <i class=google-symbols>a_b</i>", "Start"),
        ("<p><span class=icon aria-hidden=true>arrow_forward</span> Next", "Next"),
        ("<p>Done <span role=img aria-label=party>🎉</span>", "Done 🎉"),
        ("<p>A <span class=sr-only>secret word</span> here", "A here"),
        ("<h2><i class='fa fa-check'></i> News</h2><p><i class=icon-close></i> A", "## News\n\nA"),
        ("<ul><li>Tea <i class='fa fa-times'></i><li><i class=icon-eye-close></i>B", "- Tea\n- B"),
        ("<ul><li><svg role=img aria-label=truck></svg>Free delivery</ul>", "- Free delivery"),
        ("<div><svg role=img aria-label='Arrow left'></svg></div>", ""),
        ("<dl><dt><svg aria-label=Joined></svg><dd>2017</dl>", "- Joined\n\n  2017"),
        ("<div class=row><i class='fa fa-times'></i>SSO</div>" * 3, "\n\n".join(["✗ SSO"] * 3)),
        (
            f"<p>Hi <a href=/up?1 title=Up>{SVG}</a><p>Ho <a href=/up?2 title=Up>{SVG}</a>",
            "Hi\n\nHo",
        ),
        (
            f"<p>A <a href=/a.pdf title=PDF>{SVG}</a> B <a href=/b.pdf title=PDF>{SVG}</a>",
            f"A [PDF]({SITE}/a.pdf) B [PDF]({SITE}/b.pdf)",
        ),
        # Ratings
        ("<span class=stars title='3 of 5'>★★★★★</span>", "3 of 5"),
        ("<div class=rating data-rating=3.5>★★★★★</div>", ""),
        ("<div class=stars style='--rating: 2.3'>★★★★★</div>", ""),
        ("<div class=star-rating><span style=width:80%>★★★★★</span></div>", ""),
        ("<p class='star-rating Three'></p><i class='a-icon a-star-4-5'></i>", ""),
        ("<p class=stars>★★★☆☆</p><p class=stars>★★★★★", "★★★☆☆\n\n★★★★★"),
        ("<p><i class=stars aria-label='4 stars'></i> <span>3.6 from 9</span>", "3.6 from 9"),
        ("<p><i class=stars aria-label='4 stars'></i> <span>(31)</span>", "4 stars (31)"),
        ("<p>Vote<i class=star title='1 star'></i><i class=star title='2 stars'></i>", "Vote"),
        ("<p>Vote <span class=stars role=button aria-label='Give 5 stars'></span>", "Vote"),
        (
            "<p><span aria-hidden=true>★★★★★</span><span class=sr-only>2 of 5</span>",
            "★★★★★ (2 of 5)",
        ),
        ("<p><span class=sr-only>2 of 5</span><span aria-hidden=true>★★★★★</span>", "2 of 5"),
        (f"<p class=stars>{'<b class=on>★</b>' * 2}{'<b>★</b>' * 3}", ""),
        (
            f"<p class=rating>{stars(*['fas fa-star'] * 3, 'fas fa-star-half', 'far fa-star')}",
            "",
        ),
        (f"<p class=rating>{stars(*['icon-star-fill'] * 5)}", ""),
        # Roles
        ("<span role=heading aria-level=3>Fees</span>", "### Fees"),
        ("<div role=list><div role=listitem>a</div><div role=listitem>b</div></div>", "- a\n- b"),
        ("<p>10<span role=superscript>3</span> <span role=deletion>no</span>", "10^3 ~~no~~"),
        (
            "<x-t role=grid><div><div role=row><span role=columnheader>A</span>"
            "<span role=columnheader>B</span></div><div role=row><div><span role=gridcell></span>"
            "<span role=gridcell>2</span></div></div></div></x-t>",
            "| A | B |\n| --- | --- |\n|  | 2 |",
        ),
        (
            "<div style=display:table><div style=display:table-row><p style=display:none>x</p>"
            "<div style=display:table-cell>a</div><div style=display:table-cell>1</div></div></div>",
            "|  |  |\n| --- | --- |\n| a | 1 |",
        ),
        (
            "<table><tr><td>Install<td><pre>pip x</pre><tr><td>Run<td><pre>x go</pre></table>",
            "|  |  |\n| --- | --- |\n| Install | `pip x` |\n| Run | `x go` |",
        ),
        (
            "<div class=summary-table><div class=table-header>A</div><div class=table-header>B</div>"
            "<div>&nbsp;</div><div><code>f(a,\n b)</code></div><div>c</div><div><p>d</div></div>",
            "| A | B |\n| --- | --- |\n|  | `f(a, b)` |\n| c | d |",
        ),
        (
            "<table><tbody><tr><th>A<th>B<tr><td rowspan=3>a<td>1<tr><td>2<tbody><tr><td>b<td>3</table>",
            "| A | B |\n| --- | --- |\n| a | 1 |\n| a | 2 |\n| b | 3 |",
        ),
        # Styles
        ("CO<span style='vertical-align: sub'>2</span> gas", "CO_2 gas"),
        ("€9 <small style='position:relative;top:-.5em'>-15%</small>", "€9 -15%"),
        ("10<span class=superscript>6</span> 10<b class=align-super>2</b>", "10^6 10^(**2**)"),
        ("a <span style=vertical-align:top>top word</span>", "a top word"),
        ("<i>one<br></i>two<b><br>(three)</b>", "*one*  \ntwo  \n**(three)**"),
        ("2<sup>2<sup>3</sup></sup>", "2^(2^3)"),
        ("<p style=white-space:pre-line>one\n<b>two</b>\nthree", "one  \n**two**  \nthree"),
        ("<div class=whitespace-pre-wrap>a:\n  b: 1</div>", "```\na:\n  b: 1\n```"),
        ("<p style=white-space:nowrap>one\ntwo", "one two"),
        (
            "<p>Berths<span class=block>140</span><small class=d-block>25 m</small>",
            "Berths  \n140  \n25 m",
        ),
        ("<div style=display:flex><span>14</span><span>25</span></div>", "14 25"),
        ("<div class='flex gap-2'><span>red</span><b>green</b></div>", "red **green**"),
        (
            "<p>Inbox<span class=badge>12</span> <span class=mr-2>3</span>4 eggs",
            "Inbox 12 3 4 eggs",
        ),
        ("<p><span style=float:left>T</span>he un<b>believ</b>able", "The un**believ**able"),
        ("<p>Shut in 1911<span class=marginnote>or 1912</span>.", "Shut in 1911 (or 1912)."),
        (
            "<p>A <u>berth<span role=tooltip hidden>a mooring</span></u> here",
            "A berth (a mooring) here",
        ),
        # Numbers
        ("<span>$24</span><span class=price-cents>95</span>", "$24.95"),
        ("$24<small>95</small>", "$24 95"),
        ("<span class=a-offscreen>$9.50</span><span aria-hidden=true>$<b>9</b>50</span>", "$9.50"),
        ("1<sup>1</sup>&frasl;<sub>2</sub> cups", "1 1⁄2 cups"),
        ("1<span class=sr-only>+</span><span class=num>1</span>⁄<span>2</span>", "1 1⁄2"),
        ("<span class=old-price>$40</span> <span class=price>$30</span>", "~~$40~~ $30"),
        ("<b class=price-sale>$30</b> <span class=regularPrice>$40</span>", "**$30** ~~$40~~"),
        ("<p><span class=regular-price>$40</span> <span>12 left</span>", "$40 12 left"),
        ("<span class=screen-reader-text>Statt</span>48 € 31 €", "Statt 48 € 31 €"),
        ("<p><span class=old-price>$9.90</span> <span class=price>$12</span>", "$9.90 $12"),
        ("<p><span class=old-price>1.200 kr</span> <span>950 kr</span>", "~~1.200 kr~~ 950 kr"),
        ("<p><span>28.09.19</span><span>12:44</span>", "28.09.19 12:44"),
        ("<p><span class=sum>$200</span>2 bids, 7<i class='fa fa-at'></i>8", "$200 2 bids, 7 8"),
        ("<p><font face=Arial>20</font><span lang=en>21</span> 3.1<b>4</b>15", "2021 3.1**4**15"),
        ("<p><span class=digit>4</span><span class=digit>2</span> 1<!-- -->2", "42 12"),
        (
            "<p><span>½</span><span>cup</span> <span>2</span>eggs <span>5</span>th",
            "½ cup 2 eggs 5th",
        ),
        ("10<span style='position:relative;top:-.5em'>-3</span> m", "10^(-3) m"),
        ("10<span style=vertical-align:4px>6</span> m", "10^6 m"),
        ("<p>24<span style=font-size:60%>95</span> <b>Step 1</b>200 g", "24 95 **Step 1** 200 g"),
        ("<p>12<img src=a.png alt=''>34<span class=dot></span>5<i hidden>x</i>6", "12 34 56"),
        ("<p><span class=ball>3</span><span class=ball>7</span>", "3 7"),
        ("<p class=flex><span class=counter>4</span><span class=counter>1</span>", "41"),
        ("<p><span>$20</span><span class=off>-15%</span>", "$20 -15%"),
        ("<p>Step <span>1.</span><span class=text>200 g rye</span>", "Step 1. 200 g rye"),
        ("<p><span>27.</span><span class=small>99 €</span>", "27.99 €"),
        ("<p><span>1.299</span><span class=decimal>95</span> €", "1.299,95 €"),
        ("<p>Note<sup>1</sup><sup>2</sup>", "Note^(1 2)"),
        ("<p>" + "<span style=text-decoration:line-through>5</span>" * 2, "~~5 5~~"),
        ("<p><span class=original-price>$40</span> <span>4 left</span>", "$40 4 left"),
        ("<p>Level <meter value=5></meter>", "Level 5"),
        # Rows
        (
            "<table><tr><th>A<th>B<tr><td rowspan=2>x<td>1<tr><tr><td>y<td>3</table>",
            "| A | B |\n| --- | --- |\n| x | 1 |\n| y | 3 |",
        ),
        (
            "<table><tfoot><tr><td>Sum<td>4<tbody><tr><th>A<th>B<tr><td>a<td>4</table>",
            "| A | B |\n| --- | --- |\n| a | 4 |\n| Sum | 4 |",
        ),
        (
            "<div role=table><div role=row><b role=cell>a</b><b role=cell>1</b></div>"
            "<div role=row>Shut in May</div></div>",
            "|  |  |\n| --- | --- |\n| a | 1 |\n| Shut in May |  |",
        ),
        # Lists
        ("<ol><li>a<li value=7>b<li>c</ol>", "1. a\n7. b\n8. c"),
        ("<ol reversed start=10><li>a<li>b</ol>", "10. a\n9. b"),
        ("<ol><li>a<li></li><li hidden>x<li>c</ol>", "1. a\n3. c"),
        ("<ol type=I start=4><li>a<li>b</ol>", "- IV. a\n- V. b"),
        ("<ol style='list-style: lower-alpha' start=26><li>a<li>b</ol>", "- z. a\n- aa. b"),
        ("<ol class=upperalpha><li><pre>x</pre></ol>", "- A.\n\n  ```\n  x\n  ```"),
        ("<ol><li>a</li><p>note</p><li>b</ol>", "1. a\n\n   note\n\n2. b"),
        ("<ol><div><li>a<li>b</div><li>c</ol>", "1. a\n2. b\n3. c"),
        # Fields
        ("<label><input type=radio checked>A</label><label><input type=radio>B", "(x) A ( ) B"),
        ("<ul><li><input type=checkbox class=sr-only checked><p>Done</ul>", "- [x] Done"),
        ("<p><button role=checkbox aria-checked=true></button> Done", "[x] Done"),
        ("<ul><li data-checked=false>Open</ul>", "- [ ] Open"),
        (
            "<select><option>S<option selected>M<optgroup label=Tall><option disabled>L</select>",
            "S; M (selected); Tall: L (unavailable)",
        ),
        ("<p>Key <input readonly value='a_b*'><input type=password value=x>", "Key `a_b*`"),
        ("<p>Ask <span><button>the clerk</button></span>, then go.", "Ask the clerk, then go."),
        ("<ul><li><input type=checkbox>Salt<li><input type=checkbox>Oil</ul>", "- Salt\n- Oil"),
        (
            "<ul><li><input type=checkbox>A<li><input type=checkbox checked>B</ul>",
            "- [ ] A\n- [x] B",
        ),
        (
            "<p><input type=radio checked><label><i role=img aria-label=Ivory></i></label>",
            "(x) Ivory",
        ),
        ("<textarea>&lt;b>{{x}}</textarea><textarea readonly>&lt;hr></textarea>", "```\n<hr>\n```"),
        # Frames, players and pictures
        ("<iframe src=about:blank data-src=/map></iframe>", f"[Embedded content]({SITE}/map)"),
        ("<object data=/a.pdf title=Plan></object>", f"[Plan]({SITE}/a.pdf)"),
        ("<audio controls src=/a.mp3>No audio</audio>", f"[Audio]({SITE}/a.mp3)"),
        ("<iframe src=/t width=1 height=1></iframe><iframe src=/u style=height:0></iframe>", ""),
        ("<img alt=A src=data:,x srcset='/a.png 1x, /b.png 2x'>", f"![A]({SITE}/a.png)"),
        ("<img alt=A src=/spacer.gif data-hi-res=/a.png>", f"![A]({SITE}/a.png)"),
        ("<picture><source srcset=/a.webp><img alt=A></picture>", f"![A]({SITE}/a.webp)"),
        ("<img alt=A src=/1x1.gif><noscript><img src=/a.png></noscript>", f"![A]({SITE}/a.png)"),
        ("<h2>Plan</h2><p><img src=/a.png>", f"## Plan\n\n![]({SITE}/a.png)"),
        ("<svg><switch><foreignObject>Go</foreignObject><text y=1>Go</text></switch></svg>", "Go"),
        ("<figure><img src=/a.png><figcaption>Plan</figure>", f"![]({SITE}/a.png)\n\nPlan"),
        (
            "<svg viewBox='0 0 9 9'><defs><text y=1>no</text></defs><g><text y=1><tspan x=0>12"
            "</tspan><tspan x=0>34</tspan></text></g><foreignObject><b>Go</b></foreignObject></svg>",
            "12 34  \n**Go**",
        ),
        # Shadow roots
        ("<x-a><template shadowrootmode=open>[<slot>no</slot>]</template>yes</x-a>", "[yes]"),
        (
            "<x-a><template shadowrootmode=open><slot name=a>own</slot></template><b>no</b></x-a>",
            "own",
        ),
        # Formulas
        ("<math><mfenced open=[><mi>a</mi><mi>b</mi></mfenced></math>", "$[a,b)$"),
        (
            "<math><msup><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mn>2</mn></msup></math>",
            "${a+b}^{2}$",
        ),
        (
            "<math><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts></math>",
            "${}_{6}^{14}C$",
        ),
        ("<math><mfrac linethickness=0><mi>n</mi><mi>k</mi></mfrac></math>", r"${n \atop k}$"),
        (
            "<math><mover><mi>x</mi><mo>¯</mo></mover><mn>1</mn><mn>2</mn></math>",
            r"$\overline{x}1 2$",
        ),
        ("<div data-latex='x^2'><svg></svg></div>", "$$x^2$$"),
        ("<span class=ql-formula data-value='x^2'><span class=katex>x2</span></span>", "$x^2$"),
        ("<mjx-container><mjx-math data-latex='x^2'>x2</mjx-math></mjx-container>", "$x^2$"),
        # Code
        (
            "<kbd><kbd>Alt</kbd><kbd>K</kbd></kbd> <code>GET</code><code>PUT</code>",
            "`Alt` `K` `GET` `PUT`",
        ),
        ("<figure><code>x = 1</code></figure>", "```\nx = 1\n```"),
        (
            "<p>Run <code>git\nlog</code> now<ul><li><code>a b</code></ul>",
            "Run `git log` now\n\n- `a b`",
        ),
        ("<div>So: <code>a; // one\nb;</code></div>", "So:\n\n```\na; // one\nb;\n```"),
        ("<code>2<sup>n+1</sup> x<sub>i</sub></code>", "`2^(n+1) x_i`"),
    ],
)
def test_markup_is_read_for_what_it_shows(html, expected, part):
    assert part(html) == expected


@pytest.mark.parametrize(
    "html",
    [
        "<pre><span style=display:block>if a:</span><span style=display:block>  b</span></pre>",
        "<pre><code style=display:grid><span>if a:</span><span>  b</span></code></pre>",
        "<pre><span class=code__line>if a:</span><span class=code__line>  b</span></pre>",
        "<pre><span data-line=1></span>if a:\n<span data-line=2></span>  b</pre>",
        "<table><tr><td>1<br>2<td><pre>if a:\n  b</pre></table>",
        "<table><tr><td><pre>1\n2</pre><td><div><pre>if a:\n  b</pre></div></table>",
        "<table><tr><th>7<td><pre>if a:</pre><tr><th>8<td><pre>  b</pre></table>",
        "<table><tr><td data-n=1><td class=src>if a:<tr><td data-n=2><td class=src>&nbsp; b</table>",
        "<table><tr><td>1<td><code>if a:</code><tr><td>2<td><code>  b</code></table>",
        "<div><span class=lang></span><code>\nif a:\n  b\n</code></div>",
        "<textarea disabled>if a:\n  b</textarea>",
        "<div class=only-light><pre>if a:\n  b</pre></div><div class=only-dark><pre>if a:\n  b</pre></div>",
        "<div class=d-md-none><pre>if a: b</pre></div><div class='d-none d-md-block'><pre>if a:\n  b</pre></div>",
        "<pre class=shiki-dark>if a:\n  b</pre><pre class=shiki-light>if a:\n  b</pre>",
    ],
)
def test_code_keeps_its_lines_and_comes_once(html, part):
    assert part(html) == "```\nif a:\n  b\n```"


@pytest.mark.parametrize(
    "lines",
    [
        "<del>a = 1</del>\n<ins>a = 2</ins>",
        "<div class='ec-line del'>a = 1</div><div class='ec-line ins'>a = 2</div>",
        "<span class='line line-removed'>a = 1</span><span class='line line-added'>a = 2</span>",
        "<span data-line data-diff=remove>a = 1</span><span data-line data-diff=add>a = 2</span>",
        "<span class='token deleted'>-a = 1</span>\n<span class='token inserted'>+a = 2</span>",
    ],
)
def test_changed_lines_of_code_have_their_signs(lines, part):
    assert part(f"<pre>{lines}</pre>") == "```\n-a = 1\n+a = 2\n```"


def test_a_control_of_each_post_goes_and_a_link_in_a_column_stays(part):
    rows = "".join(f"<tr><td><a href=/go/{n}><b title=Open></b></a><td>Row {n}" for n in (1, 2))
    assert "Open" not in part(f"<table>{rows}</table>")
    assert part(f"<table><tr><th>Link<th>Name{rows}</table>").count("[Open]") == 2


def test_a_table_of_numbered_values_is_no_code(part):
    rows = "<tr><td>1<td><code>EPERM</code><tr><td>2<td><code>ENOENT</code>"
    assert part(f"<table>{rows}</table>").endswith("| 1 | `EPERM` |\n| 2 | `ENOENT` |")


def test_what_only_a_narrow_screen_says_stays(part):
    html = "<p class=md:hidden>Call 555<p class='hidden md:block'>Write to us"
    assert part(html) == "Call 555\n\nWrite to us"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p><span class=price><span>$</span>24<sup>95</sup></span>", "$24.95"),
        ("<p><span class=price>$24<sup><a href=#n>12</a></sup></span>", "$24[12]"),
        ("<p>$24<sup>12</sup>", "$24.12"),
        ("<p><sup>£</sup>24<sup>.95</sup>", "£24.95"),
        ("<p><span>1.299</span><sup>99</sup> <span>Kč</span>", "1.299,99 Kč"),
        (
            "<p>$10<sup>99</sup> CHF 1'299<sup>95</sup> RM24<sup>50</sup>",
            "$10.99 CHF 1'299.95 RM24.50",
        ),
        ("<p>24€<sup>95</sup> or 24<sup>€95</sup>", "24€95 or 24€95"),
        ("<p>19,<sup>90 €</sup>", "19,90 €"),
        ("<p>R$ 7<span style=vertical-align:super>50</span>", "R$ 7.50"),
        (
            "<p>2<sup>32</sup> and $10<sup>12</sup> or $2.50<sup>12</sup>",
            "2^32 and $10^12 or $2.50^12",
        ),
        ("<p><span title='Two out of five' role=img>★★★★★</span>", "Two out of five"),
        ("<div>Disk <div class=progress-bar style='width: 35%'></div> full</div>", "Disk full"),
        (
            "<div role=grid><div role=row><b role=columnheader>A</b><b role=columnheader>B</b></div>"
            "<div role=row><b role=gridcell aria-colindex=2>5</b></div></div>",
            "| A | B |\n| --- | --- |\n|  | 5 |",
        ),
    ],
)
def test_a_number_keeps_its_value_and_its_column(html, expected, part):
    assert part(html).startswith(expected)


def test_a_linked_mark_stays_apart_from_its_number_without_link_targets(markdown):
    assert (
        markdown("<p>In 2004<a href=#fn4>4</a> it rose.", link_urls=False) == "In 2004 4 it rose."
    )
