"""A real scheduler and worker processes, all on loopback."""

import socket

import numpy as np
import psutil
import pytest
from scipy import sparse

from simcore import Counts, HeadtailError, Vectors, cluster, count_corpus, rank
from simcore.corpus import reading
from simcore.corpus.on_disk import on_disk
from simcore.counts import blocks
from simcore.counts.files import counts_frame
from simcore.tables import filling, sparse_scorer

distributed = pytest.importorskip("distributed")


def local_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        memory_limit=0,
    )


@pytest.fixture(scope="module")
def address():
    with local_cluster(2) as running:
        yield running.scheduler_address


@pytest.fixture(scope="module")
def counts():
    rng = np.random.default_rng(0)
    c = rng.integers(1, 3, (1500, 40)) * (rng.random((1500, 40)) < np.geomspace(0.5, 0.01, 40))
    return Counts(sparse.csr_array(c), [f"w{k}" for k in range(1500)], list(map(str, range(40))))


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    monkeypatch.setattr(filling, "BLOCK", 150)
    monkeypatch.setattr(sparse_scorer, "BLOCK", 150)


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "BLOCK_BYTES", 4000)
    sentence = "1\t_\tn{}\tNOUN\t_\t_\t0\troot\t_\t_\n2\t_\ta{}\tADJ\t_\t_\t1\tamod\t_\t_\n\n"
    pairs = np.random.default_rng(0).integers(0, 40, (600, 2))
    (tmp_path / "a.conllu").write_text("".join(sentence.format(*pair) for pair in pairs))
    return tmp_path / "a.conllu"


def assert_same(table, other):
    assert np.array_equal(table.tails, other.tails)
    assert np.array_equal(table.scores, other.scores, equal_nan=True)


@pytest.mark.parametrize("measure", ["radius", "confusion"])
def test_a_cluster_ranks_the_same_table(address, counts, measure):
    assert_same(rank(counts, measure, top=10, scheduler=address), rank(counts, measure, top=10))


def test_a_cluster_ranks_the_same_table_of_vectors(address):
    matrix = np.random.default_rng(0).integers(-2, 3, (900, 6))
    vectors = Vectors(matrix, [f"w{k}" for k in range(900)])
    assert_same(rank(vectors, top=10, scheduler=address), rank(vectors, top=10))


@pytest.mark.parametrize("context", ["dependency", "window"])
def test_a_cluster_counts_the_same_cells(address, corpus, context):
    here, there = (
        count_corpus(corpus, context, stop_words=0, keep_sentences=True, scheduler=s)
        for s in (None, address)
    )
    assert counts_frame(there).equals(counts_frame(here))
    assert (there.report, there.recipe) == (here.report, here.recipe)
    assert np.array_equal(there.sentences.data, here.sentences.data)


@pytest.mark.parametrize("workers_see", ["the file", "no file", "another file"])
def test_workers_read_the_corpus_themselves_only_if_they_see_the_same_file(
    address, corpus, monkeypatch, workers_see
):
    path = corpus if workers_see == "the file" else corpus.with_name("b.conllu")
    if workers_see == "another file":
        path.write_text(corpus.read_text().replace("amod", "nmod"))
    references = []

    def at_path(block):
        references.append(block.place is not None)
        return on_disk(block._replace(place=block.place and (path, block.place[1])))

    monkeypatch.setattr(blocks, "on_disk", at_path)
    there = count_corpus(corpus, scheduler=address)
    assert counts_frame(there).equals(counts_frame(count_corpus(corpus)))
    whole_blocks = corpus.stat().st_size // reading.BLOCK_BYTES
    assert (sum(references) >= whole_blocks) == (workers_see == "the file")


def test_a_workers_refusal_keeps_its_file_and_line(address, corpus):
    corpus.write_text(corpus.read_text() + "1\tcut short\n")
    with pytest.raises(HeadtailError, match="a.conllu, line 1801: expected 10"):
        count_corpus(corpus, scheduler=address)


@pytest.mark.parametrize("victims", [1, 2])
def test_workers_killed_in_mid_job_change_nothing(address, counts, victims):
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2)
        pids, killed = client.run(lambda: psutil.Process().pid), []

    def kill(stage, share):
        if stage == "Ranking" and not killed:
            for pid in list(pids.values())[:victims]:
                psutil.Process(pid).kill()
            killed.append(share)

    table = rank(counts, top=10, scheduler=address, progress=kill)
    assert killed[0] < 0.1
    assert_same(table, rank(counts, top=10))


def test_a_scheduler_that_goes_away_ends_the_job(counts, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    with local_cluster(1) as running, pytest.raises(HeadtailError, match="scheduler went away"):
        rank(
            counts,
            scheduler=running.scheduler_address,
            progress=lambda stage, share: stage == "Ranking" and running.close(),
        )


def test_a_cluster_without_workers_is_refused(counts, monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 0.2)
    with local_cluster(0) as empty, pytest.raises(HeadtailError, match="no worker"):
        rank(counts, scheduler=empty.scheduler_address)


def test_a_scheduler_that_does_not_answer_is_refused(counts, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as own, pytest.raises(HeadtailError, match="No Dask scheduler answers"):
        own.bind(("127.0.0.1", 0))
        rank(counts, scheduler=f"tcp://127.0.0.1:{own.getsockname()[1]}")
