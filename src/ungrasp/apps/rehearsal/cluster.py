"""Runs on a Dask cluster, whose workers share no disk with this machine."""

import asyncio
import concurrent.futures as futures
import hashlib
import pickle
import time
import uuid
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from ungrasp.apps.rehearsal.identity import differences
from ungrasp.apps.rehearsal.job import Job
from ungrasp.apps.rehearsal.local import crashed
from ungrasp.apps.rehearsal.runs import Run
from ungrasp.world.errors import BadValue, Error
from ungrasp.world.extras import require_extra

if TYPE_CHECKING:
    from distributed import Client

_CONNECTING, _PATIENCE = 4.0, 15.0
"""Seconds to wait for the scheduler: at first, and once it is known to be there."""
_DESERTED, _COUNTING = 60.0, 2.0
"""Seconds to wait for any worker, and between counts of them."""
_KEPT = 4
"""Jobs that a worker keeps unpacked."""
_RUNNERS: dict[str, Any] = {}


class _Order(NamedTuple):
    """A run to ask for. The scene goes with it only `to` a worker that lacked it."""

    seed: int
    to: str | None = None
    alone: bool = False


def run_on_cluster(
    job: Job, seeds: Iterator[int], scheduler: "str | Client"
) -> Generator[Run, None, None]:
    """The runs of `seeds`, as they finish, with two in flight for each of the workers' threads.

    Dask itself moves a dead worker's runs to another. It gives up on all that were with a few
    workers as they died, so each of those is tried once more, with nothing else in flight.
    """
    distributed = require_extra("distributed", "dask")
    with _connected(distributed, scheduler) as client:
        errands, suspects = _Errands(client, job), list[int]()
        counted = staffed = time.monotonic()
        try:
            threads = _threads(client)
            while True:
                if suspects and not errands.flying:
                    errands.send(_Order(suspects.pop(), alone=True))
                held = suspects or any(order.alone for order, _ in errands.flying.values())
                while not held and len(errands.flying) < 2 * max(threads, 1):
                    if (seed := next(seeds, None)) is None:
                        break
                    errands.send(_Order(seed))
                if not errands.flying:
                    return
                for order, answer in errands.answers(distributed.KilledWorker):
                    if answer is not None:
                        yield answer
                    elif order.alone:
                        yield crashed(order.seed)
                    else:
                        suspects.append(order.seed)
                if (now := time.monotonic()) > counted + _COUNTING:
                    counted, threads = now, _threads(client)
                    staffed = now if threads else staffed
                    if now > staffed + _DESERTED:
                        raise Error(f"the cluster has had no workers for {_DESERTED:g} s")
        except (OSError, futures.CancelledError, distributed.client.ClosedClientError) as lost:
            raise Error("the Dask scheduler was lost. The same command resumes the job") from lost
        finally:
            for fetch in errands.flying:
                fetch.cancel()
            errands.flying.clear()


@contextmanager
def _connected(distributed: Any, scheduler: "str | Client") -> Iterator[Any]:
    if isinstance(scheduler, distributed.Client):
        yield scheduler
        return
    allowed = "must be a Dask scheduler's address, such as tcp://127.0.0.1:8786"
    if not isinstance(scheduler, str) or not scheduler.strip():
        raise BadValue("scheduler", scheduler, allowed)
    try:
        with futures.ThreadPoolExecutor(1) as aside:  # a notebook's thread has a loop already
            aside.submit(asyncio.run, _greet(distributed, scheduler.strip())).result()
        client = distributed.Client(scheduler.strip(), timeout=_PATIENCE, set_as_default=False)
    except (OSError, MemoryError):  # a web server's reply reads as a huge length
        words = f"no Dask scheduler answered there within {_CONNECTING:g} s"
        raise BadValue("scheduler", scheduler, words) from None
    except (ValueError, TypeError, RuntimeError) as error:
        raise BadValue("scheduler", scheduler, f"{allowed} ({error})") from None
    try:
        yield client
    finally:
        client.close()


