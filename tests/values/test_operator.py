import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator

from netsim import InputError, Operator


@pytest.mark.parametrize("n", [30, 400])
@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("signed", [False, True])
def test_spectral_radius_and_symmetry_match_dense_algebra(n, symmetric, signed):
    rng = np.random.default_rng(n)
    matrix = rng.uniform(-signed, 1, (n, n)) * (rng.random((n, n)) < 4 / n)
    operator = Operator(matrix := matrix + symmetric * matrix.T)
    assert operator.symmetric == symmetric
    assert operator.spectral_radius == pytest.approx(np.abs(np.linalg.eigvals(matrix)).max(), 1e-9)


def test_long_chains_rings_and_lines_have_their_known_radii():
    n = 20_000
    chain = sparse.eye_array(n, k=-1)
    assert Operator(chain).spectral_radius == 0
    assert Operator(2 * chain + 0.3 * sparse.eye_array(n)).spectral_radius == 0.3
    assert Operator(chain + sparse.eye_array(n, k=n - 1)).spectral_radius == pytest.approx(1, 1e-10)
    line = Operator(chain + chain.T)
    assert line.spectral_radius == pytest.approx(2 * np.cos(np.pi / (n + 1)), 1e-10)
    assert Operator(sparse.csr_array((n, n))).spectral_radius == 0


@pytest.mark.parametrize("wrap", [np.asarray, sparse.coo_matrix, aslinearoperator])
def test_every_form_of_matrix_gives_the_same_entries(wrap):
    matrix, nodes = np.arange(16.0).reshape(4, 4), np.array([3, 1])
    operator = Operator(wrap(matrix))
    assert (operator.block(nodes) == matrix[np.ix_(nodes, nodes)]).all()
    assert (operator.sparse.toarray() == matrix).all()
    assert (operator @ np.ones(4) == matrix.sum(axis=1)).all()


def test_entries_that_are_not_numbers_are_refused():
    with pytest.raises(InputError, match="finite"):
        _ = Operator(np.array([[0, np.inf], [np.nan, 0]])).spectral_radius
