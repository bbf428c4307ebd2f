"""Runs a query's stages in this process, which is quick enough for thousands of queries."""

import frazil as pl
from frazil import _core


def collect_in_stages(query, partitions, optimize=True):
    job = _core.make_job(query._plan, partitions, optimize, False)
    caller = _core.DistributedQuery(job, None)
    worker = _core.DistributedQuery(job, caller.fingerprint())
    pieces, notes = {}, {}
    for stage in range(caller.stage_count()):
        summaries = [caller.summarise(other, notes[other]) for other in caller.summaries_for(stage)]
        notes[stage] = []
        for task in range(caller.task_count(stage)):
            inputs = [pieces[tuple(name)] for name in caller.inputs_for(stage, task, summaries)]
            output = worker.run(stage, task, inputs, summaries, True, None)
            notes[stage].append(output.note())
            for piece in range(caller.piece_count(stage)):
                pieces[stage, task, piece] = output.take_piece(piece)
    return pl.DataFrame._wrap(caller.assemble(pieces[stage, t, 0] for t in range(task + 1)))
