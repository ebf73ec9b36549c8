import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotate.models import Job, Study

PAIRS = "apple,pear\ncar,van\ncat,dog\nsun,moon\ntea,coffee\n"


@pytest.fixture
def upload(signed_in):
    def upload(address, text, encoding="utf-8"):
        file = SimpleUploadedFile("mine.csv", text.encode(encoding))
        field = "paths" if "gold" in address else "path"
        sent = signed_in.post(address, {"name": "mine", "seed": 0, field: file})
        assert sent.status_code == 302, sent.text
        return sent

    return upload


def test_the_preview_shows_the_encoding_and_words_as_read(signed_in, upload):
    sent = upload("/new/study/", "Head;Tail\nяблоко;груша\nстол;мысль\n", "cp1251")

    assert "cp1251 (“яблоко”, “груша”, “стол”), semicolons" in signed_in.get(sent.url).text


@pytest.mark.parametrize(
    ("address", "text", "cause"),
    [
        ("/new/study/", "Head,Tail,Sense\na,b,maybe\n", "line 2: Sense is “maybe”"),
        ("/new/study/", "Head,Tail\na,a\n", "line 2: “a” is paired with itself"),
        ("/new/counts/", "word,attribute,count\na,b,-1\n", "line 2: count “-1” is negative"),
        ("/new/table/", "head,tail,similarity\na,b,high\n", "line 2: score “high” is not a number"),
        ("/new/gold/ratings/", "word1,word2,score\na,b,2\n,d,1\n", "line 3: Word1 is empty"),
        ("/new/gold/associations/", "cue,response\n,b\n", "line 2: Cue is empty"),
    ],
)
def test_the_preview_refuses_what_the_import_would(signed_in, finish, upload, address, text, cause):
    sent = upload(address, text)

    page = signed_in.get(sent.url).text

    assert cause in page and 'name="queue"' not in page
    assert cause in finish(sent).text


def test_the_preview_of_a_table_shows_its_direction_and_first_list(signed_in, upload):
    sent = upload("/new/table/", "head,tail,similarity\napple,kiwi,0.1\napple,pear,0.9\n")

    page = signed_in.get(sent.url).text

    assert "Larger scores" in page and "pear (0.9), kiwi (0.1)" in page


@pytest.mark.parametrize(("header", "n_pairs"), [(True, 5), (False, 6)])
@pytest.mark.parametrize("first", ["Links,Rechts", "eins,zwei", "target,neighbour"])
def test_the_user_says_whether_the_first_row_is_a_header(
    signed_in, finish, upload, first, header, n_pairs
):
    sent = upload("/new/study/", f"{first}\n{PAIRS}")
    assert "Read it as" in signed_in.get(sent.url).text

    page = signed_in.post(sent.url, {"preview": "", "header": header}, follow=True).text

    assert f"It has {n_pairs} rows" in page and Job.objects.get().state == "draft"
    finish(sent)
    assert Study.objects.get().pairs.count() == n_pairs


def test_a_tab_imports_what_it_showed(signed_in, finish, upload):
    sent = upload("/new/study/", f"eins,zwei\n{PAIRS}")
    assert '<input type="hidden" name="header" value="">' in signed_in.get(sent.url).text
    signed_in.post(sent.url, {"preview": "", "header": True})  # in another tab

    finish(signed_in.post(sent.url, {"queue": "", "header": ""}))

    assert Study.objects.get().pairs.count() == 6


def test_counts_with_unknown_names_are_read_once_the_header_is_confirmed(signed_in, finish, upload):
    sent = upload("/new/counts/", "Wort,Merkmal,Anzahl\napple,red,3\npear,red,2\n")
    assert "Read it as a header" in signed_in.get(sent.url).text

    finish(signed_in.post(sent.url, {"preview": "", "header": True}))

    assert Job.objects.get().state == "done"
