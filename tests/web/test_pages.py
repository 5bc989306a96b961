"""The strategy browser, served on loopback and driven in a real browser."""

import pytest
from playwright.sync_api import expect

import hulhe
from hulhe.web.pages import study_app
from tests.web.serving import WIDTHS, opened


@pytest.mark.parametrize("width", WIDTHS)
def test_walking_a_strategy_to_the_river_and_re_solving_it(browser, short_strategy, width):
    with opened(browser, study_app(short_strategy), width) as page:
        expect(page.locator("#grid button")).to_have_count(16)
        page.click("#grid [data-name=AKs]")
        expect(page.locator("#combos tbody tr")).to_have_count(4)
        raises = short_strategy.ask("AsKs")["raise"]
        assert f"Raise {raises:.0%}" in page.get_attribute("#grid [data-name=AKs]", "title")
        for cards, line in ((["As", "Kd", "Jh"], "rc"), (["Qc"], "cc"), (["Js"], "cc")):
            for letter in line:
                with page.expect_response("**/api/spot"):
                    page.click(f"#choices .{'raise' if letter == 'r' else 'call'}")
                page.wait_for_timeout(50)
            for card in cards:
                page.click(f"#deck [title={card}]")
                expect(page.locator(f"#path .card.{card[1]}").last).to_contain_text(card[0])
        expect(page.locator("#subtitle")).to_contain_text("river · pot 8")
        expect(page.locator("#combos tbody tr")).to_have_count(2)
        page.click("[data-mode=rival_weight]")
        expect(page.locator("#combos h2")).to_have_text("AKs, for the dealer")
        page.click("#resolve")
        expect(page.locator("#solved")).to_contain_text("of the pot after")
        expect(page.locator("#combos th")).to_contain_text(["Equity", "EV"])
        page.go_back()
        expect(page.locator("#picker")).to_be_visible()
        page.click("#random")
        expect(page.locator("#grid")).to_be_visible()


def test_ranges_and_frequencies_follow_the_betting(leduc):
    client = study_app(leduc).test_client()
    found = client.post("/api/spot", json={"history": "rc/", "board": "Ks"}).json
    assert "Ks" not in found["hands"] and found["grid"] == [["A", "K", "Q"]]
    assert found["hands"]["Ah"]["weight"] == pytest.approx(leduc.ask("Ah")["raise"])
    assert found["hands"]["Kh"]["rival_weight"] == pytest.approx(leduc.ask("Kh", "", "r")["call"])
    assert found["hands"]["Qh"]["strategy"] == pytest.approx(leduc.ask("Qh", "Ks", "rc/"))
    assert sum(found["frequencies"].values()) == pytest.approx(1)


def test_other_sites_and_bad_requests_are_refused(leduc):
    client = study_app(leduc).test_client()
    for options, status in (
        ({"json": {}}, 200),
        ({"json": {}, "headers": {"Origin": "http://example.test"}}, 403),
        ({"json": {}, "headers": {"Host": "example.test"}}, 400),
        ({"data": "{}"}, 415),
        ({"json": {"board": 3}}, 400),
        ({"json": {"board": "2c"}}, 400),
        ({"json": {"history": "rrr"}}, 400),
        ({"json": {"history": "c" * 5000}}, 413),
    ):
        assert client.post("/api/spot", **options).status_code == status, options


def test_a_match_report_shows_names_as_text(browser, tmp_path):
    odd = type("<i>odd", (), {"act": lambda self, view: "call"})
    result = hulhe.match(odd, "always-raise", "always-fold", round_robin=True, hands=400)
    hulhe.write_report(result, tmp_path / "a.html")
    page = browser.new_page(viewport={"width": 360, "height": 740})
    page.goto((tmp_path / "a.html").as_uri())
    assert page.inner_text("#players tbody th >> nth=0") == "<i>odd"
    assert page.inner_text("#cross tbody tr:nth-child(2) td.wins").split() == ["+750", "±", "0"]
    assert page.locator("polyline").count() == 3
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
