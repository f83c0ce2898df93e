"""For each optimizer, the case that tries its formulas one by one."""

import numpy as np

from graders import Mistake, cases
from graders.exercises.optim.parts import Part, in_parts
from graders.exercises.optim.trials import floats, weights

_W, _G, _H = floats(3, -5), floats(2, 7), floats(-4, 1.5)
_INPUTS = {"w": weights(*_W), "g": _G}
_KIND = "each formula alone"


def _formula(name: str, subject: str) -> Mistake:
    advice = "Compare that line with the lesson's formula: its terms, signs and brackets."
    return Mistake(name, f"{subject} {advice}")


_FIXED_EPS = Mistake("eps-missing", 'The divisor ignores `group["eps"]`. Read eps from there.')
_HALVED = Mistake(
    "power-precedence",
    "There is a division by 2 where the root should be. Python reads `x ** 1/2` as `(x ** 1) / 2`.",
)
_TIMES_ROOT = Mistake("times-root", "The gradient is multiplied by the root. It should be divided.")
_EPS_ALONE = Mistake(
    "eps-after", "`eps` is added to the whole step. Put brackets around the divisor."
)
_SHARE_SQUARED = Mistake(
    "share-squared", "The new value's factor is squared too. Only the gradient should be."
)
_DOUBLED = Mistake("doubled", "The gradient is doubled, and not squared. A power is `**`.")
_STAYS_ZERO = Mistake(
    "average-not-stored",
    "An average in `state` is still zero after `remember`. The update must run at the first step "
    "too, and its result must be stored in `state`.",
)
_EPS_INSIDE = Mistake("eps-inside", "`eps` is added before the root is taken. Add it after.")
_NO_ROOT = Mistake("no-root", "The average of the squares is used without its root.")
_SWAPPED = Mistake(
    "shares-swapped", "The decay rate multiplies the new value. It belongs to the old average."
)

SGD = in_parts(
    _KIND,
    """
    group = optim.SGD([w], lr=0.1, weight_decay=0.4).param_groups[0]
    with torch.no_grad():
        decayed = add_weight_decay(g.clone(), w.clone(), 0.4)
        descend(w, g.clone(), {}, group)
    {"add_weight_decay": decayed, "descend": w}
    """,
    {
        "add_weight_decay": Part(
            _G + 0.4 * _W,
            _formula("decay-formula", "`add_weight_decay` returns wrong numbers."),
            {
                Mistake(
                    "penalty-added",
                    "The penalty itself is added to the gradient. A gradient needs its derivative.",
                ): _G + 0.2 * _W**2,
                Mistake(
                    "gradient-lost", "`add_weight_decay` returns the decay alone, without `grad`."
                ): 0.4 * _W,
            },
        ),
        "descend": Part(
            _W - 0.1 * _G,
            _formula("step-formula", "`descend` moves the parameter to the wrong place."),
            {
                Mistake(
                    "not-moved",
                    "`descend` leaves the parameter where it was. Does your line change it in "
                    "place, and is it indented so that it runs without momentum too?",
                ): _W,
                Mistake(
                    "decay-twice", "`descend` adds weight decay. Its `grad` already has it."
                ): _W - 0.1 * (_G + 0.4 * _W),
                Mistake(
                    "overwritten", "The step replaces the parameter, so its old value is lost."
                ): -0.1 * _G,
            },
        ),
    },
    **_INPUTS,
)

_VELOCITY = 0.6 * _G + 0.75 * _H
MOMENTUM = in_parts(
    _KIND,
    """
    state, group = {}, {"lr": 0.1, "momentum": 0.6, "dampening": 0.25, "nesterov": False}
    first = apply_momentum(g.clone(), state, group).clone()
    second = apply_momentum(h.clone(), state, group)
    ahead = apply_momentum(g.clone(), {}, group | {"dampening": 0, "nesterov": True})
    {"first": first, "second": second, "Nesterov": ahead}
    """,
    {
        "first": Part(_G, _formula("first-formula", "The first step's direction is wrong.")),
        "second": Part(
            _VELOCITY,
            _formula("velocity-formula", "The first velocity is right, but the next one is not."),
        ),
        "Nesterov": Part(
            1.6 * _G,
            _formula("nesterov-formula", "The velocity is right, but Nesterov's direction is not."),
        ),
    },
    g=_G,
    h=_H,
)

