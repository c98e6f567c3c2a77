"""Shares the cores fairly among clients, in slices short enough that nobody waits long for a turn.

A slice cannot be interrupted, and one long text can take seconds. So texts go in lanes by size, and when every core is
busy with larger texts, a lane gets a thread of its own instead of waiting for them.
"""

import heapq
import itertools
import logging
import threading
import time
from bisect import bisect
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from toxlens.server import heap
from toxlens.server.protocol import RequestError

T = TypeVar("T")
Work = Callable[[list[str], bool], list[T]]
"""Takes a slice's texts, and whether it may use every core."""

SLICE_SECONDS = 0.008
_LANE_LIMITS = (2, 30)  # In slices. Above them is a last lane.
_QUIET_SECONDS = 1.0
_COST_PER_TEXT = 40  # What a call to the model costs, in bytes of text.
_LEAST_SLICE_COST, _FIRST_SLICE_COST, _MOST_SLICE_COST = 200, 1_000, 30_000

log = logging.getLogger("toxlens")


def cost_of(text: str) -> int:
    """About the size in UTF-8, which follows the count of tokens in English and Chinese alike."""
    return _COST_PER_TEXT + len(text) * (1 if text.isascii() else 2)


@dataclass(eq=False)
class _Job:
    texts: list[str]
    work: Work[Any]
    done: Callable[[Any], None]
    results: list[Any]
    unfinished: int


class _Backlog(NamedTuple):
    """A job's texts that have not begun, as (position, cost)."""

    due: int
    order: int
    job: _Job
    waiting: deque[tuple[int, int]]


@dataclass
class _Flow:
    """One client's work in one lane."""

    served: int
    backlogs: list[_Backlog] = field(default_factory=list)

    def take(self, budget: float) -> tuple[_Job, list[int], int]:
        """The next slice and its cost: texts of one job within the budget, or one text over it."""
        _, _, job, waiting = self.backlogs[0]
        positions: list[int] = []
        total = 0
        while waiting and (not positions or total + waiting[0][1] <= budget):
            position, cost = waiting.popleft()
            positions.append(position)
            total += cost
        if not waiting:
            heapq.heappop(self.backlogs)
        self.served += total
        return job, positions, total


class Scheduler:
    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._flows: dict[tuple[Hashable, int], _Flow] = {}
        self._changed = threading.Condition()
        self._order = itertools.count()
        self._served = 0
        self._running = [0] * (len(_LANE_LIMITS) + 1)
        self._slice_cost = float(_FIRST_SLICE_COST)
        self._heap_used = False
        self._closed = False
        count = cores + len(_LANE_LIMITS)
        self._threads = [threading.Thread(target=self._work, name="scoring", daemon=True) for _ in range(count)]
        for thread in self._threads:
            thread.start()

    def submit(
        self,
        client: Hashable,
        texts: list[str],
        work: Work[T],
        done: Callable[[list[T] | RequestError], None],
    ) -> None:
        """Call `done` once, on any thread, with the results of `work` in order; never, if the client is dropped."""
        if self._closed or not texts:
            done(_shutting_down() if self._closed else [])
            return
        job = _Job(texts, work, done, [None] * len(texts), len(texts))
        costs = list(map(cost_of, texts))
        job_cost = sum(costs)
        lane_limits = [slices * self._slice_cost for slices in _LANE_LIMITS]
        lanes: defaultdict[int, deque[tuple[int, int]]] = defaultdict(deque)
        for entry in enumerate(costs):
            lanes[bisect(lane_limits, entry[1])].append(entry)
        with self._changed:
            for lane, waiting in lanes.items():
                flow = self._flows.setdefault((client, lane), _Flow(self._served))
                # Within a client, a small job overtakes a large one, but only until the large one is due.
                heapq.heappush(flow.backlogs, _Backlog(flow.served + job_cost, next(self._order), job, waiting))
            self._changed.notify()

    def drop(self, client: Hashable) -> None:
        with self._changed:
            for lane in range(len(self._running)):
                self._flows.pop((client, lane), None)

    def close(self) -> None:
        """Refuse the work that has not begun."""
        with self._changed:
            self._closed = True
            waiting = {backlog.job for flow in self._flows.values() for backlog in flow.backlogs}
            self._flows.clear()
            self._changed.notify_all()
        for job in waiting:
            self._fail(job, _shutting_down())

    def join(self) -> None:
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        with self._changed:
            while not self._closed:
                if key := self._next_flow():
                    self._take_turn(key)
                elif not self._changed.wait(_QUIET_SECONDS if self._heap_used else None) and not any(self._running):
                    self._heap_used = False
                    heap.give_back()

    def _take_turn(self, key: tuple[Hashable, int]) -> None:
        """Called with the lock held, which it lets go while the slice runs."""
        flow, lane = self._flows[key], key[1]
        self._served = max(self._served, flow.served)
        job, positions, cost = flow.take(self._slice_cost)
        if not flow.backlogs:
            del self._flows[key]
        self._running[lane] += 1
        if self._next_flow():
            self._changed.notify()
        alone = self._cores > 1 and sum(self._running) == 1 and not self._flows
        spread = alone and cost > self._slice_cost
        self._changed.release()
        try:
            self._run(job, positions, cost, spread)
        finally:
            self._changed.acquire()
        self._running[lane] -= 1
        self._heap_used = True

    def _next_flow(self) -> tuple[Hashable, int] | None:
        """Of those that may run, the one that has had least. A newcomer starts level with it, and so goes next."""
        lanes = len(self._running)
        if sum(self._running) >= self._cores:
            lanes = next(lane for lane, running in enumerate(self._running) if running)
        # Reversed, so that a newcomer wins a tie.
        ready = (key for key in reversed(self._flows) if key[1] < lanes)
        return min(ready, key=lambda key: self._flows[key].served, default=None)

    def _run(self, job: _Job, positions: list[int], cost: int, spread: bool) -> None:
        began = time.thread_time()
        try:
            results = job.work([job.texts[at] for at in positions], spread)
            for position, result in zip(positions, results, strict=True):
                job.results[position] = result
        except Exception as error:
            log.error("A request could not be scored (%s).", type(error).__name__)
            self._fail(job, RequestError("scoring_failed", f"Scoring failed ({type(error).__name__})."))
            return
        seconds = time.thread_time() - began
        with self._changed:
            if not spread:  # The time of other threads is not counted, so the model would seem fast.
                self._learn_speed(cost, seconds)
            job.unfinished -= len(positions)
            finished = job.unfinished == 0
        if finished:
            job.done(job.results)

    def _learn_speed(self, cost: int, seconds: float) -> None:
        """Models differ a thousandfold in speed, so a slice's size follows the measured one."""
        if cost > self._slice_cost / 2 or seconds > SLICE_SECONDS:  # A small quick slice is mostly overhead.
            # Windows counts a thread's time in ticks of 16 ms, so it is often 0: move a little at a time.
            relative_time = seconds / SLICE_SECONDS * self._slice_cost / cost
            self._slice_cost /= 0.8 + 0.2 * min(relative_time, 4.0)
            self._slice_cost = min(max(self._slice_cost, _LEAST_SLICE_COST), _MOST_SLICE_COST)

    def _fail(self, job: _Job, error: RequestError) -> None:
        with self._changed:
            unanswered, job.unfinished = job.unfinished > 0, -1
        if unanswered:
            job.done(error)


def _shutting_down() -> RequestError:
    return RequestError("shutting_down", "The server is stopping.")
