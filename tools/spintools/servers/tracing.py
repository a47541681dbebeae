"""Runs a server under the tracer or the simulator, with workers at some locks or paths, or with pgbench."""

import contextlib
import dataclasses
import os
import queue
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Optional, Union

from spintools.analyse.traces import Finding, Trace, Watched, read_traces
from spintools.build.programs import Tracer
from spintools.servers.cluster import Cluster
from spintools.servers.instances import Side
from spintools.servers.spinbench import spinbench_with
from spintools.servers.sql_files import SqlFile
from spintools.system.console import Failure, as_text, say
from spintools.system.processes import Job, Word, give_to_server_user, in_parallel, run

SCAN_WORKERS = 4

# Counting takes a whole number of the periods that paths have.  A scan only has to see what runs.
_COUNTED_LAPS = 64
_SCAN_LAPS = 8

# These two wake by the clock, and would do some of the workers' work in a slow run only.  So they are stopped, at a
# moment when they sleep and hold no lock.
_WRITERS = "FROM pg_stat_activity WHERE backend_type IN ('walwriter', 'background writer')"
_AWAIT_WRITERS = f"""DO $$BEGIN
    WHILE (SELECT count(*) {_WRITERS} AND wait_event_type = 'Activity') < 2
        OR (SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend') > 1
    LOOP
        PERFORM pg_sleep(0.01), pg_stat_clear_snapshot();
    END LOOP;
END$$"""


def _signal_writers(name: str) -> str:
    return f"COPY (SELECT pid {_WRITERS}) TO PROGRAM 'while read pid; do kill -{name} $pid; done'"


def _await_exit(backend: int) -> None:
    """Until it is gone, it keeps its slots in shared arrays, and all who come later get other ones."""
    while Path(f"/proc/{backend}").exists():
        time.sleep(0.005)


class Operation(NamedTuple):
    """What the workers or the clients repeat."""

    settings: tuple[str, ...]  # ours, for the traced cluster
    runs: str = ""  # a lock or a path
    fields: Optional[str] = None  # of its workload
    file: Optional[SqlFile] = None  # with its tables, and with the step unless that is pgbench's
    pgbench: tuple[str, ...] = ()
    server_options: Optional[str] = None


class _Turns(NamedTuple):
    workers: int
    laps: int
    idle: int = 0
    seed: Optional[int] = None  # with one, the workers are simulated CPUs
    is_scan: bool = False


class ServerFailure(Failure):
    """A server has failed under a plugin."""

    def __init__(self, failure: Failure, log: str, hangs: list[Finding]) -> None:
        super().__init__(*failure.args)
        self.log, self.hangs = log, hangs

    def what_happened(self) -> str:
        if not self.hangs:
            error = re.search(r"(?:ERROR|error): +(?:ERROR: +)?(.*)", str(self))
            return error[1] if error else str(self).partition(":\n")[0]
        spot = self.hangs[0]
        place = f"{spot['lock'] or spot['name'] or spot['region']}, in {spot['function']}"
        place = "the lock" if spot["region"] == "the lock" else place
        return f"it hangs: {spot['times']:.0f} of its CPUs wait for ever at {place}"


class Simulation(NamedTuple):
    side: Side
    operation: Operation
    cpus: int
    watched: Watched = Watched()


# A simulation has one of these to itself.
_real_cpus: "queue.SimpleQueue[int]" = queue.SimpleQueue()


