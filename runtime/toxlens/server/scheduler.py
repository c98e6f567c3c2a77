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
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from toxlens.server import heap
from toxlens.server.protocol import RequestError

type Work[T] = Callable[[list[str], bool], list[T]]
"""Takes a slice's texts, and whether it may use every core."""

SLICE_SECONDS = 0.008
_LANE_LIMITS = (2, 30)  # In slices. Above them is a last lane.
_QUIET_SECONDS = 1.0
_COST_PER_TEXT = 40  # What a call to the model costs, in bytes of text.
_LEAST_SLICE_COST, _FIRST_SLICE_COST, _MOST_SLICE_COST = 200, 1_000, 100_000

log = logging.getLogger("toxlens")


def _costs_of(texts: list[str]) -> list[int]:
    """About the size in UTF-8, which follows the count of tokens in English and Chinese alike."""
    return [_COST_PER_TEXT + len(text) * (1 if text.isascii() else 2) for text in texts]


@dataclass(eq=False)
class _Job:
    texts: list[str]
    work: Work[Any]
    done: Callable[[Any], None]
    results: list[Any]
    unfinished: int


@dataclass(order=True)
class _Backlog:
    """A job's texts in one lane. Those from `begun` on are waiting."""

    due: int
    order: int
    job: _Job
    positions: Sequence[int]
    cost_before: list[int]
    """A running total, with a last entry for all of them."""
    begun: int = 0


@dataclass
class _Flow:
    """One client's work in one lane."""

    served: int
    backlogs: list[_Backlog] = field(default_factory=list)

    def take(self, budget: float) -> tuple[_Job, Sequence[int], int]:
        """The next slice and its cost: texts of one job within the budget, or one text over it."""
        backlog = self.backlogs[0]
        first, before = backlog.begun, backlog.cost_before
        after = backlog.begun = max(bisect(before, before[first] + budget) - 1, first + 1)
        if after == len(backlog.positions):
            heapq.heappop(self.backlogs)
        self.served += before[after] - before[first]
        return backlog.job, backlog.positions[first:after], before[after] - before[first]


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

    def submit[T](
        self,
        client: Hashable,
        texts: list[str],
        work: Work[T],
        done: Callable[[list[T] | RequestError], None],
        *,
        wake: bool = True,
    ) -> None:
        """Call `done` once, on any thread, with the results of `work` in order; never, if the client is dropped.

        Without `wake`, the caller must call `run_or_wake` soon.
        """
        if self._closed or not texts:
            done(_shutting_down() if self._closed else [])
            return
        job = _Job(texts, work, done, [None] * len(texts), len(texts))
        costs = _costs_of(texts)
        job_cost = sum(costs)
        with self._changed:
            for lane, positions in self._lanes(costs).items():
                flow = self._flows.setdefault((client, lane), _Flow(self._served))
                before = list(itertools.accumulate(map(costs.__getitem__, positions), initial=0))
                # Within a client, a small job overtakes a large one, but only until the large one is due.
                due = flow.served + job_cost
                heapq.heappush(flow.backlogs, _Backlog(due, next(self._order), job, positions, before))
            if wake:
                self._changed.notify()

    def run_or_wake(self) -> None:
        """Score on this thread if all the work there is is one short text: waking another and back takes longer."""
        with self._changed:
            if len(self._flows) == 1 and not any(self._running):
                [(key, flow)] = self._flows.items()
                backlog = flow.backlogs[0]
                if len(flow.backlogs) == len(backlog.job.texts) == 1 and backlog.cost_before[1] <= self._slice_cost:
                    self._take_turn(key)
            if self._flows:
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

    def _lanes(self, costs: list[int]) -> Mapping[int, Sequence[int]]:
        limits = [slices * self._slice_cost for slices in _LANE_LIMITS]
        if max(costs) < limits[0]:
            return {0: range(len(costs))}
        lanes = defaultdict(list)
        for position, cost in enumerate(costs):
            lanes[bisect(limits, cost)].append(position)
        return lanes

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

    def _run(self, job: _Job, positions: Sequence[int], cost: int, spread: bool) -> None:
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
