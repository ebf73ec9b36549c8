import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats

import simcore
from simcore import HeadtailError, evaluate, read_associations, read_ratings
from simcore.evaluation import bootstrap
from simcore.tables.measures import MEASURES
from tests.support.gold import table_of


def pairs_in(norms):
    return {tuple(norms.words[n] for n in divmod(code, len(norms.words))) for code in norms.pairs}


def test_precision_divides_by_k_and_leaves_out_cues_without_a_list(written):
    norms = read_associations(written("cue,response\ndog,cat\ndog,bone\ncat,dog\nbone,dog\nx,y\n"))
    found = evaluate(table_of({"dog": ["cat", "wolf", "bone"], "cat": ["bone", "dog"]}), norms)
    assert (found["matched"], found["total"], found["coverage"]) == (2, 4, 0.5)
    expected = {"1": 1 / 2, "5": 3 / 10, "20": 3 / 40, "50": 3 / 100}
    assert found["precision"] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_precision_is_that_of_a_plain_loop(written, toy_table, seed):
    drawn = np.random.default_rng(seed).integers(330, size=(4000, 2))
    pairs = {(f"w{a:03}", f"w{b:03}") for a, b in drawn}
    rows = "".join(f"{cue},{response}\n".upper() for cue, response in pairs)
    found = evaluate(toy_table, read_associations(written(f"cue,response\n{rows}")))
    cues = {cue for cue, _ in pairs} & {*toy_table.words}
    for k, precision in found["precision"].items():
        hits = [(c, n.tail) in pairs for c in cues for n in toy_table.neighbours(c)[: int(k)]]
        assert precision == pytest.approx(sum(hits) / int(k) / len(cues))
        assert found["intervals"][k][0] < precision < found["intervals"][k][1]


def test_case_and_compound_marks_are_ignored_and_a_response_counts_once(written):
    text = "cue,response\nVEROUUDISTUS,LINJA-AUTO\nVEROUUDISTUS,ICE CREAM\nVEROUUDISTUS,C\n"
    table = table_of({"vero#uudistus": ["linja#auto", "Linja#auto", "ice_cream", "C#"]})
    assert evaluate(table, read_associations(written(text)))["precision"]["5"] == 2 / 5


def test_a_mismatch_gives_no_score_and_says_why(written):
    found = evaluate(
        table_of({"koira": ["kissa"]}), read_associations(written("cue,r1\ndog,cat\n"))
    )
    assert (found["coverage"], found["precision"]["1"]) == (0, None)
    assert "Only 0 of 1 cues matched" in found["notes"][0]


@pytest.mark.parametrize(
    "text",
    [
        '"","id","age","cue","R1Raw","R1","R2","R3"\n"1",3,33,"dog","Kat","cat","bone",NA\n'
        '"2",4,20,"dog","x","1-Apr","No more responses","No more responses"\n'
        '"3",5,20,"yak","x","Unknown word",NA,NA\n',
        "cue\tresponse\tR123\tN\tR123.Strength\ndog\tcat\t5\t9\t.5\ndog\tbone\t3\t9\t.3\n"
        "dog\t1-Apr\t1\t9\t.1\n",
        "<HTML>\n<BODY>\n<PRE>\nCUE, TARGET, NORMED?, #G\nDOG, CAT, YES, 1\nDOG, BONE, NO, 2\n"
        "DOG, 1-APR, NO, 2\n</PRE>\n</BODY>\n</HTML>\n",
    ],
    ids=["three responses", "strengths", "USF"],
)
def test_norms_are_read_in_their_published_layouts(written, text):
    found = {(cue, given.lower()) for cue, given in pairs_in(read_associations(written(text)))}
    assert found == {("dog", "cat"), ("dog", "bone"), ("dog", "1-apr")}


