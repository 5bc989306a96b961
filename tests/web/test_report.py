"""The report, in a real browser."""

import pytest

import hulhe


def open_page(browser, path, **options):
    page, requests = browser.new_page(**options), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert requests == [path.as_uri()]
    return page


def column(page, section, number):
    cells = page.locator(f"#{section} tbody tr:not(.group) td:nth-of-type({number})")
    return [float(text.replace(",", "")) for text in cells.all_inner_texts()]


def test_it_shows_the_numbers_of_json(browser, cli, short_strategy, tmp_path):
    short_strategy.save("a.h5")
    found = cli("exploit", "a.h5", "--report", "a.html", "--json")
    page = open_page(browser, tmp_path / "a.html")
    assert page.inner_text("#headline b") == f"{found['exploitability_mbb']:,.2f}"
    assert "Exact" in page.inner_text("#headline")
    for section, number, rows in (
        ("by-round", 1, found["by_round"][::-1]),
        ("by-line", 3, found["by_line"]),
    ):
        assert column(page, section, number) == pytest.approx([r["mbb"] for r in rows], abs=0.0051)
    textures = sorted(row["mbb"] for row in found["by_texture"])
    assert sorted(column(page, "by-texture", 3)) == pytest.approx(textures, abs=0.0051)
    limped = page.locator("details").nth(1)
    assert not limped.locator(".grid").first.is_visible()
    limped.locator("summary").click()
    aces = limped.locator(".grid span").first
    assert aces.is_visible()
    assert aces.get_attribute("title").endswith(
        f"raise {found['first_round'][1]['response']['AA'][2]:.0%}"
    )


def test_a_holdem_estimate_fits_a_phone_in_light_and_dark(browser, tmp_path):
    hulhe.write_report(hulhe.exploitability("always-fold", flops=2), tmp_path / "a.html")
    backgrounds = set()
    for scheme in ("light", "dark"):
        size = {"width": 375, "height": 700}
        page = open_page(browser, tmp_path / "a.html", color_scheme=scheme, viewport=size)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
    assert "Estimate; 95% interval" in page.inner_text("#headline")
    assert "Cepheus" in page.inner_text("#published")
    assert page.locator(".grid").first.locator("span").count() == 169


def test_it_plots_the_training_curve_and_keeps_names_as_text(browser, leduc, tmp_path):
    leduc.save(tmp_path / "<b>&.h5")
    hulhe.write_report(hulhe.exploitability(tmp_path / "<b>&.h5"), tmp_path / "a.html")
    page = open_page(browser, tmp_path / "a.html")
    assert page.inner_text("h1") == "Where <b>& leaks"
    heights = [float(one.get_attribute("cy")) for one in page.locator("#curve circle").all()]
    assert len(heights) == len(leduc.info()["curve"]) > 2
    assert heights[0] < heights[-1]
    assert page.locator("#published").count() == 0


def test_a_counters_report_plots_its_curve(browser, cli, tmp_path):
    options = ["--game", "leduc", "--iterations", 200, "--report", "a.html", "--json"]
    curve = cli("counter", "uniform", *options)["curve"]
    page = open_page(browser, tmp_path / "a.html", viewport={"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    heights = [float(one.get_attribute("cy")) for one in page.locator("svg circle").all()]
    assert len(heights) == len(curve) == 5 and heights == sorted(heights, reverse=True)
    assert f"{curve[-1]['gain_mbb']:,.0f}"[:4] in page.inner_text("table")