async def _greet(distributed: Any, address: str) -> None:
    """Dask's client would wait for ever on a port that accepts it and says nothing."""
    keys = distributed.Security().get_connection_args("client")
    async with asyncio.timeout(_CONNECTING):
        comm = await distributed.comm.connect(address, timeout=_CONNECTING, **keys)
        try:
            await comm.write({"op": "identity", "reply": True})
            if (await comm.read()).get("type") != "Scheduler":
                raise ConnectionError
        finally:
            comm.abort()


def _threads(client: Any) -> int:
    if client.status != "running":
        raise ConnectionError
    return sum(client.nthreads().values())


class _Errands:
    """The orders that are in flight, each with Dask's future, by a local one for its answer."""

    def __init__(self, client: Any, job: Job) -> None:
        self._client, self._packed, self._call = client, pickle.dumps(job), _by_value()
        self._key, self._versions = hashlib.sha256(self._packed).hexdigest(), job.versions()
        self.flying: dict[futures.Future[Any], tuple[_Order, Any]] = {}

    def send(self, order: _Order) -> None:
        async def fetch(future: Any) -> Any:
            # A client's fetches share one task. Cancelling that would spoil the client for good.
            return await asyncio.shield(future)

        where = {"workers": [order.to], "allow_other_workers": True} if order.to else {}
        given = self._versions, self._key, self._packed if order.to else None, order.seed
        with warnings.catch_warnings():  # a large mesh is sent once to each worker, by design
            warnings.filterwarnings("ignore", "Sending large graph")
            key = f"rehearse-{uuid.uuid4().hex}"
            future = self._client.submit(self._call, *given, key=key, **where)
        loop = self._client.loop.asyncio_loop
        self.flying[asyncio.run_coroutine_threadsafe(fetch(future), loop)] = order, future

    def answers(self, killed: type[Exception]) -> Iterator[tuple[_Order, Run | None]]:
        """Those that come soon. There is no run for an order that Dask gave up on."""
        for fetch in futures.wait(self.flying, 0.5, futures.FIRST_COMPLETED).done:
            order, _ = self.flying.pop(fetch)
            try:
                kind, worker, content = fetch.result()
            except killed:
                yield order, None
                continue
            if kind == "run":
                yield order, pickle.loads(content)
            elif kind == "no job":
                self.send(order._replace(to=worker))
            else:
                has = (
                    "other versions: " + differences(content, self._versions)
                    if (kind == "versions")
                    else f"no ungrasp that can rehearse this ({content})"
                )
                raise Error(
                    f"the Dask worker at {worker} has {has}. Install the same versions on every"
                    " worker as here, and restart them"
                )


def _by_value() -> Callable[..., Any]:
    """A nested function is sent whole, so it arrives even where ungrasp is not installed."""

    def rehearse(wanted: dict[str, str], key: str, packed: bytes | None, seed: int) -> object:
        from distributed import get_worker

        address = get_worker().address
        try:
            from ungrasp.apps.rehearsal.identity import versions

            if (found := versions(*sorted(wanted.keys() - {"ungrasp", "python"}))) != wanted:
                return "versions", address, found
            from ungrasp.apps.rehearsal.cluster import attend

            run = attend(key, packed, seed)
        except ImportError as error:
            return "missing", address, str(error)
        return "run" if run else "no job", address, run

    return rehearse


def attend(key: str, packed: bytes | None, seed: int) -> bytes | None:
    """On a worker: the run, pickled; or None if the job has yet to be sent."""
    from ungrasp.apps.rehearsal.worker import Runner

    if packed and key not in _RUNNERS:
        for old in list(_RUNNERS)[: 1 - _KEPT]:
            _RUNNERS.pop(old, None)
        _RUNNERS[key] = Runner(packed)
    runner = _RUNNERS.get(key)
    return pickle.dumps(runner.run(seed)) if runner else None
