"""Each system against something independent of the stepping loop."""

import itertools

import numpy as np
import pytest
from scipy import linalg, stats
from scipy.integrate import solve_ivp
from scipy.special import expit

import netsim
from netsim_plugins.signals.systems.delayed import Delayed
from netsim_plugins.signals.systems.gene_circuit import GeneCircuit
from netsim_plugins.signals.systems.hawkes import Hawkes
from netsim_plugins.signals.systems.ising import Ising
from netsim_plugins.signals.systems.kuramoto import Kuramoto
from netsim_plugins.signals.systems.linear_flow import LinearFlow
from netsim_plugins.signals.systems.lotka_volterra import LotkaVolterra
from netsim_plugins.signals.systems.neural_rate import NeuralRate
from netsim_plugins.signals.systems.sis import Sis
from netsim_plugins.signals.var import Var
from tests.plugins.signals.systems.running import W, assert_mean, observed, products, series

LONG = 100_000
ONE_EDGE = np.array([[0, 0], [0.5, 0]])
STATES = np.array(list(itertools.product([0, 1], repeat=4)))


def regression(target, *terms):
    """The coefficients of each term, and their standard errors."""
    design = np.column_stack([np.ones(len(target)), *terms])
    coefficients, [squares], *_ = np.linalg.lstsq(design, target)
    errors = np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * squares / len(target))
    return coefficients[1:], errors[1:]


def test_delayed_at_one_delay_is_var():
    values = series(Delayed(samples=LONG, max_delay=1, memory=0.3))
    true = observed(Var(samples=np.inf), W + 0.3 * np.eye(4))
    for lag in range(3):
        assert_mean(products(values, lag), true.covariance(lag))


def test_each_edge_acts_at_one_delay_and_every_delay_is_drawn():
    found = set()
    for seed in range(12):
        x, y = series(Delayed(memory=0, max_delay=3, same_time=0.3), ONE_EDGE, seed).T
        effects, errors = regression(y[4:], *(x[4 - lag : len(x) - lag] for lag in range(5)))
        found.add(delay := effects.argmax())
        assert (np.abs(effects - 0.5 * (np.arange(5) == delay)) < 4.5 * errors).all()
    assert found == {0, 1, 2, 3}


SHAPES = {
    "tanh": np.tanh,
    "square": lambda x: np.minimum(x**2, 4) - 1,
    "sine": np.sin,
    "rectified": lambda x: x.clip(0),
}


@pytest.mark.parametrize("same_time", [0, 1])
@pytest.mark.parametrize("function", [*SHAPES, "mixed"])
def test_an_edge_acts_through_its_function(function, same_time):
    settings = {"memory": 0, "max_delay": 1, "same_time": same_time, "function": function}
    found = set()
    for seed in range(24 if function == "mixed" else 1):
        # With no coupling the same seed gives the same noise, so the difference is the edge's term.
        x, y = series(Delayed(samples=200, burn_in=5, **settings), ONE_EDGE, seed).T
        term = (
            y
            - series(Delayed(samples=200, burn_in=5, coupling=0, **settings), ONE_EDGE, seed)[:, 1]
        )
        cause = x[1:] if same_time else x[:-1]
        [name] = [name for name, f in SHAPES.items() if np.allclose(term[1:], 0.5 * f(cause))]
        found.add(name)
    assert found == (set(SHAPES) if function == "mixed" else {function})


def test_effects_at_the_same_time_pass_down_a_whole_chain_in_any_order():
    order = np.random.default_rng(0).permutation(6)
    chain = (0.8 * np.eye(6, k=-1))[order][:, order]
    values = series(Delayed(samples=20_000, memory=0, same_time=1), chain)
    mixing = np.linalg.inv(np.eye(6) - chain)
    assert_mean(products(values), mixing @ mixing.T)


def test_a_factor_is_one_autoregression_that_all_nodes_share():
    system = Delayed(samples=LONG, memory=0, factors=1, factor_memory=0.8)
    values = series(system, np.zeros((4, 4)))
    assert_mean(products(values, 1) - 0.8 * (products(values)[1:] - np.eye(4)), 0)
    first, *others = np.linalg.eigvalsh(np.cov(values.T))[::-1]
    assert first > 2
    assert others == pytest.approx([1] * 3, abs=4.5 * np.sqrt(2 / LONG))


def test_skewed_noise_is_exponential():
    system = Delayed(memory=0, distribution="skewed")
    assert stats.kstest(series(system, np.zeros((2, 2))).ravel() + 1, "expon").pvalue > 0.001


