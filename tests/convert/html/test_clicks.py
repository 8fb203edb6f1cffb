"""What one click reveals is content, under its own label. The rest of what is hidden stays out."""

import pytest

DRAFT = "<div style=display:none>Draft</div>"


@pytest.mark.parametrize(
    "html",
    [
        "<ul class='nav nav-tabs'><li><a data-toggle=tab href=#a>Mac</a><li><a data-toggle=tab href=#b>PC</a></ul>"
        "<div class=tab-content><div class=tab-pane id=a>One</div><div class=tab-pane id=b>Two</div></div>",
        "<div><ul role=tablist><li role=tab>Mac<li role=tab>PC</ul>"
        "<div><div role=tabpanel>One</div><div role=tabpanel hidden>Two</div></div></div>",
        "<nav><button role=tab aria-controls=a>Mac</button><button role=tab aria-controls=b>PC</button></nav>"
        "<section id=a>One</section><section id=b hidden>Two</section>",
        "<div class=tab><button onclick=\"go(event,'a')\">Mac</button><button onclick=\"go(event,'b')\">PC</button></div>"
        "<div id=a class=city>One</div><div id=b class=city style=display:none>Two</div>",
        "<div><div><button>Mac</button><button>PC</button></div><div>One</div><div class=hidden>Two</div></div>",
        "<div><ul class=tabs><li data-tab=a>Mac<li data-tab=b>PC</ul><p id=a>One<p id=b hidden>Two</div>",
        "<div class=vp-code-group><div class=tabs><input type=radio checked><label>Mac</label><input type=radio>"
        "<label>PC</label></div><div class=blocks><div class=active>One</div><div>Two</div></div></div>",
        "<div><div><span @click='t=1'>Mac</span><span @click='t=2'>PC</span></div>"
        "<p x-show='t==1'>One<p x-show='t==2' style=display:none>Two</div>",
        "<div><ul><li><a href=#a>Mac</a><li><a href=#b>PC</a></ul>"
        "<div id=a>One</div><div id=b style=display:none>Two</div></div>",
        "<sl-tab-group><sl-tab panel=a>Mac</sl-tab><sl-tab panel=b>PC</sl-tab>"
        "<sl-tab-panel name=a>One</sl-tab-panel><sl-tab-panel name=b>Two</sl-tab-panel></sl-tab-group>",
        "<div class=tabs><button role=tab aria-controls=a>Mac</button><button role=tab aria-controls=b>PC</button>"
        "<div role=tabpanel id=a>One</div><div role=tabpanel id=b hidden>Two</div></div>",
    ],
)
def test_each_panel_stands_under_its_label(html, part):
    assert part(html + DRAFT) == "**Mac**\n\nOne\n\n**PC**\n\nTwo"


def test_the_only_panel_has_the_label_that_is_chosen(part):
    tabs = "<div role=tablist><b role=tab>Mac</b><b role=tab aria-selected=true>PC</b></div>"
    assert part(f"<div>{tabs}<div role=tabpanel>Two</div></div>").endswith("**PC**\n\nTwo")


@pytest.mark.parametrize(
    "html",
    [
        "<div><button aria-expanded=false>Refunds</button><div hidden>Yes</div></div>",
        "<div><button class=accordion>Refunds</button><div class=panel style=display:none>Yes</div></div>",
        "<div><button data-bs-toggle=collapse data-bs-target=#a>Refunds</button><p id=a class=d-none>Yes</div>",
        "<div><div class=question>Refunds</div><div class=answer hidden>Yes</div></div>",
        "<div x-data><button @click='open=!open'>Refunds</button><p x-show=open style=display:none>Yes</div>",
        "<details><summary>Refunds</summary>Yes</details>",
    ],
)
def test_an_answer_stands_under_its_question(html, part):
    assert part(html + DRAFT) == "Refunds\n\nYes"


@pytest.mark.parametrize(
    "html",
    [
        "<p>Start <span class='more-text hidden'>the rest</span> <a href=#>Read more</a></p>",
        "<p>Start</p><div hidden>the rest</div><button>Mehr anzeigen</button>",
        "<p>Start</p><button>Show more</button><div class=full-text hidden>the rest</div>",
        "<p>Start <span id=r hidden>the rest</span></p><p>Other</p><button aria-controls=r>Open</button>",
        "<p>Start <button popovertarget=n>why</button></p><p>Other<div popover id=n>the rest</div>",
        "<p>Start <a href=# data-bs-toggle=modal data-bs-target=#m>sizes</a></p>"
        "<div class='modal fade' id=m style=display:none><div class=modal-body>the rest</div></div>",
        '<dialog id=d>the rest</dialog><p>Start <button onclick="d.showModal()">sizes</button></p>',
        "<p>Start <a href=#n>note</a></p><aside id=n hidden>the rest</aside>",
    ],
)
def test_the_rest_of_a_text_is_read_once(html, part):
    text = part(html + DRAFT)
    assert (text.count("the rest"), "Draft" in text) == (1, False)


@pytest.mark.parametrize(
    "html",
    [
        "<p hidden>Draft</p><button aria-controls=a>Read more</button><p id=a>Text",
        "<button>Buy</button><p hidden>Draft</p>",
        "<a href=/next>Read more</a><p hidden class=full>Draft</p>",
        "<p x-show=failed style=display:none>Draft</p>",
        "<div popover id=a>Draft</div><dialog id=b>Draft</dialog>",
        "<p class='hidden print:block'>Draft",
    ],
)
def test_what_no_click_reveals_stays_out(html, part):
    assert "Draft" not in part(html)


@pytest.mark.parametrize(
    "mark",
    ["class='answer accepted'", "itemprop=acceptedAnswer", "class='message message--solution'"],
)
def test_the_accepted_answer_is_marked(mark, part):
    text = part(f"<div class=answer><p>Reboot.</div><div {mark}><p>Call flush first.</div>")
    assert text == "Reboot.\n\n**Accepted answer**\n\nCall flush first."


def test_answers_to_common_questions_are_not_marked(part):
    assert "Accepted" not in part("<div itemprop=acceptedAnswer><p>Yes.</div>" * 2)


def test_an_index_in_the_text_is_no_menu(part):
    index = (
        "<h2>Guides</h2><nav><ul><li><a href=/a>Backups</a><li><a href=/b>Restores</a></ul></nav>"
    )
    assert "[Restores]" in part(index)
