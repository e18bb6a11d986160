"""The page, in a real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import START, random_match

from board.fair_dice import fair_roll
from board.match import Rules
from board.records import read_match
from board.records.mat import write_mat

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
SETTINGS = (
    """if (location.host) localStorage["tdgammon.settings"] ??= '{"pace":"0","tutor":false}'"""
)

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
expect.set_options(timeout=120_000)  # the first review may have kernels to compile


@pytest.fixture(scope="module")
def browser():
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM) as browser,
    ):
        yield browser


@pytest.fixture
def page(browser, api):
    """Any console error, or any request that leaves the server, fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 1440, "height": 900}, base_url=api.url) as context:
        context.set_default_timeout(120_000)
        context.add_init_script(SETTINGS)
        context.on("console", lambda said: said.type == "error" and faults.append(said.text))
        context.on("weberror", lambda error: faults.append(error.error.message))
        context.on("request", lambda sent: api.url in sent.url or faults.append(sent.url))
        yield context.new_page()
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def spot(page, number):
    return page.locator(f'[data-spot="{number}"]')


def drag(page, source, target):
    spot(page, source).drag_to(spot(page, target), steps=3)


def open_with_31(page, api):
    """A match in which the player has the first roll, and it is 31."""
    match = api.begin(seed=next(seed for seed in range(999) if fair_roll(seed, 0, 0) == (3, 1)))
    page.goto(f"#/match/{match['key']}")
    expect(page.get_by_role("status")).to_have_text("Play your 31.")


def test_a_whole_match_and_its_review(page, cli):
    page.goto("")
    page.get_by_label("Game", exact=False).first.select_option("3")
    page.get_by_label("Level").select_option("expert")
    press(page, "Play")
    shown = page.locator("#hash").inner_text()
    ready = page.locator(".controls .primary:not(:disabled), .spot[tabindex]")
    while (step := ready.first.inner_html()) != "Review":
        if step:
            ready.first.click()
        else:
            ready.last.dblclick()
    expect(page.get_by_role("status")).to_contain_text("and the match")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download .mat").click()
    assert read_match(download.value.path()).state.is_match_over
    assert "follow from the seed" in cli("verify", download.value.path(), "--hash", shown).out
    ready.first.click()
    expect(page.get_by_role("columnheader", name="PR")).to_be_visible()


def test_clicks_drags_undo_the_tutor_and_a_hint(page, api):
    open_with_31(page, api)
    press(page, "Settings")
    page.get_by_label("Tutor").check()
    page.keyboard.press("Escape")
    spot(page, 6).click()
    assert {lit.get_attribute("data-spot") for lit in page.locator(".lit").all()} == set("235")
    spot(page, 2).click()
    press(page, "Confirm")
    expect(page.get_by_role("status")).to_contain_text("the arrows show 8/5 6/5")
    press(page, "Try again")
    drag(page, 13, 12)  # blocked
    drag(page, 8, 5)
    expect(spot(page, 5)).to_have_accessible_name("Point 5: 1 light")
    press(page, "Undo")
    expect(spot(page, 5)).to_have_accessible_name("Point 5: empty")
    expect(spot(page, 13)).to_have_accessible_name("Point 13: 5 light")
    press(page, "Hint")
    expect(page.locator(".arrow.best")).to_have_count(2)
    press(page, "Make this play")
    press(page, "Confirm")
    expect(page.get_by_label("Plays")).to_contain_text("8/5 6/5")
    expect(page.locator(".arrow.last").first).to_be_attached()


def test_the_keyboard_a_second_tab_and_a_reload(page, api):
    open_with_31(page, api)
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.get_by_role("status")).to_have_text("Play your 31.")
    for keys in ("ArrowRight Enter Enter", "Enter ArrowRight Enter", "Enter"):
        for key in keys.split():
            page.keyboard.press(key)
    expect(other.get_by_label("Plays")).to_contain_text("24/20")
    page.reload()
    expect(page.get_by_label("Plays")).to_have_text(other.get_by_label("Plays").text_content())


def test_the_review_of_an_upload_keeps_names_as_text(page):
    match = random_match(3, Rules(1))
    match.names = "<img src=x onerror=alert(1)>", "Zoë"
    page.goto("#/review")
    upload = {
        "name": "a.mat",
        "mimeType": "text/plain",
        "buffer": write_mat(match).encode("utf-16"),
    }
    page.get_by_label(".mat").set_input_files(upload)
    expect(page.get_by_role("cell", name=match.names[0])).to_be_visible()
    assert page.locator("main img").count() == 0
    first = page.get_by_role("status").inner_text()
    press(page, "Next error")
    assert page.get_by_role("status").inner_text() != first
    with page.expect_download() as download:
        page.get_by_role("link", name="Download .mat").click()
    assert read_match(download.value.path()).games[0].actions == match.games[0].actions
    page.locator(".controls").get_by_role("link", name="Analyse").click()
    expect(page.get_by_role("columnheader", name="Equity").first).to_be_visible()


def test_an_edited_position_is_analysed_and_linked(page):
    page.goto("#/position")
    expect(page.get_by_text("No double, take")).to_be_visible()
    press(page, "Clear")
    expect(page.get_by_role("status")).to_contain_text("Impossible position")
    page.get_by_label("XGID or GNU ID").fill(f' "{START}:cAkAAAAAAAAE" ')
    press(page, "Load")
    expect(spot(page, 24)).to_have_accessible_name("Point 24: 2 light")
    drag(page, 24, 25)
    press(page, "Remove")
    spot(page, 1).click()
    press(page, "+ Dark")
    spot(page, 2).click()
    page.get_by_label("Dice").select_option("61")
    expect(page.locator("#xgid")).to_have_text(
        "XGID=-aa---E-C---eE---c-e----AA:0:0:1:61:0:0:0:0:10"
    )
    page.reload()
    expect(spot(page, 25)).to_have_accessible_name("Bar: 1 light")
    expect(page.get_by_role("button", name="bar/").first).to_be_visible()
    page.get_by_label("Trials").select_option("46656")
    press(page, "Roll out")
    expect(page.get_by_text("adjusted for luck")).to_be_visible()
    press(page, "Cancel")
    expect(page.get_by_role("button", name="Roll out")).to_be_enabled()
