"""A plugin file with a third kind of scores, its estimator, its clusterer and its metric."""

import attrs
import numpy as np

import netsim


class Roles(netsim.Scores):
    """How far each node leads the others, rather than follows them."""

    kind = "roles"
    dims = ("node",)
    default_clusterer = "leaders"
    default_metric = "role_error"

    @classmethod
    def remarks(cls, result):
        yield f"{int(result.selected.sum())} of the nodes lead."


@attrs.frozen(kw_only=True)
class Lead(netsim.Estimator):
    """Weigh what a node sends against what it takes in."""

    type_name = "lead"
    needs = netsim.Needs(lag=1)

    def estimate(self, observation, rng):
        weights = np.abs(observation.covariance(1))
        lead = weights.sum(axis=0) - weights.sum(axis=1)
        return Roles(lead, observation.labels, place=lead.argsort().argsort(), leads=lead > 0)


@attrs.frozen(kw_only=True)
class Leaders(netsim.Clusterer):
    """Select the nodes that send more than they take in."""

    type_name = "leaders"
    requires = ("roles", "leads")

    def split(self, scores):
        return scores.arrays["leads"] > 0.5


@attrs.frozen(kw_only=True)
class RoleError(netsim.Metric):
    """The share of the nodes that are given the wrong role."""

    type_name = "role_error"
    requires = ("roles",)
    variables = (netsim.Variable("wrong_roles", "share of nodes in the wrong role", share=True),)

    def target(self, truth, scores):
        return truth.joined().sum(axis=0) > truth.joined().sum(axis=1)

    def measure(self, truth, scores, decision):
        return {"wrong_roles": np.mean(self.target(truth, scores) != decision.selected)}


@netsim.hookimpl
def netsim_components():
    return [Lead, Leaders, RoleError]
