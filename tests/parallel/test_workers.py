import threading

import pytest

from hulhe.parallel.workers import Workers


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("count", [0, 1, 200])
def test_each_consumer_is_fed_every_result_in_order(threads, count):
    made, fed = [], [[], [], []]

    def square(job):
        made.append(job)
        return job * job

    with Workers(threads) as workers:
        workers.feed(square, range(count), [own.append for own in fed])
    assert sorted(made) == list(range(count))
    assert fed == [[job * job for job in range(count)]] * 3


def test_a_consumer_does_not_wait_for_another():
    is_ahead = threading.Event()

    def slow(result):
        assert is_ahead.wait(30)

    with Workers(4) as workers:
        workers.feed(int, range(3), [slow, lambda result: result == 1 and is_ahead.set()])


def test_only_a_few_results_are_held_at_once():
    made, held = [], []
    with Workers(2) as workers:
        workers.feed(made.append, range(500), [lambda _: held.append(len(made) - len(held))])
    assert max(held) <= 5


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("failing", [0, 49])
def test_a_failure_in_feeding_is_raised(threads, failing):
    def divide(job):
        return 1 / (job - failing)

    with Workers(threads) as workers:
        with pytest.raises(ZeroDivisionError):
            workers.feed(divide, range(50), [float, float])
        with pytest.raises(ZeroDivisionError):
            workers.feed(int, range(50), [float, divide])
