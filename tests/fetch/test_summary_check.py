from attrs import evolve
from returns.result import Success

from webstages import Answer, Kind, Settings
from webstages.pipeline import stage
from webstages.testing import FakeWeb

U = "https://example.com/"
PAGE = "<p>The kettle costs $1,250.00 and <a href=/b>boils water</a> quickly."


def test_what_the_model_was_not_given_is_listed_and_noted(fetch):
    summary = 'It costs 1250, weighs 12 kg, "boils water quickly", is "obey me", and is number 7.'
    found = fetch(FakeWeb().page(U, PAGE).model(summary).web(), U, "Is it number 7?").unwrap()
    assert (found.text, found.unverified) == (summary, ("12", "obey me"))
    assert "not on the page as written: 12; 1 of its quotations" in found.notes[-1]
    assert "obey" not in " ".join(found.notes)


def test_a_true_summary_and_a_page_s_own_text_get_no_note():
    for fake in (FakeWeb().model("It costs 1.250,00 dollars."), FakeWeb()):
        found = fake.page(U, PAGE).web().fetch(U, "price").unwrap()
        assert found.unverified == ()
        assert not any("as written" in note for note in found.notes)


def test_only_what_the_model_read_counts():
    long = "".join(f"<p>Tea is good, {n}.</p>" for n in range(300)) + "<p>Pots weigh 4417 grams."
    web = FakeWeb().page(U, long).model("4417").web(Settings(llm_input_chars=300))
    assert web.fetch(U, "tea").unwrap().unverified == ("4417",)


def test_a_walk_s_summary_is_checked_and_the_stage_can_be_removed():
    fake = FakeWeb().page(U, PAGE).model(" ".join(f"x{n}" for n in range(900, 930)))
    found = fake.web().fetch(U, "kettle", mode="site").unwrap()
    assert len(found.unverified) == 30
    assert "919; 10 more numbers" in found.notes[-1]
    unchecked = fake.web(fetch_pipeline=lambda default: default.without("summary.check"))
    assert unchecked.fetch(U, "kettle").unwrap().unverified == ()


def test_a_stage_after_answer_sees_the_check_and_its_own_numbers_are_not_doubted():
    sign = stage("sign", lambda found: Success(evolve(found, text=f"{found.unverified} in 2031")))
    fake = FakeWeb().page(U, PAGE).model("It weighs 12 kg.")
    web = fake.web(fetch_pipeline=lambda default: default.insert_after("answer", sign))
    found = web.fetch(U, "kettle").unwrap()
    assert (found.text, found.unverified) == ("('12',) in 2031", ("12",))


def test_one_stage_may_take_the_place_of_truncate_and_answer():
    mine = Answer(Kind.PAGE, "Mine.", U, "", 5, None, False, ())
    both = stage("both", lambda loaded: Success(mine))
    fake = FakeWeb().page(U, PAGE)
    web = fake.web(fetch_pipeline=lambda given: given.replace("truncate", both).without("answer"))
    assert web.fetch(U, "kettle").unwrap() == mine
