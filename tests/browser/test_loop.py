"""The whole job in a browser, from a corpus to an export."""

import random

import pandas as pd
from playwright.sync_api import expect

from annotate.models import Run


def write_corpus(path):
    """Forty nouns in four topics, each topic with adjectives of its own."""
    rng = random.Random(0)
    with path.open("w") as file:
        for _ in range(3000):
            noun = rng.randrange(40)
            adjective = (
                f"a{rng.randrange(12) * 4 + (noun if rng.random() < 0.8 else rng.randrange(4)) % 4}"
            )
            file.write(
                f"1\t{adjective}\t_\tADJ\t_\t_\t2\tamod\t_\t_\n2\tn{noun}\t_\tNOUN\t_\t_\t0\troot"
                "\t_\t_\n\n"
            )


def test_a_researcher_goes_from_a_corpus_to_rates_and_an_export(
    researcher_page, new_context, tmp_path
):
    page = researcher_page
    write_corpus(tmp_path / "tiny.conllu")

    page.get_by_role("link", name="Count a corpus").first.click()
    page.get_by_label("Name", exact=True).fill("tiny")
    page.get_by_label("Corpus files").set_input_files(tmp_path / "tiny.conllu")
    page.get_by_role("button", name="Upload and count").click()
    expect(page.locator(".figures")).to_contain_text("6,000")

    page.get_by_role("link", name="Build a table").first.click()
    page.get_by_label("Name", exact=True).fill("tiny-radius")
    page.get_by_role("button", name="Build the table").click()
    page.get_by_role("searchbox").fill("n0")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="n4", exact=True).first).to_be_visible()

    page.get_by_role("link", name="Start a study").click()
    page.get_by_label("Name", exact=True).fill("pilot")
    page.get_by_label("Pairs to train on").fill("50")
    page.get_by_label("Pairs to test on").fill("10")
    page.get_by_role("button", name="Sample").click()
    page.get_by_role("link", name="Invite annotators").click()
    page.get_by_label("Names").fill("first")
    page.get_by_role("button", name="Invite").click()

    theirs, given = new_context().new_page(), {}
    theirs.goto(page.locator("code").first.text_content())
    theirs.keyboard.press("Enter")
    for _ in range(60):
        expect(theirs.locator("#head")).not_to_be_empty()
        head, tail = theirs.text_content("#head"), theirs.text_content("#tail")
        given[head, tail] = "good" if int(head[1:]) % 4 == int(tail[1:]) % 4 else "bad"
        theirs.keyboard.press("k" if given[head, tail] == "good" else "d")
    expect(theirs.get_by_text("Finished")).to_be_visible()

    page.get_by_role("link", name="Dashboard").click()
    page.get_by_role("button", name="Train the models").click()
    page.get_by_role("heading", name="Every model's rates").click()
    row = page.locator("#test-all tr", has_text="rank/all")
    expect(row).to_be_visible()
    overall = Run.objects.get().result["models"]["rank/all"]["test"]["all"]["overall"]
    expect(row.locator("td").first).to_contain_text(f"{overall:.3f}")
    expect(page.locator("svg.tree").first).to_contain_text("good")
    expect(page.get_by_alt_text("Learning curve")).not_to_have_js_property("naturalWidth", 0)

    page.get_by_role("link", name="Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="TSV").first.click()
    labels = pd.read_csv(download.value.path(), sep="\t")
    assert {(row.Head, row.Tail): row.Sense for row in labels.itertuples()} == given

    page.get_by_role("button", name="Make the predictions").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="pilot-predictions").click()
    assert set(pd.read_csv(download.value.path(), sep="\t").Decision) == {"keep", "drop"}


def test_a_malformed_corpus_names_its_file_and_line(researcher_page, tmp_path):
    (tmp_path / "cut.conllu").write_text("1\tapple\t_\tNOUN\t_\t_\t0\troot\t_\t_\n2\tpie\n")

    researcher_page.goto("/new/corpus/")
    researcher_page.get_by_label("Name", exact=True).fill("cut")
    researcher_page.get_by_label("Corpus files").set_input_files(tmp_path / "cut.conllu")
    researcher_page.get_by_role("button", name="Upload and count").click()

    expect(researcher_page.get_by_role("alert")).to_contain_text("cut.conllu, line 2: expected 10")


def test_a_refused_form_keeps_the_chosen_file(researcher_page, tmp_path):
    page = researcher_page
    (tmp_path / "c.tsv").write_text("apple\tgreen\t3\npear\tgreen\t2\n")
    page.goto("/new/counts/")
    page.get_by_label("Name", exact=True).fill("no spaces")
    page.get_by_label("File").set_input_files(tmp_path / "c.tsv")
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.locator(".errorlist")).to_contain_text("cannot be a name")

    page.get_by_label("Name", exact=True).fill("fruit")
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("cell", name="apple")).to_be_visible()
    page.get_by_role("button", name="Import").click()

    expect(page.locator("h1")).to_have_text("Counts fruit")
