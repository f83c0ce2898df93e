_SAME_LENGTH = "Both sequences always have the same length."
_BROADCAST = "The first block broadcasts the smaller tensor to the full shape."
_MICRO_BATCHES = "for inputs, targets in zip(x.split(size), y.split(size)"
_PARTS = "for param, part in zip(trained, parts"
_TOP = "top = query.new_full((*query.shape[:{}], 1), -math.inf)"
_WEIGHTED = "weighted = query.new_zeros((*query.shape[:{}], value.size(-1)))"

EQUIVALENT = {
    "systems-repair": {
        f"{_MICRO_BATCHES}, strict=True):  ->  {_MICRO_BATCHES}):": _SAME_LENGTH,
        f"{_MICRO_BATCHES}, strict=True):  ->  {_MICRO_BATCHES}, strict=False):": _SAME_LENGTH,
    },
    "systems-blocks": {
        f"{_TOP.format('-1')}  ->  {_TOP.format('-0')}": _BROADCAST,
        f"{_WEIGHTED.format('-1')}  ->  {_WEIGHTED.format('-0')}": _BROADCAST,
    },
    "systems-ring": {
        "at = (at - 1) % world_size  ->  at = at - 1": "A negative index counts from the end.",
    },
    "systems-average": {
        f"{_PARTS}, strict=True):  ->  {_PARTS}):": _SAME_LENGTH,
        f"{_PARTS}, strict=True):  ->  {_PARTS}, strict=False):": _SAME_LENGTH,
    },
}
