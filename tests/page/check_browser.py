"""The page in a real browser. Run by `make check-browser`."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.page.browser import chromium
from tests.page.pages import ROOT, edited_bookshop, many_readers, write_page
from tests.support.repo import Repo

MARKUP = "</script><img src=x onerror=alert(1)><!-- {{ 7 * 7 }} &amp;"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def bookshop(tmp_path_factory):
    repo = edited_bookshop(tmp_path_factory.mktemp("page"))
    repo.write({"models/marts/revenue_trend.sql": ["6 days", "13 days"]})
    return write_page(repo, "--diff")


@pytest.fixture
def visit(browser):
    """Whatever a test does, the page must raise no error and ask for nothing but itself."""
    tab, trouble = browser.new_page(viewport={"width": 1440, "height": 900}), []
    tab.on("pageerror", trouble.append)
    tab.on("console", trouble.append)
    tab.on("dialog", trouble.append)
    tab.on("request", lambda request: request.is_navigation_request() or trouble.append(request))

    def visit(path, name=None):
        tab.goto(path.as_uri() + (f"#name={name}" if name else ""))
        expect(tab.locator("h1")).to_have_text(name or re.compile("."))
        return tab

    yield visit
    tab.close()
    assert trouble == []


def node(tab, name):
    return tab.locator(f'.node[data-name="{name}"]')


def style(locator, name):
    return locator.evaluate("(element, name) => getComputedStyle(element)[name]", name)


def open_everything(tab):
    """Every entity's page, with every fold open."""
    for name in tab.locator("#list bdi").all_text_contents():
        tab.get_by_title(name, exact=True).click()
        expect(tab.locator("h1")).to_have_text(name)
        tab.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
        expect(tab.locator("details > summary:only-child")).to_have_count(0)
        yield name


def test_the_graph_has_steps_and_sources_and_is_coloured_by_severity(visit, bookshop):
    tab = visit(bookshop)
    expect(node(tab, "sources.raw.load_exports")).to_contain_text("step")
    expect(node(tab, "sources.raw.orders")).to_contain_text("source")
    names = ["core.sales", "core.daily_revenue", "staging.orders"]
    edited, below, untouched = (style(node(tab, name).locator("rect"), "fill") for name in names)
    assert edited == below != untouched
    expect(tab.locator("section", has_text="After the merge")).to_contain_text("rebuild")


def test_a_search_narrows_the_list_and_dims_the_graph(visit, bookshop):
    tab = visit(bookshop)
    tab.get_by_role("searchbox").fill("REVENUE risk")
    found = ["core.daily_revenue", "marts.revenue_trend"]
    assert sorted(tab.locator("#list bdi").all_text_contents()) == found
    expect(tab.locator(".node:not(.dimmed)")).to_have_count(2)


def test_a_story_leads_to_its_line_and_shows_its_witness(visit, bookshop):
    tab = visit(bookshop, "core.daily_revenue")
    tab.locator(".place a").first.click()
    expect(tab.locator("h1")).to_have_text("core.sales")
    marked = tab.locator('.line[data-state="risk"]')
    expect(marked).to_have_text(re.compile("^LEFT JOIN .*Rows may duplicate$"))
    expect(marked).to_be_in_viewport()
    expect(tab.locator("figure", has_text="Before the change").locator("tbody tr")).to_have_count(1)
    expect(tab.locator("figure", has_text="After it").locator("tbody tr")).to_have_count(2)
    tab.go_back()
    expect(tab.locator("h1")).to_have_text("core.daily_revenue")


def test_keys_and_lineage(visit, bookshop):
    tab = visit(bookshop, "core.daily_revenue")
    expect(tab.locator("dd").first).to_have_text("order_date, channel (proven)")
    tab.get_by_role("link", name="core.sales.revenue").click()
    expect(tab.locator("tr.target")).to_contain_text("staging.orders.discount")


def test_the_read_window_is_drawn_to_scale_beside_the_baselines(visit, bookshop):
    tab = visit(bookshop, "marts.revenue_trend")
    run = tab.locator(".now .window").bounding_box()
    now, was = (run["x"] - tab.locator(f".{a} .bar").bounding_box()["x"] for a in ("now", "was"))
    assert now / was == pytest.approx(13 / 6, rel=0.02)
    expect(tab.locator(".line", has_text="Widens the read")).to_contain_text("13 days")


