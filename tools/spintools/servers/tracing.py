"""Runs a server under the tracer, with workers that take turns at some locks or paths."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from spintools.analyse.traces import Trace, Watched, read_traces
from spintools.build.programs import Tracer
from spintools.servers.cluster import Cluster, sql_text
from spintools.servers.planning import Operation
from spintools.system.console import Failure, as_text
from spintools.system.processes import Job, give_to_server_user, in_parallel, run

# Counting takes a whole number of the periods that paths have.  A scan only has to see what runs.
_COUNTED_LAPS = 64
_SCAN_LAPS = 8
_SCAN_WORKERS = 4

# These two wake by the clock, and would do some of the workers' work in a slow run only.  So they are stopped, at a
# moment when they sleep and hold no lock.
_WRITERS = "FROM pg_stat_activity WHERE backend_type IN ('walwriter', 'background writer')"
_AWAIT_WRITERS = f"""DO $$BEGIN
    WHILE (SELECT count(*) {_WRITERS} AND wait_event_type = 'Activity') < 2 LOOP
        PERFORM pg_sleep(0.01), pg_stat_clear_snapshot();
    END LOOP;
END$$"""


def _signal_writers(name: str) -> str:
    return f"COPY (SELECT pid {_WRITERS}) TO PROGRAM 'while read pid; do kill -{name} $pid; done'"


@dataclass(frozen=True)
class Tracing:
    tracer: Tracer
    settings: Sequence[str]  # those that a server may lack
    users_settings: Sequence[str]

    def count(
        self, wanted: Sequence[Operation], template_of: Callable[[int], Cluster], workers: int
    ) -> dict[Operation, Trace]:
        """Each operation has a fresh cluster, so that its counts do not depend on what ran before it."""

        def trace(it: Operation, laps: int) -> Trace:
            return self._trace(template_of(it.server), [it.name], it.shared, workers, laps, Watched())[0]

        found = dict(zip(wanted, in_parallel(lambda it: trace(it, _COUNTED_LAPS), wanted)))

        # A slow operation gets fewer laps, and the sides' means can only be compared over the same ones.
        def over_the_same_laps(it: Operation) -> Trace:
            fewest = min(found[other].steps for other in wanted if other.name == it.name)
            return found[it] if found[it].steps == fewest else trace(it, fewest // workers)

        return dict(zip(wanted, in_parallel(over_the_same_laps, wanted)))

    def scan(self, template: Cluster, names: Sequence[str], watched: Watched) -> list[Trace]:
        return self._trace(template, names, False, _SCAN_WORKERS, _SCAN_LAPS, watched)

    def _trace(
        self, template: Cluster, names: Sequence[str], shared: bool, workers: int, laps: int, watched: Watched
    ) -> list[Trace]:
        cluster = Cluster(template.programs, template)
        cluster.server = template.server
        stream = cluster.home / "stream"
        os.mkfifo(stream, 0o600)
        give_to_server_user(stream)
        cluster.runner = self.tracer.runner(stream)

        # With no slot to spare, the workers get the same places in the process array every time.
        cluster.configure_where_known(self.settings)
        cluster.configure(*self.users_settings, f"max_worker_processes={workers}")
        call = (
            f"SELECT spinlock_trace(ARRAY[{', '.join(map(sql_text, names))}], {workers}, {laps}, "
            f"spinlock_workload(think_ns => 0, pin => 'none', shared_pct => {100 * shared}))"
        )

        # The model sees the end of the stream once the server is gone and we have closed our end too.
        with tempfile.NamedTemporaryFile(dir=cluster.home) as output:
            with stream.open("r+b", buffering=0), stream.open("rb") as reading:
                model = Job(self.tracer.model(), output, stdin=reading)
                try:
                    cluster.start()
                    statements = [_AWAIT_WRITERS, _signal_writers("STOP"), call, _signal_writers("CONT")]
                    run(
                        cluster.psql(*(f"--command={each}" for each in statements)), "the server fails under the tracer"
                    )
                finally:
                    cluster.crash()
            status, text = model.wait(), as_text(Path(output.name).read_bytes())
        cluster.remove()
        if status != 0:
            raise Failure(f"the model of caches failed: {text[-200:]}")
        return read_traces(text, self.tracer.toolchain, watched)