_BOTH = np.stack([_G, _H])
_SUMS = np.cumsum(_BOTH**2, axis=0)
ADAGRAD = in_parts(
    _KIND,
    """
    optimizer = optim.Adagrad([w], lr=0.1, eps=0.5)
    state, group = optimizer.state[w], optimizer.param_groups[0]
    with torch.no_grad():
        optimizer.move(w, g.clone(), state, group)
        first = state["sum"].clone()
        optimizer.move(w, h.clone(), state, group)
    {"first sum": first, "second sum": state["sum"], "w": w}
    """,
    {
        "first sum": Part(
            _G**2,
            _formula("sum-formula", 'After one step, `state["sum"]` is wrong.'),
            {
                Mistake(
                    "first-not-counted",
                    "The first gradient never enters the sum. Make the zeros and add to them in "
                    "the same call.",
                ): 0
            },
        ),
        "second sum": Part(
            _G**2 + _H**2, _formula("sum-formula", "The first sum is right, but the next is not.")
        ),
        "w": Part(
            _W - 0.1 * (_BOTH / (_SUMS**0.5 + 0.5)).sum(0),
            _formula("step-formula", "The sum is right, but the step is not."),
            {
                _FIXED_EPS: _W - 0.1 * (_BOTH / _SUMS**0.5).sum(0),
                _EPS_ALONE: _W - (0.1 * _BOTH / _SUMS**0.5 + 0.5).sum(0),
                _HALVED: _W - 0.1 * (_BOTH / (_SUMS / 2 + 0.5)).sum(0),
                _TIMES_ROOT: _W - 0.1 * (_BOTH * (_SUMS**0.5 + 0.5)).sum(0),
            },
        ),
    },
    h=_H,
    **_INPUTS,
)

_S = floats(9, 25)
RMSPROP = in_parts(
    _KIND,
    """
    optimizer = optim.RMSprop([w], alpha=0.8, eps=0.5)
    state, group = optimizer.state[w], optimizer.param_groups[0]
    optimizer.remember(g.clone(), state, group)
    first = state["square_avg"].clone()
    optimizer.remember(h.clone(), state, group)
    direction = optimizer.direction(g.clone(), s.clone(), group)
    {"first average": first, "second average": state["square_avg"], "direction": direction}
    """,
    {
        "first average": Part(
            0.2 * _G**2,
            _formula("average-formula", "`remember` stores a wrong average at the first step."),
            {
                _SHARE_SQUARED: (0.2 * _G) ** 2,
                _STAYS_ZERO: 0,
                _DOUBLED: 0.4 * _G,
                _SWAPPED: 0.8 * _G**2,
            },
        ),
        "second average": Part(
            0.16 * _G**2 + 0.2 * _H**2,
            _formula("average-formula", "`remember` is right at first, but not at the next step."),
        ),
        "direction": Part(
            _G / (_S**0.5 + 0.5),
            _formula("direction-formula", "`remember` is right, but `direction` is not."),
            {
                _FIXED_EPS: _G / _S**0.5,
                _HALVED: _G / (_S / 2 + 0.5),
                _TIMES_ROOT: _G * (_S**0.5 + 0.5),
                _EPS_INSIDE: _G / (_S + 0.5) ** 0.5,
            },
        ),
    },
    h=_H,
    s=_S,
    **_INPUTS,
)

