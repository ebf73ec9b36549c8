"""What counting left out is told by the command and on the pages."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from tests.support.corpora import conllu, random_sentences

BROKEN = "1\tfig\tfig\tNOUN\t_\t_\t17\tnsubj\t_\t_\n\n"


def test_the_page_lists_broken_sentences_and_a_repeated_upload(signed_in, finish):
    text = (BROKEN + conllu(random_sentences(0, 999))).encode()
    uploads = [SimpleUploadedFile(name, text) for name in ("a.conllu", "again.conllu")]
    form = {"name": "c", "paths": uploads, "context": "dependency"}
    finish(signed_in.post("/new/corpus/", form))

    page = signed_in.get("/counts/c/").text
    assert "again.conllu is the same as a.conllu" in page
    assert "1 broken sentence<" in page
    assert "a.conllu</bdi>, line 1: HEAD 17" in page


def test_looking_up_a_dropped_word_names_the_cutoff(command, signed_in, tmp_path):
    (tmp_path / "a.conllu").write_text(conllu(random_sentences(0)), encoding="utf-8")
    command("count", "c", tmp_path / "a.conllu", "--stop-words", 1)
    command("rank", "t", "--counts", "c")

    with pytest.raises(CommandError, match="dropped as too frequent"):
        command("neighbours", "t", "NA")
    page = signed_in.get("/tables/t/word/", {"word": "NA"}).text
    assert "dropped as too frequent" in page
    assert "Did you mean" not in page
