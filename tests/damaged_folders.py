"""A synthetic folder of several captures, engines and dispatches, and seeded ways to damage one of its engines."""

import itertools
import random
import shutil

from synthetic import PACKET_LOSS, launch, list_traces, pause, trace_bytes, trace_name, wave, write_capture

ENGINES = 4
DISPATCH_IDS = (1, 4, 9)
DAMAGES = ("cut short", "zeroed", "deleted", "copied", "renamed", "missing a dispatch")


def flat(parts):
    return list(itertools.chain.from_iterable(parts))


class Run:
    """`traces[engine, dispatch_id]` has a list for each dispatch: the tokens of its launch, then those of each wave.

    Three damages leave what a sound run could have written, and so are never done:
    - A trace stops after the launch of its last dispatch, while no wave runs. An engine that was given fewer of that
      dispatch's workgroups writes just the same.
    - A trace is replaced by that of another capture with the same dispatches in the same order.
    - With no list of traces, an engine is deleted from every capture, as if it had not been traced.
    """

    def __init__(self, seed):
        rng = random.Random(seed)
        self.traces = {}
        for dispatch_id in DISPATCH_IDS:
            # So few kinds that equal dispatches are common, since those are the hard ones to tell apart.
            kinds = [("gather", 256), ("iterate", 64 * dispatch_id)]
            kinds += rng.choices(kinds, k=2)
            rng.shuffle(kinds)
            for engine in range(ENGINES):
                self.traces[engine, dispatch_id] = [self.dispatch(rng, *kind) for kind in kinds]

    @staticmethod
    def dispatch(rng, kernel, workgroup):
        waves = [wave(kernel, rng.randint(1, 3), waits=4 * rng.randint(0, 40)) for _ in range(rng.randint(1, 3))]
        return [launch(kernel, workgroup=workgroup), *waves]

    def write(self, folder, is_listed):
        for dispatch_id in DISPATCH_IDS:
            engines = [flat(flat(self.traces[engine, dispatch_id])) for engine in range(ENGINES)]
            write_capture(folder, *engines, dispatch_id=dispatch_id)
        if is_listed:
            list_traces(folder)
        return folder

    def damage(self, folder, kind, has_loss_token, rng):
        """Returns what it did, and the number of a dispatch that this bears on."""
        engine, dispatch_id = rng.choice(list(self.traces))
        dispatches = self.traces[engine, dispatch_id]
        number = rng.randrange(len(dispatches))
        path = folder / trace_name(engine, dispatch_id)
        before = flat(flat(dispatches[:number]))
        loss = [PACKET_LOSS] * has_loss_token
        how = ""
        if kind in ("cut short", "zeroed"):
            kept = before + self.beginning_of(dispatches[number], dispatches[number] is dispatches[-1], rng)
            kept = rng.choice([kept, kept, kept, []])
            how, size = f"after {len(kept)} tokens", path.stat().st_size
            data = trace_bytes(kept + loss)
            path.write_bytes(data.ljust(size, b"\0") if kind == "zeroed" else data[:-16])
        elif kind == "missing a dispatch":
            how, left = rng.choice(
                [("all", []), ("but its time", pause(800)), ("launch", flat(dispatches[number][1:]))]
            )
            path.write_bytes(trace_bytes(before + loss + left + flat(flat(dispatches[number + 1 :]))))
        elif kind == "deleted":
            path.unlink()
        else:
            how = rng.choice(self.other_names(engine, dispatch_id))
            (folder / how).parent.mkdir(exist_ok=True)
            (shutil.copyfile if kind == "copied" else shutil.move)(path, folder / how)
        first = DISPATCH_IDS.index(dispatch_id) * len(dispatches)
        return f"{path.name} {kind} in dispatch {first + number}, {how}", first + number

    @staticmethod
    def beginning_of(dispatch, is_last, rng):
        """Some of its tokens. Of the last dispatch these are none, or end in the middle of a wave."""
        parts = rng.randrange(len(dispatch) + (not is_last))
        if is_last:
            return flat(dispatch[:parts]) + dispatch[parts][: rng.randint(1, 20) if parts else 0]
        return flat(dispatch[:parts]) + flat(dispatch[parts:])[: rng.choice([0, rng.randint(1, 40)])]

    @staticmethod
    def other_names(engine, dispatch_id):
        name = trace_name(engine, dispatch_id)
        return [
            *(name.replace(".att", ending) for ending in (" (1).att", ".ATT", ".att.bak")),
            *(f"old/{name}", f".{name}", "backup.att", "se0.att"),
            *(trace_name(other, dispatch_id) for other in ((engine + 1) % ENGINES, ENGINES)),
            *(trace_name(engine, other) for other in (2, 12, *DISPATCH_IDS) if other != dispatch_id),
        ]
