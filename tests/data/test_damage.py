"""However a text file is damaged, the outcome is a Dataset or a refusal."""

from hypothesis import given, settings
from hypothesis import strategies as st

import gems_app as gems
from gems_app.data.overview import Overview
from tests.support import write

MATRICES = [
    "gene,a,b,c,d\ng1,1,2.5,3,4\ng2,5,6,7,8\n",
    "sample;g1;g2;class\na;1,5;2;x\nb;3;4;y\nc;5;6;x\nd;7;8;y\n",
    "#1.2\n2\t4\nName\tDescription\ta\tb\tc\td\ng1\tna\t1\t2\t3\t4\ng2\tna\t5\t6\t7\t8\n",
]
LABELS = ["sample,class\na,x\nb,y\nc,x\nd,y\n", "4 2 1\n# x y\n0 1 0 1\n", "x\ny\nx\ny\n"]
INSERTS = ["", "\n", "\r", ",", ";", "\t", " ", '"', "#", "1", "-", "é", "inf", "a", "class", "\n\n"]


@st.composite
def damaged(draw, originals):
    text = draw(st.sampled_from(originals))
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(st.sampled_from(INSERTS)) + text[start + draw(st.sampled_from([0, 1, 2, 9, 99])) :]
    return text


@settings(max_examples=600)
@given(damaged(MATRICES), st.none() | damaged(LABELS))
def test_no_damage_gives_a_traceback(tmp_path_factory, matrix, labels):
    folder = tmp_path_factory.getbasetemp()
    try:
        data = gems.load(write(folder, "matrix", matrix), None if labels is None else write(folder, "labels", labels))
    except gems.GemsError as error:
        message = error.problem.message
    else:
        assert Overview.of(data).samples == len(data.annotations) > 0
        return
    assert '"matrix"' in message or '"labels"' in message
