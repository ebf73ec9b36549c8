"""Annotators read a study in its language, from a shipped catalogue or the researcher's own."""

import io
import re

import pytest
from babel.messages.pofile import read_po, write_po
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.test import Client

from annotate.services.labelling.catalogues import FOLDER, LANGUAGES, Catalogue, shipped_texts
from annotate.services.studies import study_settings
from annotate.templatetags.wording import markdown
from simcore.studies.questions import Answer, Question
from tests.support.catalogues import ROOT, marked_texts
from tests.support.work import Judge

GUIDE = "/studies/pilot/guide/"
OWN = Question("Is it plain?", (Answer("y", "Clear", "At once", True), Answer("n", "Murky")))


def page_of(study):
    return Client().get(Judge(study, "reader").annotator.path, follow=True).content.decode()


def upload(client, content):
    file = SimpleUploadedFile("mine.po", content)
    return client.post(GUIDE, {"do": "catalogue", "catalogue": file}, follow=True)


@pytest.fixture(scope="module")
def marked():
    return marked_texts()


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_shipped_catalogue_has_every_text_with_its_placeholders(language, marked):
    texts = shipped_texts(language)

    assert set(texts) == set(marked)
    if language != "en":
        assert "machine-translated" in (FOLDER / f"{language}.po").read_text("utf-8")
        for text, translation in texts.items():
            assert translation.strip(), text
            assert set(re.findall("{.*?}", translation)) == set(re.findall("{.*?}", text))


def test_the_annotators_templates_hold_no_text_outside_the_catalogue():
    markup = re.compile(r"{%.*?%}|{{.*?}}|{#.*?#}|<kbd>.*?</kbd>", re.DOTALL)
    for path in (ROOT / "templates/labelling").glob("*.html"):
        assert not re.sub("<[^>]*>", "", markup.sub("", path.read_text("utf-8"))).strip(), path


def test_annotators_read_the_language_and_researchers_read_english(study, command, signed_in):
    assert command("study", "pilot", "--language", "fi")["language"] == "fi"

    page = page_of(study)
    assert 'lang="fi"' in page and "omena – päärynä" in page and "konekäännetty" in page
    assert "apple" not in page
    assert "apple – pear" in signed_in.get(GUIDE, headers={"Accept-Language": "fi"}).text


def test_refusals_and_the_crowds_pages_are_translated(study, client):
    study_settings.set_language(study=study, language="de")
    crowd = {"crowd_quota": None, "completion_code": "", "completion_url": ""}
    study_settings.set_crowd(study=study, is_open=True, **crowd)

    (refusal,) = Judge(study, "first").send([{"pair": 1, "sense": "so-so"}])["refused"]
    assert refusal["reason"].startswith("Die Antwort muss eine von diesen sein: bad, good.")
    assert "ist keine Teilnahme-ID" in client.get(study.crowd_path, {"participant": "a b"}).text
    assert "Ce lien ne" in client.get("/join/dead/", headers={"Accept-Language": "sv,fr-CA"}).text
    assert "Einladungslink" not in client.get("/studies/pilot/label/").text


