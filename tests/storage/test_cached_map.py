from itertools import islice

import numpy as np

from hulhe.storage.cache import cached_map


def test_a_stopped_map_goes_on_and_survives_an_emptied_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HULHE_CACHE", str(tmp_path))
    ran = []

    def squares(jobs):
        for job in jobs:
            ran.append(job)
            yield {"square": np.array(job * job)}

    def results():
        for arrays, was_kept in cached_map(squares, [1, 2, 3], ["a", "b", "c"]):
            yield int(arrays["square"]), was_kept

    assert list(islice(results(), 2)) == [(1, False), (4, False)]
    resumed = results()
    assert next(resumed) == (1, True)
    (tmp_path / "b.npz").unlink()
    assert list(resumed) == [(4, False), (9, False)]
    assert ran == [1, 2, 2, 3]