@pytest.mark.parametrize(("kind", "substeps"), [("white", None), ("white", 8), ("skewed", None)])
def test_linear_flow_has_its_lyapunov_covariance(kind, substeps):
    values = series(LinearFlow(samples=LONG, input=kind, substeps=substeps))
    steady = linalg.solve_continuous_lyapunov(W - np.eye(4), -np.eye(4))
    for lag in (0, 2):
        assert_mean(products(values, lag), linalg.expm(0.5 * lag * (W - np.eye(4))) @ steady)


@pytest.mark.parametrize("substeps", [None, 16])
def test_inputs_keep_their_law_as_the_integration_step_shrinks(substeps):
    def alone(kind):
        return series(LinearFlow(samples=LONG, input=kind, substeps=substeps), np.zeros((2, 2)))

    # Campbell's theorem, for jumps whose third moment is 6 / (2 × 0.4)^1.5. A step holds one jump
    # at most, which loses a share of about 0.4 dt of it.
    third = 0.4 * 6 / 0.8**1.5 / 3
    assert_mean(alone("skewed") ** 3, third, bias=third * 0.2 / (substeps or 3))
    # A telegraph signal's correlation falls at twice its rate of switching.
    assert_mean(alone("on_off") ** 2, 1 / (1 + 0.8), bias=0.003)


def test_two_oscillators_lock_where_their_pull_exceeds_their_difference():
    pair = np.array([[0, 1], [1, 0]])

    def advance(coupling, **more):
        system = Kuramoto(coupling=coupling, noise=1e-6, output="steps", substeps=10, **more)
        return series(system, pair) / system.step

    [apart] = np.abs(np.diff(advance(0).mean(axis=0)))
    assert np.diff(advance(0.51 * apart, burn_in=2000).mean(axis=0)) == pytest.approx(0, abs=1e-6)
    # Adler's equation gives the rate at which they slip. The run ends within a turn of the mean.
    [slip] = np.abs(np.diff(advance(0.4 * apart, samples=40_000).mean(axis=0)))
    assert slip == pytest.approx(apart * np.sqrt(1 - 0.8**2), abs=2 * np.pi / 20_000)


def test_an_oscillator_records_the_sine_of_its_phase():
    settings = {"samples": 50, "burn_in": 0}
    turned = series(Kuramoto(output="steps", **settings)).cumsum(axis=0)
    for sines, phase in zip(series(Kuramoto(**settings)).T, turned.T, strict=True):
        weights = np.linalg.lstsq(basis := np.c_[np.sin(phase), np.cos(phase)], sines)[0]
        assert basis @ weights == pytest.approx(sines)
        assert np.hypot(*weights) == pytest.approx(1)


def test_populations_settle_at_their_fixed_point_and_noise_lowers_their_mean():
    balance = np.linalg.inv(2 * np.eye(4) - W).sum(axis=1)
    quiet = series(LotkaVolterra(samples=50, growth=2, noise=1e-7))
    assert quiet[-1] == pytest.approx(2 * balance, abs=1e-6)
    # The drift of log x averages 0, and by Itô's lemma it holds −σ² / 2.
    assert_mean(series(LotkaVolterra(samples=LONG, growth=2, noise=0.5)), (2 - 0.125) * balance)


def test_a_predator_gains_what_its_prey_loses():
    system = LotkaVolterra(samples=50, noise=1e-7, predation=True, immigration=0.1)
    prey, predator = np.sort(series(system, np.array([[0, 0.5], [0.5, 0]]))[-1])
    rates = prey * (1 - prey - 0.5 * predator), predator * (1 - predator + 0.5 * prey)
    assert rates == pytest.approx([-0.1, -0.1], abs=1e-6)


def solved(drift, start, times):
    span = times[0], times[-1]
    return solve_ivp(lambda t, x: drift(x), span, start, t_eval=times, rtol=1e-10, atol=1e-12).y.T


def test_gene_circuit_follows_solve_ivp_through_a_perturbation_and_after_it():
    settings = {"noise": 0, "heterogeneity": 0, "burn_in": 0, "substeps": 200, "perturbed": 0.5}
    values, times = series(GeneCircuit(samples=20, **settings)), 0.5 * np.arange(10)

    def drift(x, change=0):
        return expit(change + 5 * W @ (x**2 / (0.25 + x**2) - 0.5)) - x

    assert values[10:] == pytest.approx(solved(drift, values[10], times), abs=1e-6)
    from scipy.optimize import least_squares

    def misfit(change):
        return (solved(lambda x: drift(x, change), values[0], times[:9]) - values[:9]).ravel()

    fit = least_squares(misfit, np.zeros(4), diff_step=1e-5)
    assert np.abs(fit.fun).max() < 1e-5
    assert (np.abs(fit.x) > 1e-3).sum() == 2


