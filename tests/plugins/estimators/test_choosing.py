from netsim_plugins import netsim_components
from tests.studies import ROOT


def test_the_page_on_choosing_a_method_names_every_estimator_and_clusterer():
    page = (ROOT / "docs/choosing-a-method.md").read_text(encoding="utf-8")
    names = {x.type_name for x in netsim_components() if x.kind in ("estimator", "clusterer")}
    assert "log_degree" in names
    assert not {name for name in names if f"`{name}`" not in page}
