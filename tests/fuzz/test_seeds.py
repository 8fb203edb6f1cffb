import pytest

from tests.fuzz.targets import SEEDS


@pytest.mark.parametrize(
    ("target", "seed"), [(target, seed) for target, seeds in SEEDS.items() for seed in seeds]
)
def test_each_target_s_assertions_hold_on_its_seeds(target, seed):
    target(seed)