def test_a_lone_gene_has_the_gamma_law_of_a_square_root_process():
    system = GeneCircuit(samples=LONG, noise=0.4, perturbation=0, heterogeneity=0)
    values, law = series(system, np.zeros((2, 2))), stats.gamma(1 / 0.4**2, scale=0.4**2 / 2)
    assert_mean((values - 0.5) ** 2, law.var(), bias=0.01 * law.var())
    assert values.min() >= 0


@pytest.mark.parametrize(("substeps", "error"), [(None, 5e-3), (200, 1e-5)])
def test_neural_rate_follows_solve_ivp(substeps, error):
    system = NeuralRate(
        samples=20, noise=0, burn_in=0, forcing=0.7, saturation=2, substeps=substeps
    )
    values = series(system)
    true = solved(lambda x: 0.7 - x + 2 * W @ (2 * np.tanh(x / 2)), values[0], 0.5 * np.arange(20))
    assert values == pytest.approx(true, abs=error)


def test_a_gate_multiplies_the_terms_of_two_other_parents():
    values = series(NeuralRate(samples=20, noise=0, burn_in=0, forcing=1, products=1, substeps=200))

    def drift(x, gate):
        inputs, rates = 2 * W @ np.tanh(x), np.tanh(x)
        inputs[0] = (inputs[0] - 2 * W[0, gate] * rates[gate]) * rates[gate]
        return 1 - x + inputs

    runs = (solved(lambda x, g=g: drift(x, g), values[0], 0.5 * np.arange(20)) for g in (1, 2, 3))
    assert sum(np.allclose(values, run, atol=1e-5) for run in runs) == 1


def visits(bits):
    return (bits @ [8, 4, 2, 1])[:, None] == np.arange(16)


@pytest.mark.parametrize(("substeps", "bias"), [(None, 0.01), (100, 0.001)])
def test_sis_follows_the_exact_chain_on_four_nodes(substeps, bias):
    rates = np.zeros((16, 16))
    for (now, sick), k in itertools.product(enumerate(STATES), range(4)):
        rates[now, now ^ (8 >> k)] = 1 if sick[k] else 0.1 + 3 * np.abs(W[k]) @ sick
    rates -= np.diag(rates.sum(axis=1))
    steady = linalg.expm(100 * rates)[0]
    values = series(Sis(samples=LONG, substeps=substeps), np.abs(W))
    assert_mean(visits(values), steady, bias=bias)
    next_with_now = STATES.T @ (steady[:, None] * linalg.expm(0.5 * rates)).T @ STATES
    assert_mean(products(values, 1), next_with_now, bias=bias)


def test_ising_follows_boltzmanns_law_on_four_nodes():
    bonds, spins = W + W.T, 2 * STATES - 1
    weights = np.exp(0.2 * spins.sum(axis=1) + 0.5 * np.einsum("sk,kl,sl->s", spins, bonds, spins))
    values = series(Ising(samples=LONG, field=0.2), bonds + 0.5 * np.eye(4))
    assert_mean(visits(values > 0), weights / weights.sum())


def test_a_spin_follows_its_parent_within_the_sweep_half_of_the_time():
    parent, child = series(Ising(samples=LONG), ONE_EDGE).T
    assert_mean(child[1:, None] * np.c_[parent[1:], parent[:-1]], np.tanh(0.5) / 2)


def test_hawkes_has_its_mean_rates_and_its_memory():
    values = series(Hawkes(samples=LONG, self_excitation=0.2), np.abs(W))
    assert_mean(values, np.linalg.solve(0.8 * np.eye(4) - np.abs(W), np.full(4, 0.5)))
    x, y = series(Hawkes(samples=LONG, baseline=2), ONE_EDGE).T
    effects, errors = regression(y[3:], *(x[3 - lag : LONG - lag] for lag in range(4)))
    assert (np.abs(effects - 0.5 * 0.7 * np.array([0, 1, 0.3, 0.09])) < 4.5 * errors).all()


@pytest.mark.parametrize("mean", [0.05, 6, 99, 900])
def test_lone_counts_are_poisson(mean):
    counts = series(Hawkes(samples=20_000, baseline=mean), np.zeros((2, 2)))
    limits = np.unique(stats.poisson.ppf([0.002, 0.1, 0.5, 0.9, 0.998], mean))
    assert_mean(counts.reshape(-1, 1) <= limits, stats.poisson.cdf(limits, mean))


def test_a_signed_matrix_of_large_radius_runs_if_it_is_stable():
    rotation = np.array([[0, 3], [-3, 0]])
    assert_mean(products(series(LinearFlow(samples=20_000), rotation)), np.eye(2) / 2)
    with pytest.raises(netsim.InputError, match="would blow up"):
        series(LinearFlow(), np.abs(rotation))