def test_every_technique_has_a_verdict_and_the_admitted_one_its_sql(visit, bookshop):
    previews = visit(bookshop, "core.daily_refunds").locator(".cell").first.locator(".preview")
    expect(previews.locator(".badge")).to_have_text(["not applicable"] * 4 + ["admitted"])
    expect(previews.first).to_contain_text("the model is not of key grain")
    previews.last.locator("summary").press("Enter")
    expect(previews.last.locator("pre")).to_contain_text(re.compile("^BEGIN;\nDELETE FROM"))


def test_the_keyboard_is_enough(visit, bookshop):
    tab = visit(bookshop)
    tab.keyboard.type("/staging.order")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        tab.keyboard.press(key)
    expect(tab.locator("h1")).to_have_text("staging.orders")
    tab.keyboard.press("Tab")
    expect(node(tab, "sources.raw.load_exports")).to_be_focused()
    tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_have_text("sources.raw.load_exports")
    tab.keyboard.type("/bestsell\n")
    expect(tab.locator("h1")).to_have_text("marts.bestsellers")


def test_it_follows_the_systems_theme_until_told_otherwise(visit, bookshop):
    tab = visit(bookshop)
    light = style(tab.locator("body"), "backgroundColor")
    tab.emulate_media(color_scheme="dark")
    assert style(tab.locator("body"), "backgroundColor") != light
    tab.get_by_role("button").click()
    assert style(tab.locator("body"), "backgroundColor") == light


@pytest.mark.parametrize("example", ["bookshop", "web_analytics"])
def test_every_page_of_the_examples_draws(visit, tmp_path, example):
    tab = visit(write_page(Repo.create(tmp_path / "repo", template=ROOT / "examples" / example)))
    for name in open_everything(tab):
        assert not re.search(r"undefined|\[object|NaN", tab.inner_text("main")), name


def test_project_text_stays_text(visit, repo):
    name, described = "<i>größe & #1", f"---\ndescription: {json.dumps(MARKUP)}\n---\n"
    sql = f"""SELECT '{MARKUP}' AS "{MARKUP}" -- {MARKUP}"""
    repo.write({"models/m.sql": "SELECT 1 AS a"})
    repo.commit()
    repo.write({"models/m.sql": described + sql, "models/bad.sql": f'SELECT "{MARKUP}"'})
    repo.write({f"models/{name}.sql": "SELECT * FROM smelt.m"})
    path = write_page(repo, "--diff", "HEAD")
    tab = visit(path)
    expect(tab.locator("main")).to_contain_text(MARKUP)
    assert name in [seen for seen in open_everything(tab) if not tab.locator("img, i").count()]
    visit(path, "m")
    expect(tab.locator(".description")).to_have_text(MARKUP)
    expect(tab.locator(".line code").last).to_have_text(sql)
    expect(tab.locator("[data-column]")).to_have_text(MARKUP)
    expect(tab.locator("img, i")).to_have_count(0)


def test_broken_and_removed_models(visit, repo):
    repo.write({"models/gone.sql": "SELECT 1 AS a", "models/left.sql": "SELECT a FROM smelt.gone"})
    repo.commit()
    typo = "\ufeff---\r\nowner: x\r\n---\r\nSELECT\r\n  ordr_id\r\nFROM smelt.sources.shop.orders"
    repo.write({"models/gone.sql": None, "models/typo.sql": typo})
    path = write_page(repo, "--diff", "HEAD")
    tab = visit(path, "typo")
    expect(tab.locator("h1 + .badge")).to_have_text("broken")
    expect(tab.locator(".line[data-state] code")).to_have_text("ordr_id")
    expect(tab.locator(".finding", has_text="ordr_id")).to_have_count(1)
    expect(visit(path, "gone").locator("main header").first).to_contain_text("removed")
    expect(node(tab, "left")).to_have_attribute("data-state", "broken")


def test_a_hub_shows_some_readers_and_lists_the_rest(visit, repo):
    repo.write(many_readers(40))
    tab = visit(write_page(repo), "hub")
    expect(node(tab, "hub").locator(".more")).to_have_text("+33")
    tab.get_by_text("28 more").click()
    expect(tab.locator("dd").last.get_by_role("link")).to_have_count(40)