@pytest.mark.parametrize("given", ["usf", "usf/*", "*/[ab].csv", "**/*.csv"])
def test_norms_are_read_from_a_folder_or_a_pattern(written, tmp_path, given):
    (tmp_path / "usf").mkdir()
    written("cue,response\ndog,cat\n", "usf/a.csv")
    written("cue,response\ncat,dog\n", "usf/b.csv")
    for name in ("README.txt", ".DS_Store", "LICENSE"):
        written("Not norms.", f"usf/{name}")
    assert pairs_in(read_associations(tmp_path / given)) == {("dog", "cat"), ("cat", "dog")}
    with pytest.raises(HeadtailError, match="No data file was found"):
        read_associations(tmp_path / "usf/*.tsv")


@pytest.mark.parametrize(
    "text",
    [
        "word1\tword2\tPOS\tSimLex999\tconc(w1)\tSD(SimLex)\nold\tnew\tA\t1.5\t2.7\t0.4\n",
        "Word 1,Word 2,Human (mean),1,2\nold,new,1.5,1,2\n",
        "old-j new-j 1.500000\n",
        "\ufeffword1;word2;sim_score;sim_score_sd\nold;new;1,5;3\n",
        "word1;word2;sim_score;sim_score_sd\nold;new;1.touko;3\n",
        "Word1,Word2,1,2,Average Score\nold,new,0,1,1.5\n",
        "ID,Word 1,Word 2,PoS,Annotator 1,Annotator 2,Annotator 3,SD\n7,old,new,adj,1,2,NA,0.7\n",
        "Wort 1;Wort 2;Anna;Ben;Frequency\nold;new;0,5;2,5;7\n",
        "word1,word2,Relatedness,stdev\nold,new,1.5,0.3\n",
        "word1,word2,annotator,score\nold,new,a,1\nold,new,b,2\nold,new,c,\n",
    ],
)
def test_ratings_are_read_in_their_published_layouts(written, text):
    ratings = read_ratings(written(text))
    assert [ratings.words[n] for n in ratings.pairs[0]] == ["old", "new"]
    assert ratings.judged.tolist() == [[1.5]]