def test_a_downloaded_catalogue_is_edited_and_serves_one_study(new_study, signed_in):
    study, other = new_study(), new_study("other")
    study.question = OWN
    study.save()
    catalogue = read_po(io.BytesIO(signed_in.get(f"{GUIDE}catalogue.po").content))
    catalogue.locale = "sv_FI"
    catalogue["Is it plain?"].string = "Är det tydligt?"
    catalogue.get("Clear", "question").string = "Tydligt"
    catalogue["Clear"].string = "Rensa"
    catalogue[
        "If you press a wrong key, {key} cancels that answer."
    ].string = "<b>{key} {0.x} {no} %s {"
    write_po(edited := io.BytesIO(), catalogue)

    assert "translates 4 of" in upload(signed_in, edited.getvalue()).text

    page = page_of(study)
    assert 'lang="sv-FI"' in page and "Är det tydligt?" in page and "Rensa" in page
    assert "<strong>Tydligt</strong>" in page and "<strong>Murky</strong>" in page
    assert "&lt;b&gt;<kbd>Backspace</kbd> {0.x} {no} %s {" in page
    assert "Rensa" not in page_of(other)
    again = signed_in.get(f"{GUIDE}catalogue.po").content
    assert "translates 4 of" in upload(signed_in, again).text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_catalogue_saved_on_windows_is_read(study, command, tmp_path, encoding):
    text = 'msgid ""\r\nmsgstr "Language: fi\\n"\r\n\r\nmsgid  "Start"\r\nmsgstr  "Käy"\r\n'
    (path := tmp_path / "mine.po").write_bytes(text.encode(encoding))
    command("study", "pilot", "--language", path)

    study.refresh_from_db()
    assert study.translations == {"Start": "Käy"}
    assert "Näin arvioit" in page_of(study)


@pytest.mark.parametrize(
    "text, message",
    [
        ('msgid "Start"\nmsgstr "Börja\n', "line 2: a line must be"),
        ('msgid "Start"\nmsgstr "a "b" c"\n', "line 2: a line must be"),
        ('msgid "Start"\nmsgstr "a"\n\nmsgid "Start"\nmsgstr "b"\n', "line 4: .* on line 1"),
        ('msgid "Start"\nmsgid "Guide"\nmsgstr "a"\n', "line 1: missing msgstr"),
        ('\nmsgstr "a"\n', "line 2: this msgstr has no msgid"),
        ('"stray"\n', "line 1: "),
        (f'msgid "Start"\nmsgstr "{"a" * 1001}"\n', "line 1: .*1,000 characters"),
        ('msgid ""\nmsgstr "Language: <b>"\nmsgid "Start"\nmsgstr "a"', "line 1: the Language"),
        ('msgid "Hello"\nmsgstr "Hej"\n', "none of the study's texts"),
        ("#\n" * 100_001, "200 kB"),
    ],
    ids=range(10),
)
def test_a_bad_catalogue_gets_its_cause_and_changes_nothing(
    study, command, tmp_path, text, message
):
    (path := tmp_path / "mine.po").write_text(text, "utf-8")

    with pytest.raises(CommandError, match=message):
        command("study", "pilot", "--language", path, "--state", "paused")

    study.refresh_from_db()
    assert (study.language, study.translations, study.state) == ("en", {}, "open")


def test_an_unknown_language_is_refused(study, command):
    with pytest.raises(CommandError, match="en, fi, nl, de, fr, es"):
        command("study", "pilot", "--language", "sv")


def test_the_direction_follows_the_code_or_the_letters():
    assert Catalogue("he").direction == Catalogue("dv", {"Start": "ފަށާ"}).direction == "rtl"
    assert Catalogue("sv", {"Start": "Börja"}).direction == "ltr"


def test_guidelines_can_replace_the_standard_guide(study, command, tmp_path):
    with pytest.raises(CommandError, match="write guidelines"):
        command("study", "pilot", "--standard-guide", "replace")
    (path := tmp_path / "guide.md").write_text("Judge **nouns** only.")
    command("study", "pilot", "--guidelines", path)
    assert "apple – pear" in page_of(study)

    command("study", "pilot", "--standard-guide", "replace")

    page = page_of(study)
    assert "<strong>nouns</strong>" in page and "apple – pear" not in page
    assert study.guidelines.first().version == 3


def test_markdown_lets_no_html_or_script_through():
    html = markdown("<script>x</script> [a](javascript:x) ![b](https://example.org/b.png)")

    assert "<script" not in html and 'href="javascript' not in html and "<img" not in html


def test_plain_text_reads_as_it_was_typed():
    html = markdown("One\nline_by_line\n\n    indented\n\n[1]: Smith")

    assert html == "<p>One<br />\nline_by_line</p>\n<p>indented</p>\n<p>[1]: Smith</p>\n"
