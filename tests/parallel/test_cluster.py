"""A real scheduler and two worker processes on loopback, each with a cache of its own."""

import os
import socket
import sys
import threading
import time
import uuid
import weakref
from operator import neg

import cloudpickle
import dask
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster, Status

import hulhe
from hulhe.parallel.workers import Workers, thread_count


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
    tuned = hulhe.Recipe.load(short_recipe).replace(refine_at=[30], limps=0.1, iterations=70)
    assert hulhe.solve(tuned, cluster=client).digest == hulhe.solve(tuned).digest
    here, there = (
        hulhe.value(short_strategy, "uniform", cluster=place) for place in (None, client)
    )
    assert here.chips_by_seat == there.chips_by_seat
    for bots in ((short_strategy, "uniform"), ("tight-passive", "random")):
        assert hulhe.match(*bots, hands=400, cluster=client) == hulhe.match(*bots, hands=400)


def test_a_best_response_outlives_a_worker(client, short_strategy):
    killed = []

    def kill_once(progress):
        if progress.fraction and progress.fraction < 0.5 and not killed:
            killed.append(kill_a_worker(client))

    measured = hulhe.exploitability(short_strategy, cluster=client, progress=kill_once)
    assert killed
    assert measured.best_response_chips == hulhe.exploitability(short_strategy).best_response_chips


class Table:
    """Notes each process that unpacks it, and each that lets go of it."""

    def __init__(self, notes):
        self.notes, self.values = notes, np.arange(1_250_000)

    def __setstate__(self, state):
        vars(self).update(state)
        (self.notes / f"got-{os.getpid()}-{uuid.uuid4()}").touch()
        weakref.finalize(self, (self.notes / f"freed-{os.getpid()}").touch)


def test_tables_reach_each_worker_once_and_a_new_one_too_and_are_freed(client, tmp_path):
    client.wait_for_workers(2)
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    with Workers(1, client) as workers:
        table = workers.share(Table(tmp_path))

        def job(_):
            time.sleep(0.05)
            return os.getpid(), int(table().values.sum())

        before = set(workers.spread(job, range(20)))
        assert len(before) == 2
        kill_a_worker(client)
        after = set()
        while not after - before:
            after = set(workers.spread(job, range(20)))
        assert {total for _, total in before | after} == {sum(range(1_250_000))}
    unpacked = [int(path.name.split("-")[1]) for path in tmp_path.glob("got-*")]
    assert sorted(unpacked) == sorted(pid for pid, _ in before | after)
    assert all((tmp_path / f"freed-{pid}").exists() for pid in client.run(os.getpid).values())


@pytest.mark.filterwarnings("ignore:Waiting up to")
def test_tables_outlive_every_worker(client):
    client.wait_for_workers(2)
    with Workers(1, client) as workers:
        table = workers.share(np.arange(10))
        for pid in client.run(os.getpid).values():
            psutil.Process(pid).kill()
        assert list(workers.spread(lambda job: table()[job], range(10))) == [*range(10)]


def test_a_job_has_one_of_a_workers_threads(client):
    with Workers(5, client) as workers:
        assert list(workers.spread(thread_count, [None])) == [1]


@pytest.fixture
def small_cluster(monkeypatch, tmp_path):
    """Two workers in this process, for a run with little patience."""
    for name in ("_SECONDS_FOR_A_FIRST_WORKER", "_SECONDS_FOR_A_LOST_WORKER"):
        monkeypatch.setattr(f"hulhe.parallel.cluster.{name}", 0.5)
    monkeypatch.setattr("hulhe.parallel.cluster._SECONDS_BETWEEN_LOOKS", 0.1)
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    options |= {"processes": False, "protocol": "tcp://", "local_directory": str(tmp_path)}
    with (
        dask.config.set({"distributed.scheduler.work-stealing": False}),
        LocalCluster(n_workers=2, **options) as own,
        Client(own, set_as_default=False) as client,
    ):
        yield client


def pause(worker):
    """As when its memory runs short."""
    worker.memory_manager.memory_pause_fraction = 1e-9
    while worker.status != Status.paused:
        time.sleep(0.01)


def lose_all(cluster):
    cluster.scale(0)
    while cluster.scheduler.workers:
        time.sleep(0.01)


def pause_all(cluster):
    for worker in cluster.workers.values():
        pause(worker)


@pytest.mark.parametrize(("fault", "told"), [(lose_all, "no workers"), (pause_all, "is paused")])
def test_a_run_says_what_it_waits_for_and_then_stops(small_cluster, fault, told, tmp_path):
    def fail(progress):
        if progress.stage == "Playing":
            fault(small_cluster.cluster)

    options = {"game": "kuhn", "log": tmp_path / "a.log", "cluster": small_cluster}
    with (
        pytest.warns(UserWarning, match=f"Waiting up to 0.5 s, because .*{told}"),
        pytest.raises(hulhe.MatchStopped, match=f"Stopped after .*{told}") as stopped,
    ):
        hulhe.match("uniform", "uniform", progress=fail, **options)
    assert hulhe.score(tmp_path / "a.log").hands == stopped.value.result.hands < 10_000


def test_a_solve_that_the_cluster_fails_has_status_1_and_goes_on_later(small_cluster, cli):
    options = ["solve", "--game", "leduc", "--method", "pcs", "--json", "--iterations"]
    cli(*options, 10, "-o", "a.h5")
    pause_all(small_cluster.cluster)
    resumed = [*options, 20, "-o", "a.h5", "--resume"]
    said = cli(*resumed, "--cluster", small_cluster.scheduler.address, status=1).err
    assert "hulhe: Warning: Waiting up to" in said and "--memory-limit" in said
    cli(*resumed), cli(*options, 20, "-o", "b.h5")
    assert hulhe.load("a.h5").digest == hulhe.load("b.h5").digest


def test_a_run_stops_when_its_scheduler_goes(small_cluster):
    cluster = small_cluster.cluster
    small_cluster.close()  # or it would try for long to connect again
    with (
        Workers(1, cluster.scheduler_address) as workers,
        pytest.raises(hulhe.RunError, match="The cluster failed"),
    ):
        for _ in workers.spread(time.sleep, [0.05] * 40):
            cluster.close()


def test_the_jobs_of_one_paused_worker_go_to_the_others(small_cluster):
    def job(number):
        time.sleep(0.2)
        return number

    with Workers(1, small_cluster) as workers:
        results = workers.spread(job, range(9))
        first = next(results)
        pause(small_cluster.cluster.workers[0])
        assert [first, *results] == [*range(9)]


def test_the_command_takes_an_address(client, cli):
    options = ["exploit", "uniform", "--game", "leduc", "--json"]
    measured = cli(*options, "--cluster", client.scheduler.address)
    assert measured["best_response_chips"] == cli(*options)["best_response_chips"]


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
