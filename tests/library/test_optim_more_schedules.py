"""Warm-ups, restarts, cycles, plateaus and sequences of schedules, against PyTorch's."""

import numpy as np
import pytest

import autograd_lib as ours

torch = pytest.importorskip("torch")

SCHEDULES = [
    "MultiStepLR(o, [5, 2, 5, 0], 0.5)",
    "ConstantLR(o)",
    "LinearLR(o, 0.1, total_iters=4)",
    "LinearLR(o, 1.0, 0.0, 7)",
    "CosineAnnealingWarmRestarts(o, 3)",
    "CosineAnnealingWarmRestarts(o, 2, 2, eta_min=0.01)",
    "OneCycleLR(o, 2.0, total_steps=14)",
    "OneCycleLR(o, [1, 3], epochs=2, steps_per_epoch=8, three_phase=True, max_momentum=[0.9, 1])",
    "OneCycleLR(o, 1, 15, pct_start=0.5, anneal_strategy='linear', cycle_momentum=False)",
    "SequentialLR(o, [LinearLR(o, 0.1, total_iters=4), CosineAnnealingLR(o, 9)], [4])",
    "SequentialLR(o, [ConstantLR(o, 0.1), ExponentialLR(o, 0.5), StepLR(o, 2)], [2, 6])",
    "SequentialLR(o, [LambdaLR(o, lambda e: e / 3), CosineAnnealingWarmRestarts(o, 4)], [3])",
    "SequentialLR(o, [ConstantLR(o), MultiStepLR(o, [2])], [0])",
    "ReduceLROnPlateau(o, patience=1)",
    "ReduceLROnPlateau(o, 'max', 0.5, 0, cooldown=2, min_lr=[0.2, 0])",
    "ReduceLROnPlateau(o, patience=0, threshold=1.5, threshold_mode='abs', eps=1e-3)",
    "ReduceLROnPlateau(o, 'max', patience=2, threshold=0.3)",
]
LOSSES = [5, 4, 4, 4.5, 6, 3, 2.9999, 3, 3, 7, 1, 1, 1, 8]


def make(lib, code, kind="SGD"):
    groups = [{"params": lib.ones(1, requires_grad=True), "lr": lr} for lr in (0.5, 0.1)]
    optimizer = getattr(lib.optim, kind)(groups)
    return optimizer, eval(code, vars(lib.optim.lr_scheduler) | {"o": optimizer})


def history(optimizer, schedule, losses):
    seen = []
    for loss in losses:
        groups = optimizer.param_groups
        momenta = [g["betas"][0] if "betas" in g else g["momentum"] for g in groups]
        seen.append([g["lr"] for g in groups] + schedule.get_last_lr() + momenta)
        optimizer.step()
        schedule.step(*[loss] * (type(schedule).__name__ == "ReduceLROnPlateau"))
    return seen


@pytest.mark.parametrize("code", SCHEDULES)
@pytest.mark.parametrize("kind", ["SGD", "Adam"])
def test_rates_and_momenta_match(code, kind):
    got, expected = (history(*make(lib, code, kind), LOSSES) for lib in (ours, torch))
    np.testing.assert_allclose(got, expected, rtol=1e-10, atol=1e-15)


@pytest.mark.parametrize("code", SCHEDULES)
def test_a_saved_schedule_goes_on_exactly(code, tmp_path):
    run, resumed = make(ours, code), make(ours, code)
    history(*run, LOSSES[:5])
    ours.save([part.state_dict() for part in run], tmp_path / "run.pt")
    for part, state in zip(resumed, ours.load(tmp_path / "run.pt"), strict=True):
        part.load_state_dict(state)
    assert history(*resumed, LOSSES[5:]) == history(*run, LOSSES[5:])


@pytest.mark.parametrize("t_mult", [1, 3])
def test_restarts_take_fractions_of_an_epoch(t_mult):
    def run(lib):
        _, schedule = make(lib, f"CosineAnnealingWarmRestarts(o, 2, {t_mult})")
        for quarter in range(40):
            schedule.step(quarter / 4)
            yield schedule.get_last_lr()

    np.testing.assert_allclose(list(run(ours)), list(run(torch)), rtol=1e-10)


@pytest.mark.filterwarnings("ignore:Detected call")
@pytest.mark.parametrize(
    "code",
    [
        "ConstantLR(o, 2)",
        "LinearLR(o, 0)",
        "LinearLR(o, end_factor=2)",
        "CosineAnnealingWarmRestarts(o, 2.5)",
        "CosineAnnealingWarmRestarts(o, 2).step(-1)",
        "OneCycleLR(o, 1)",
        "OneCycleLR(o, [1], 5)",
        "OneCycleLR(o, 1, 5, anneal_strategy='sin')",
        "[s.step() for s in [OneCycleLR(o, 1, 5)] * 6]",
        "SequentialLR(o, [ConstantLR(o)], [1])",
        "SequentialLR(o, [ReduceLROnPlateau(o)], [])",
        "ReduceLROnPlateau(o, 'least')",
        "ReduceLROnPlateau(o, factor=1)",
        "ReduceLROnPlateau(o, min_lr=[0])",
    ],
)
@pytest.mark.parametrize("lib", [ours, torch], ids=["ours", "torch"])
def test_bad_options_are_refused(code, lib):
    with pytest.raises(ValueError):
        make(lib, code)
