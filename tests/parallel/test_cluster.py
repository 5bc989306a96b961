"""A real scheduler and two worker processes on loopback, each with a cache of its own."""

import os
import socket
import threading
import time
from operator import neg

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

import hulhe
from hulhe.parallel.workers import Workers


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, local_directory=str(folder), **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        client.run(lambda: os.environ.update(HULHE_CACHE=str(folder / str(os.getpid()))))
        yield client


def kill_a_worker(client):
    psutil.Process(next(iter(client.run(os.getpid).values()))).kill()


def test_every_kind_of_job_gives_the_digits_of_threads(
    client, short_recipe, short_strategy, tmp_path, monkeypatch
):
    monkeypatch.setenv("HULHE_CACHE", str(tmp_path))  # so that buckets are built again
    assert hulhe.solve(short_recipe, cluster=client).digest == short_strategy.digest
    options = {"replicas": 2, "iterations": 70}
    here, there = (hulhe.solve(short_recipe, cluster=one, **options) for one in (None, client))
    assert here.digest == there.digest != hulhe.solve(short_recipe, iterations=70).digest
    here, there = (hulhe.value(short_strategy, "uniform", cluster=one) for one in (None, client))
    assert here.chips_by_seat == there.chips_by_seat
    for bots in ((short_strategy, "uniform"), ("tight-passive", "random")):
        assert hulhe.match(*bots, hands=400, cluster=client) == hulhe.match(*bots, hands=400)


def test_a_best_response_outlives_a_worker(client, short_strategy):
    killed = []

    def kill_once(progress):
        if progress.fraction and progress.fraction < 0.5 and not killed:
            killed.append(kill_a_worker(client))

    found = hulhe.exploitability(short_strategy, cluster=client, progress=kill_once)
    assert killed
    assert found.best_response_chips == hulhe.exploitability(short_strategy).best_response_chips


def test_tables_travel_once_and_again_to_a_new_worker(client):
    client.wait_for_workers(2)
    with Workers(1, client) as workers:
        table = workers.share(np.arange(1_250_000))

        def job(_):
            time.sleep(0.05)
            return os.getpid(), int(table().sum())

        before = set(workers.spread(job, range(20)))
        assert len(before) == 2
        assert 20e6 < workers.cluster.bytes_sent < 21e6
        kill_a_worker(client)
        after = set()
        while not after - before:
            after = set(workers.spread(job, range(20)))
        assert {total for _, total in after} == {sum(range(1_250_000))}
        assert 30e6 < workers.cluster.bytes_sent < 31e6
    assert list(client.run(lambda: len(hulhe.parallel.broadcast._arriving)).values()) == [0, 0]


def test_the_command_takes_an_address(client, cli):
    options = ["exploit", "uniform", "--game", "leduc", "--json"]
    found = cli(*options, "--cluster", client.scheduler.address)
    assert found["best_response_chips"] == cli(*options)["best_response_chips"]


def test_a_jobs_error_and_what_cannot_travel_are_named(client):
    with Workers(1, client) as workers:
        with pytest.raises(hulhe.HulheError, match="cluster failed: TypeError"):
            list(workers.spread(neg, ["a"]))
        with pytest.raises(hulhe.HulheError, match="cannot be sent"):
            workers.share(threading.Lock())


def test_a_scheduler_that_is_not_there(cli, monkeypatch):
    monkeypatch.setattr("hulhe.parallel.cluster._SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for address in ("", "nonsense://", f"tcp://127.0.0.1:{unused.getsockname()[1]}"):
            said = cli("exploit", "uniform", "--game", "kuhn", "--cluster", address, status=2)
            assert "tcp://HOST:PORT" in said.err
