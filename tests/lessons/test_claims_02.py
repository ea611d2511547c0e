"""What lesson 2 states without computing it."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest

from perceptron_lib import data, rule
from perceptron_lib.teaching.authoring.lesson import Lesson
from perceptron_lib.widgets.learning import EPOCHS, SAMPLES

LESSON = Lesson(Path(__file__).parents[2] / "solutions" / "02-perceptron-rule")
AND, OR = data.gate("AND"), data.gate("OR")

REPAIRS = (
    ("diary.append(weights)", "diary.append(list(weights))"),
    (
        "for j in range(n_inputs):\n                    weights[0] += sign",
        "weights[0] += sign\n                for j in range(n_inputs):",
    ),
    ("< max_epochs:\n", "< max_epochs:\n        slips = 0\n"),
)


@pytest.mark.parametrize(
    ("name", "arguments", "result"),
    [
        ("perceptron_step", ([-1, 1, -1], [1, 2], 1), [0, 2, 1]),
        ("corrections_needed", ([-4, -2, -2], [1, 1], 1), 3),
        ("train_perceptron", (*AND, [0, 0, 0], 1), [0, 1, 1]),
        ("train_perceptron", (*AND, [0, 0, 0], 100), [-3, 2, 1]),
        ("training_diary", (*OR, 10), [[0, 0, 1], [0, 1, 1], [-1, 1, 1], [-1, 1, 1]]),
        ("layer_step", ([[0, 1], [0, -1]], [2], [1, 1]), [[0, 1], [1, 1]]),
    ],
)
def test_the_examples_of_the_exercises(name, arguments, result):
    assert np.array_equal(LESSON.reference[name](*arguments), result)


def test_the_answers_by_hand():
    run = rule.train([[2, 1], [-1, -1], [1, -2], [0, -1]], [0, 1, 1, 0], [-1, 1, 0], max_epochs=1)
    assert LESSON.reference["ticks_by_hand"]() == run.history[1:].tolist()
    run = rule.train(*AND, rate=0.5)
    assert LESSON.reference["half_rate_run"]() == [*run.weights, run.n_updates]


def test_the_formula_counts_what_the_rule_does():
    for bias, d in product(range(-10, 11), (0, 1)):
        run = rule.train([[1, 1]], [d], [bias, 0, 0])
        assert LESSON.reference["corrections_needed"]([bias, 0, 0], [1, 1], d) == run.n_updates


def test_a_correction_can_fall_short():
    assert [tick.u for tick in rule.train([[1, 1]], [1], [-4, -2, -2])] == [-8, -5, -2, 1]


def test_the_runs_on_the_gates():
    run = rule.train(*AND)
    assert (run.n_epochs, run.n_updates) == (6, 11)
    assert [tick.wrong for tick in run[:5]] == [True, False, False, True, True]
    assert run.mistakes[1] > run.mistakes[0]
    assert rule.train(*data.gate("NAND")).n_updates == 10


def test_large_starting_weights_take_longer_on_average():
    X, d = data.clouds()
    starts = np.random.default_rng(0).uniform(-1, 1, (30, 3))
    small, large = ([rule.train(X, d, spread * w) for w in starts] for spread in (1, 10))
    assert all(run.converged for run in small + large)
    assert sum(run.n_updates for run in large) > 2 * sum(run.n_updates for run in small)


def test_on_the_narrow_gap_most_runs_need_more_epochs_than_the_picture_allows():
    runs = [rule.train(*SAMPLES["narrow gap"], w, 1000) for w in rule.random_weights(2, 10, 0)]
    assert all(run.converged for run in runs)
    assert EPOCHS == 30
    assert sum(run.n_epochs > EPOCHS + 1 for run in runs) > 5


@pytest.mark.parametrize("mended", list(product((True, False), repeat=3)))
def test_the_given_trainer_has_the_three_faults_that_the_check_names(mended):
    source = LESSON.stub("training_diary").replace("raise NotImplementedError()", "")
    for (old, new), done in zip(REPAIRS, mended, strict=True):
        source = source.replace(old, new) if done else source
    namespace = {}
    exec(source, namespace)
    diary = namespace["training_diary"](*OR, 10)
    exercise = LESSON.exercises["training_diary"]
    named = [m for m in exercise.mistakes if np.array_equal(m.answer(*OR, 10), diary)]
    assert np.array_equal(diary, LESSON.reference["training_diary"](*OR, 10)) == all(mended)
    assert bool(named) != all(mended)