@pytest.mark.parametrize(
    "read, text, message",
    [
        (read_ratings, "word1,word2,score\na,b,1\nc,d,much\n", "line 3: Rating “much”"),
        (read_ratings, "word1;word2;score\na;b;1.25\nc;d;1.elo\n", "line 3: Rating “1.elo”"),
        (read_ratings, "word1,word2,r1,r2\na,b,1,2\nc,d,3,x\n", "line 3: .*“x” is not a number"),
        (read_ratings, "word1,word2,r1,r2\na,b,1,2\nc,d,,\n", "line 3: .* have no rating"),
        (read_ratings, "word1,word2,human,cosine\na,b,7.2,0.31\n", "any of “human”, “cosine”"),
        (read_ratings, "id,word1,word2\n1,a,b\n", "no column is named Rating"),
        (read_associations, "cue,answer\na,b\n", "no column is named Response"),
        (read_associations, "cue,response\na,b\n,c\n", "line 3: Cue is empty"),
        (read_associations, 'cue,response\na,"b\nc,d"\n', "(?s)line 2: .* line break"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(written, read, text, message):
    with pytest.raises(HeadtailError, match=message):
        read(written(text))


@pytest.mark.parametrize("measure", MEASURES)
def test_ratings_score_pairs_that_are_on_no_list(written, toy_table, measure):
    rng, whole = np.random.default_rng(1), simcore.rank(toy_table.counts, measure, top=299)
    pairs = [(head, whole.neighbours(head)) for head in toy_table.words[:80]]
    pairs = [(head, tails[rng.integers(len(tails))], rng.integers(10)) for head, tails in pairs]
    text = "".join(f"{head},{n.tail},{rating}\n" for head, n, rating in pairs) + "w001,zebra,5\n"
    found = evaluate(simcore.rank(toy_table.counts, measure, top=1), read_ratings(written(text)))
    rho = stats.spearmanr([n.score for _, n, _ in pairs], [r for *_, r in pairs]).statistic
    sign = -1 if MEASURES[measure].smaller_is_better else 1
    assert (found["spearman"], found["coverage"]) == pytest.approx((sign * rho, 80 / 81), abs=1e-4)


def test_words_that_share_nothing_score_last(written):
    counts = simcore.Counts(
        sparse.csr_array([[3, 1, 0], [3, 2, 0], [0, 1, 4], [0, 0, 1]]), "abcd", "xyz"
    )
    found = evaluate(simcore.rank(counts), read_ratings(written("a,b,9\na,c,5\na,d,0\n")))
    assert (found["coverage"], found["spearman"]) == pytest.approx((1, 1))


def test_an_imported_table_says_that_it_scores_only_listed_pairs(written):
    table = table_of({"a": ["b", "c"], "d": ["a"]})
    found = evaluate(table, read_ratings(written("b,a,9\na,c,5\nb,d,0\n")))
    assert (found["matched"], found["spearman"]) == (2, pytest.approx(1))
    assert "leaves out 1 pairs" in found["notes"][0]


def test_labels_give_the_chance_that_a_good_pair_scores_above_a_bad_one():
    labels = {"Head": [*"aaaa"], "Tail": [*"bcde"], "Sense": ["good", "bad", "good", "bad"]}
    labels |= {"Ease": ["sure", "sure", None, "sure"], "Kind": ["model", *["person"] * 3]}
    found = evaluate(table_of({"a": [*"bcde"]}), simcore.labels_as_gold(pl.DataFrame(labels)))
    assert (found["all"]["auc"], found["sure"]["auc"], found["model_labelled"]) == (3 / 4, 1, 1)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=12))
def test_spearman_and_auc_treat_ties_as_scipy_does(points):
    x, y = np.array(points, float).T
    rho, auc, good = bootstrap.spearman(x, y), bootstrap.area_under_curve(x, y > 2), y > 2
    is_defined = len({*x}) > 1 and len({*y}) > 1
    assert rho.value == (pytest.approx(stats.spearmanr(x, y).statistic) if is_defined else None)
    if couples := good.sum() * (~good).sum():
        assert auc.value == pytest.approx(stats.mannwhitneyu(x[good], x[~good])[0] / couples)
    else:
        assert auc.value is None
    assert bootstrap.auc(x, good) == auc.value


def test_intervals_agree_with_scipys_bootstrap():
    rng = np.random.default_rng(0)
    x, y = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 150).round(1).T
    how = {"paired": True, "method": "percentile", "n_resamples": 1500, "rng": rng}
    theirs = stats.bootstrap((x, y), lambda a, b: stats.spearmanr(a, b)[0], **how)
    assert bootstrap.spearman(x, y).interval == pytest.approx(theirs.confidence_interval, abs=0.02)
    (mean,) = bootstrap.ratios(x[:, None], np.ones((150, 1)))
    assert mean.interval == pytest.approx(
        stats.norm.interval(0.95, x.mean(), stats.sem(x)), abs=0.02
    )


def test_the_usf_norms_have_their_published_size(real_data):
    norms = read_associations(sorted((real_data / "gold/usf").iterdir()))
    assert (norms.about["cues"], norms.about["pairs"]) == (5018, 72176)
    assert ("cab", "taxi") in pairs_in(norms)


@pytest.mark.parametrize(
    "name, size, pair, rating",
    [
        ("combined.csv", 353, ("tiger", "cat"), 7.35),
        ("set1.tab", 153, ("love", "sex"), 6.77),
        ("MEN_dataset_lemma_form_full", 3000, ("sun", "sunlight"), 50),
        ("FinnSim_judgment_scores.csv", 300, ("järvi", "suo"), 1.8),
    ],
)
def test_published_ratings_are_read_whole(real_data, name, size, pair, rating):
    ratings = read_ratings(real_data / "gold/ratings" / name)
    spelt = [tuple(ratings.words[n] for n in one) for one in ratings.pairs]
    assert (len(spelt), ratings.judged[spelt.index(pair), 0]) == (size, rating)
