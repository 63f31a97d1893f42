import numpy as np
import pytest
from sklearn import metrics

from netsim import Decision, EdgeScores, Graph, Operator, Truth
from netsim_plugins.metrics.edge_recovery import EdgeRecovery


@pytest.mark.parametrize("symmetric", [False, True])
def test_matches_sklearn_on_a_directed_graph_with_tied_scores(symmetric):
    rng = np.random.default_rng(0)
    weights = rng.normal(size=(30, 30)) * (rng.random((30, 30)) < 0.2) * (1 - np.eye(30))
    nodes = rng.permutation(30)[:12]
    block = weights[np.ix_(nodes, nodes)]
    estimate = np.round(2 * (block != 0) + rng.normal(size=block.shape))
    scores = EdgeScores(estimate, nodes, symmetric=symmetric)
    truth = Truth(Graph(weights, directed=True), Operator(weights), nodes)
    selected = scores.values > 1
    found = EdgeRecovery().measure(truth, scores, Decision(selected))

    true = ((block + block.T) / 2 if symmetric else block)[scores.pairs()]
    joined = true != 0
    (_, false), (missed, _) = metrics.confusion_matrix(joined, selected)
    assert (EdgeRecovery().target(truth, scores) == joined).all()
    assert set(found) == {variable.name for variable in EdgeRecovery.variables}
    assert found == pytest.approx(
        {
            "exact_recovery": 0,
            "precision": metrics.precision_score(joined, selected),
            "recall": metrics.recall_score(joined, selected),
            "f1": metrics.f1_score(joined, selected),
            "auc": metrics.roc_auc_score(joined, scores.values),
            "average_precision": metrics.average_precision_score(joined, scores.values),
            "false_edges": false,
            "missed_edges": missed,
            "true_edges": joined.sum(),
            "gap": scores.values[joined].min() - scores.values[~joined].max(),
            "edge_weight": np.abs(true[joined]).min(),
            "max_error": np.abs(true - scores.values).max(),
        }
    )


def test_finding_nothing_in_an_empty_graph_is_exact_and_leaves_the_shares_undefined():
    truth = Truth(Graph(np.zeros((3, 3))), None, np.arange(3))
    scores = EdgeScores(np.ones((3, 3)), np.arange(3))
    found = EdgeRecovery().measure(truth, scores, Decision(np.zeros(6, bool)))
    defined = {name: value for name, value in found.items() if not np.isnan(value)}
    assert defined == {"exact_recovery": 1, "false_edges": 0, "missed_edges": 0, "true_edges": 0}


@pytest.mark.parametrize(
    ("selected", "exact"), [([1, 0, 1], 1), ([1, 1, 0], 0), ([1, 0, 0], 0), ([1, 1, 1], 0)]
)
def test_recovery_is_exact_only_with_the_very_edges(selected, exact):
    truth = Truth(Graph.from_edges(3, [0, 1], [1, 2]), None, np.arange(3))
    scores = EdgeScores(np.ones((3, 3)), np.arange(3), symmetric=True)
    found = EdgeRecovery().measure(truth, scores, Decision(np.array(selected, bool)))
    assert found["exact_recovery"] == exact


def test_one_operator_may_meet_other_graphs_nodes_and_kinds_of_scores():
    operator = Operator(np.arange(16.0).reshape(4, 4))
    for edges, nodes, symmetric, expected in [
        (([0], [1]), [0, 1], False, [0, 1]),
        (([0], [1]), [0, 1], True, [1]),
        (([0], [1]), [1, 0], False, [1, 0]),
        (([1], [0]), [1, 0], False, [0, 1]),
    ]:
        truth = Truth(Graph.from_edges(4, *edges, directed=True), operator, np.array(nodes))
        scores = EdgeScores(np.ones((2, 2)), nodes, symmetric=symmetric)
        assert EdgeRecovery().target(truth, scores).tolist() == expected