_COUNT = Mistake(
    "step-count", 'The count in `state["step"]` is wrong. Each call must store one more there.'
)
_MEAN, _ROOT = _H / (1 - 0.6**3), np.sqrt(_S / (1 - 0.8**3))
_TIMES_FRACTION = Mistake(
    "correction-multiplied", "An average is multiplied by its bias correction. Divide by it."
)
_BARE = 0.1 * _H / (_S**0.5 + 0.5)
# A beta of 0 needs no correction, so each of the three lines of `move` can be seen alone.
ADAM_MOVE = cases.since(
    2,
    in_parts(
        "each line of `move` alone",
        """
        def moved(betas):
            optimizer, copy = optim.Adam([w], lr=0.1, betas=betas, eps=0.5), w.detach().clone()
            optimizer.move(copy, m.clone(), v.clone(), 3, optimizer.param_groups[0])
            return copy

        {"no bias": moved((0.0, 0.0)), "bias in m": moved((0.6, 0.0)), "in v": moved((0.0, 0.8))}
        """,
        {
            "no bias": Part(
                _W - _BARE,
                _formula("step-formula", "The line of `move` that changes `param` is wrong."),
                {
                    _FIXED_EPS: _W - 0.1 * _H / _S**0.5,
                    _EPS_ALONE: _W - 0.1 * _H / _S**0.5 - 0.5,
                    _EPS_INSIDE: _W - 0.1 * _H / (_S + 0.5) ** 0.5,
                    _HALVED: _W - 0.1 * _H / (_S / 2 + 0.5),
                    _NO_ROOT: _W - 0.1 * _H / (_S + 0.5),
                },
            ),
            "bias in m": Part(
                _W - _BARE / (1 - 0.6**3),
                _formula("correction-formula", "`move` does not use the right m-hat."),
                {_TIMES_FRACTION: _W - _BARE * (1 - 0.6**3)},
            ),
            "in v": Part(
                _W - 0.1 * _H / (_ROOT + 0.5),
                _formula("correction-formula", "`move` does not use the right v-hat."),
            ),
        },
        w=weights(*_W),
        m=_H,
        v=_S,
    ),
)
ADAM = in_parts(
    _KIND,
    """
    optimizer = optim.Adam([w], lr=0.1, betas=(0.6, 0.8), eps=0.5)
    state, group = optimizer.state[w], optimizer.param_groups[0]
    with torch.no_grad():
        optimizer.remember(g.clone(), state, group)
        optimizer.remember(h.clone(), state, group)
        optimizer.move(w, h.clone(), s.clone(), 3, group)
    m, v = state["exp_avg"], state["exp_avg_sq"]
    {"one tensor": m is v, "t": state["step"], "m": m, "v": v, "w": w}
    """,
    {
        "one tensor": Part(
            False,
            Mistake("averages-aliased", "Both averages are one tensor. Each needs its own zeros."),
        ),
        "t": Part(2, _COUNT),
        "m": Part(
            0.24 * _G + 0.4 * _H,
            _formula("mean-formula", '`remember` stores a wrong "exp_avg".'),
            {
                _STAYS_ZERO: 0,
                _SWAPPED: 0.24 * _G + 0.6 * _H,
                Mistake(
                    "first-not-counted",
                    "The first gradient is missing from the average. Make the zeros and update "
                    "them in the same call, with no `else`.",
                ): 0.4 * _H,
            },
        ),
        "v": Part(
            0.16 * _G**2 + 0.2 * _H**2,
            _formula("square-formula", '`remember` stores a wrong "exp_avg_sq".'),
            {
                _SHARE_SQUARED: 0.2 * (0.16 * _G**2 + 0.2 * _H**2),
                _STAYS_ZERO: 0,
                _DOUBLED: 0.32 * _G + 0.4 * _H,
                Mistake(
                    "averages-mixed",
                    'The new "exp_avg_sq" is made from "exp_avg", not from itself.',
                ): 0.8 * (0.24 * _G + 0.4 * _H) + 0.2 * _H**2,
            },
        ),
        "w": Part(
            _W - 0.1 * _MEAN / (_ROOT + 0.5),
            _formula("step-formula", "`remember` is right, but `move` is not."),
        ),
    },
    h=_H,
    s=_S,
    **_INPUTS,
)

ADAMW = in_parts(
    _KIND,
    """
    adam = optim.Adam([w], lr=0.1, weight_decay=0.4)
    adamw = optim.AdamW([w], lr=0.1, weight_decay=0.4)
    with torch.no_grad():
        added = adam.decay(w.clone(), g.clone(), adam.param_groups[0])
        kept = adamw.decay(w, g.clone(), adamw.param_groups[0])
    {"AdamW's weights": w, "AdamW's gradient": kept, "Adam's gradient": added}
    """,
    {
        "AdamW's weights": Part(
            0.96 * _W,
            _formula("shrink-formula", "AdamW shrinks the weights by a wrong amount."),
            {Mistake("not-shrunk", "AdamW does not shrink `param`. Change it in place."): _W},
        ),
        "AdamW's gradient": Part(
            _G,
            Mistake("wrong-return", "For AdamW, `decay` does not return the gradient as it came."),
        ),
        "Adam's gradient": Part(
            _G + 0.4 * _W,
            _formula("decay-formula", "For plain Adam, `decay` returns a wrong gradient."),
            {
                Mistake(
                    "arguments-swapped",
                    "For plain Adam, the gradient and the parameter have changed places. "
                    "Check the order of your arguments.",
                ): _W + 0.4 * _G
            },
        ),
    },
    **_INPUTS,
)

CLIP = in_parts(
    _KIND,
    """
    shrunk = g.clone()
    shrink_to_norm([shrunk], torch.tensor(10.0, dtype=g.dtype), 3.0)
    {"total_norm": total_norm([g.clone(), h.clone()], 2.0), "shrink_to_norm": shrunk}
    """,
    {
        "total_norm": Part(
            np.sqrt((_G**2 + _H**2).sum()),
            _formula("norm-formula", "`total_norm` returns a wrong number."),
        ),
        "shrink_to_norm": Part(
            _G * 3 / (10 + 1e-6),
            _formula("factor-formula", "`total_norm` is right, but `shrink_to_norm` is not."),
        ),
    },
    g=_G,
    h=_H,
)