@dataclass(frozen=True)
class Tracing:
    tracer: Tracer
    at_once: int  # so many servers fit the memory

    def count(self, rows: Sequence[Sequence[tuple[Side, Operation]]], workers: int, idle: int) -> list[list[Trace]]:
        """Each side of each row has a fresh cluster, so that its counts do not depend on what ran before it."""
        jobs = [job for row in rows for job in row]
        if not self.at_once:
            raise Failure(f"there is too little memory to emulate {workers + idle} processes")
        if any(operation.file for _, operation in jobs):
            say(f"counting with {workers} --traced-workers, which for a query of 10 ms takes minutes")
        if idle:
            say(f"each of {len(jobs)} trace(s) takes about {idle / 10:.0f} s more, to open its idle connections")

        def trace_all(laps_by_row: Sequence[int], known: Sequence[Optional[Trace]]) -> list[list[Trace]]:
            def trace(job: tuple[tuple[Side, Operation], int, Optional[Trace]]) -> Trace:
                (side, operation), laps, earlier = job
                if earlier and earlier.steps == laps * workers:
                    return earlier
                return self._trace(side, [operation], Watched(), _Turns(workers, laps, idle))[0]

            laps = [each for row, each in zip(rows, laps_by_row) for _ in row]
            traces = iter(in_parallel(trace, zip(jobs, laps, known), self.at_once))
            return [[next(traces) for _ in row] for row in rows]

        # A slow operation gets fewer laps, and the sides' means can only be compared over the same ones.
        first = trace_all([_COUNTED_LAPS] * len(rows), [None] * len(jobs))
        fewest = [min(trace.steps for trace in row) // workers for row in first]
        return trace_all(fewest, [trace for row in first for trace in row])

    def scan(self, sides: Sequence[tuple[Side, Watched]], operations: Sequence[Operation]) -> list[list[Trace]]:
        """Returns the traces of each operation, by side.  Our own paths go together, so their workers start once."""
        together = [each for each in operations if each.runs]
        groups = [group for group in [together, *([each] for each in operations if not each.runs)] if group]
        jobs = [(side, group, watched) for group in groups for side, watched in sides]
        by_operation: dict[Operation, list[Trace]] = {each: [] for each in operations}
        for job, traces in zip(
            jobs, in_parallel(lambda job: self._trace(*job, _Turns(SCAN_WORKERS, _SCAN_LAPS, is_scan=True)), jobs)
        ):
            for operation, trace in zip(job[1], traces):
                by_operation[operation].append(trace)
        return [by_operation[each] for each in operations]

    def simulate(self, jobs: Sequence[Simulation], seed: int, idle: int) -> list[Union[Trace, ServerFailure]]:
        """The largest go first, so that none is left to run alone."""

        def simulate_one(job: Simulation) -> Union[Trace, ServerFailure]:
            try:
                return self._trace(job.side, [job.operation], job.watched, _Turns(job.cpus, 2, idle, seed))[0]
            except ServerFailure as failure:
                return failure

        if not self.at_once:
            raise Failure(f"there is too little memory to simulate {max(job.cpus for job in jobs)} CPUs")
        for cpu in os.sched_getaffinity(0) if _real_cpus.empty() else ():
            _real_cpus.put(cpu)
        order = sorted(range(len(jobs)), key=lambda number: -jobs[number].cpus)
        outcomes = dict(zip(order, in_parallel(simulate_one, [jobs[number] for number in order], self.at_once)))
        return [outcomes[number] for number in range(len(jobs))]

    def _trace(self, side: Side, operations: Sequence[Operation], watched: Watched, turns: _Turns) -> list[Trace]:
        question = self.tracer, operations, sorted(watched.functions), sorted(watched.holders), turns
        return side.memory.recall(question, lambda: self._trace_anew(side, operations, watched, turns))

    def _take_turns(self, cluster: Cluster, side: Side, operations: Sequence[Operation], turns: _Turns) -> str:
        """Returns the server's settings."""
        first = operations[0]
        sides = [{"runs": each.runs or None} for each in operations]
        if first.file and first.file.step:
            sides = [{"runs": side.files[first.file].runs, "origin": first.file.origin}]
        if first.file or first.pgbench:
            cluster.prewarm()
        row = {"sides": sides, "default_fields": first.fields, "pgbench": first.pgbench}
        words = [f"--dbname={cluster.conninfo}", f"--traced={turns.workers}", f"--laps={turns.laps}"]
        plan = {"rows": [{**row, "server_options": first.server_options}]}
        _await_exit(int(cluster.query(_AWAIT_WRITERS, _signal_writers("STOP"), "SELECT pg_backend_pid()")))
        try:
            command = spinbench_with(plan, cluster.programs, "trace", *words, f"--idle={turns.idle}")
            return run(command, "the server fails under emulation").partition("\n")[0]
        finally:
            with contextlib.suppress(Failure):
                cluster.query(_signal_writers("CONT"))

    @contextlib.contextmanager
    def _runner(self, stream: Path, turns: _Turns) -> Iterator[list[Word]]:
        if turns.seed is None:
            yield self.tracer.runner("tracer", stream=stream)
            return
        real_cpu = _real_cpus.get()
        try:
            yield self.tracer.runner("simulator", stream=stream, seed=turns.seed, real_cpu=real_cpu)
        finally:
            _real_cpus.put(real_cpu)

    def _trace_anew(self, side: Side, operations: Sequence[Operation], watched: Watched, turns: _Turns) -> list[Trace]:
        cluster = Cluster(side.programs, side.template_for(operations[0].file))
        stream, failure, settings = cluster.home / "stream", None, ""
        os.mkfifo(stream, 0o600)
        give_to_server_user(stream)
        cluster.configure_where_known(operations[0].settings)
        cluster.configure(*side.settings)

        # The model sees the end of the stream once the server is gone and we have closed our end too.  It is the only
        # reader, so if it dies the server fails and does not wait.
        with tempfile.NamedTemporaryFile(dir=cluster.home) as output:
            with stream.open("r+b", buffering=0), stream.open("rb") as reading:
                writing, model = stream.open("wb"), Job(self.tracer.model(), output, stdin=reading)
            with writing, self._runner(stream, turns) as cluster.runner:
                try:
                    cluster.start()
                    settings = self._take_turns(cluster, side, operations, turns)
                except Failure as caught:
                    failure, log = caught, cluster.whole_log()
                finally:
                    cluster.crash()
            status, text = model.wait(), as_text(Path(output.name).read_bytes())
        cluster.remove()
        if status != 0:
            raise Failure(f"the model of caches failed with status {status}: {text[-200:]}")
        traces = read_traces(text, self.tracer.toolchain, watched, wants_names=not turns.is_scan)
        if failure:
            raise ServerFailure(failure, log, [it for each in traces for it in each.spots if it["kind"] == "hang"])
        return [dataclasses.replace(each, settings=settings) for each in traces]
