"""Text pasted from a paper gives the tree of its plain spelling, or a clear refusal."""

import pytest

from rigorous_calib._language import Withdrawn, read_claim, read_loss, read_number
from rigorous_calib._trusted.errors import InputError

SAME = {
    "sum(exp(s[k]) for k)": [
        r"\sum_{k=1}^{K} e^{s_k}",
        r"\sum^K_{k=1} \mathrm{e}^{s_k}",
        r"\sum\limits_{k \in [K]} {\rm e}^{s_k}",
        r"\sum\nolimits_{k = 0}^{K - 1} \operatorname{exp}(s_k)",
        r"\displaystyle\sum_{1 \le k \le K} \exp(\mathbf{s}_k)",
        r"\sum_{k \in \{1, \dots, K\}} \exp\bigl(\boldsymbol{s}_{k}\bigr)",
        r"\sum_{k=1,\ldots,K} \text{exp}(s_k)",
        r"\sum_{y' \in \mathcal{Y}} e^{s_{y'}}",
        r"\sum_{y^{\prime}=1}^K e^{s_{y^\prime}}",
        r"\sum_{\ell=1}^Ke^{s_\ell}",
        r"\sum_ke^{s_k}",
        r"\Sigma_{k \in [1, K]} e^{s_k}",
        "sum([np.exp(s[k]) for k in range(K)])",
        r"\sum _{k=1}^{K}e^{s _{k}}",
        r"\[ \mathcal{L}(\mathbf{s}, y) = \sum_k e^{s_k}, \]",
        r"\begin{equation} \ell_{\mathrm{exp}}(s, y) &:= \sum_k e^{s_k}. \label{a} \end{equation}",
        "∑_{𝑘∈[𝐾]} exp\u2061(𝑠_𝑘)",
        "sum(torch.exp(s[k]) for k in range(len(s)))",
    ],
    "sum(max(0, 1 + s[k] - s[y]) for k != y)": [
        r"\sum_{j=1, j\neq y}^K (1 + s_j - s_y)^+",
        r"\sum_{j=1,\,j \ne y}^{K} \left(1 + s_j - s_y\right)^{+}",
        r"\sum_{\substack{j=1 \\ j \neq y}}^K [1 + s_j - s_y]^+",
        r"\sum_{\substack{j=1\\j \not= y}}^K \max\lbrace 0, 1 + s_j - s_y \rbrace",
        r"\sum_{j \in [K] \setminus \{y\}} (1 + s_j - s_y)⁺",
        r"\sum_{j \in \mathcal{Y} : j \neq y} \operatorname{ReLU}(1 + s_j - s_y)",
        r"\sum_{j \in [K] \backslash y} (1 + s_j - s_y)_+",
        r"\sum_{j : j \neq y} (1 + s_j - s_y)_+",
        r"\sum_{j \in [K] - \{y\}} (1 + s_j - s_y)_+",
        r"\sum_{j \notin \{y\}} (1 + s_j - s_y)_+",
        r"ww(\phi(t) = (1 + t)^+)",
        r"\sum_{y \neq j} (1 + s_j - s_y)_+",
        r"\sum_{y' \neq y} (1 + s_{y'} - s_y)_+",
        r"\sum_{j \neq y, j=1}^K (+1 + s_j - s_y)_+",
        r"\sum_{1 \leq j \leq K, j \neq y} (1 + s_j - s_y)_+",
        "sum(max(0, 1 + s[k] - s[y]) for k in range(K) if k is not y)",
        "sum(max(0, 1 + s[k] - s[y]) for k in range(K) if y != k)",
    ],
    "max(s[k] for k != y)": [
        r"\max\limits_{k \neq y} s_k",
        r"\operatorname*{max}_{k \neq y} s_k",
        r"\mathop{\mathrm{max}}_{k \neq y} s_k",
        r"\max\left\{s_k : k \neq y\right\}",
        r"\underset{k \neq y}{\max} s_k",
    ],
    "sum([k != y]*s[k]^2 for k)": [
        r"\sum_k \mathbb{1}[k \neq y] s_k^2",
        r"\sum_k \mathbb{1}_{\{k \neq y\}} s^2_k",
        r"\sum_k \mathbf{1}\left\{k \neq y\right\} s^{2}_{k}",
        r"\sum_k \mathbb{I}(k \neq y) s_k^2",
        r"\sum_k 1_{k \neq y} s_k^2",
        r"\sum_k \llbracket k \neq y \rrbracket s_k^2",
        "sum((k is not y)*s[k]**2 for k)",
    ],
    "softmax": [r"\operatorname{logsumexp}_k s_k - s_y"],
    "log(exp(s[y]))": [r"\operatorname{log}\mathrm{e}^{s_y}"],
    "sqrt(2)*s[y]": [r"\sqrt2 \cdot s_y"],
    "brier": [r"\sum_{k=1}^K (q_k - \delta_{ky})^2", r"\sum_k (q_k - \mathbb{1}(k = y))^2"],
    "s[y]/2": [r"\frac12 s_y", r"\tfrac 1 2 s_y", r"\frac1{2}s_y", r"\frac{s_{y}}2", "½ s_y"],
    "s[y]/K": [r"\frac{s_y}K", r"\nicefrac{s_y}{K}", r"s_y \div K"],
    "s[y]*(1/K)": [r"s_y\frac1K"],
    "s[y]": [r"2\frac{s_y}{2}", r"2 \cdot \frac12 s_y", r"0.5\frac{4}{2} s_y", "+s_y"],
    "3*s[y]": [r"2\frac{3}{2} s_y"],
    "abs(2*abs(s[y]) - 1)": [
        r"\left|2\left|s_y\right|-1\right|",
        r"\lvert 2\lvert s_y\rvert - 1\rvert",
        r"\left\lvert 2\lvert s_y\rvert - 1\right\rvert",
        r"\left\vert 2|s_y| - 1\right\vert",
        r"\bigl|2|s_y| - 1\bigr|",
        r"\Big|2|s_y| - 1\Big|",
        "|(2|s_y| - 1)|",
    ],
    "abs(1 - 2*abs(s[y]))": ["|1 - 2|s_y||"],
    "abs(s[y]) - 2*abs(q[y])": ["|s_y| - 2|q_y|", "|s_y|-2|q_y|"],
    "abs(s[y])*q[y] + 2*abs(s[y])": ["|s_y| q_y + 2|s_y|", "|s_y|q_y+2|s_y|"],
    "log(q[y])^2": [r"\log(q_y)^2", r"\log{\left(q_y \right)}^{2}", r"{\log{q_y}}^2"],
    "log(q[y]^2)": [r"\log{q_y^2}", r"\log q_y^2", r"\log_e q^2_y"],
    "-log(q[y])": [
        r"-\log \operatorname{softmax}(s)_y",
        "-log(softmax(s)[y])",
        r"-\log~\mathrm{softmax}_y(s)",
    ],
    "max(0, s[y])^2 + 1": ["((s_y)^+)^2 + 1", "(s_y)_+^2 + +1"],
    "max(0, s[y]) + 1": ["(s_y)^+ + 1", "(s_y)^++1"],
    "exp(s[y])": ["e^+s_y", "e^+ s_y", "e^{+s_y}"],
    "sum(s[k] for k) - s[0]": [r"\sum_{k=0}^{K-1} s_k - s_0", r"\sum_k s_k - s_0"],
}


@pytest.mark.parametrize("plain, text", [(p, text) for p in SAME for text in SAME[p]])
def test_same_tree_as_the_plain_spelling(plain, text):
    assert read_loss(text).formula == read_loss(plain).formula


@pytest.mark.parametrize(
    "text, readings",
    [
        (r"2\frac{1}{2} s_y", "(2 + 1/2) or 2*(1/2)"),
        (r"-1\,\tfrac34 s_y", "(1 + 3/4) or 1*(3/4)"),
        (r"2{\frac{1}{2}} s_y", "(2 + 1/2) or 2*(1/2)"),
        ("2½ s_y", "(2 + 1/2) or 2*(1/2)"),
        (r"\log{q_y}^2", "log(q_y)^2 or log((q_y)^2)"),
        (r"\exp{s_y}²", "exp(s_y)² or exp((s_y)²)"),
        (r"\ln{q_y}_+", "ln(q_y)_+ or ln((q_y)_+)"),
        ("|2|s_y|-1|", "abs(2 abs(s_y)-1)"),
        ("|q_y|s_y|-1|", "abs(q_y abs(s_y)-1)"),
        ("|2|s_y|-1|", "abs(2)s_y abs(-1)"),
        (r"\sum_{k=1}^K s_k - s_1", "from 1"),
        (r"s_0 + \sum_{k \in [K]} s_k", "from 1"),
        (r"\sum_{k=1}^K [k = 2] s_k", "from 1"),
        (r"\sum_{k=1, k \neq 2}^K s_k", "from 1"),
    ],
)
def test_two_readings_are_both_shown(text, readings):
    with pytest.raises(Withdrawn) as refusal:
        read_loss(text)
    assert readings in str(refusal.value)


@pytest.mark.parametrize(
    "before, after, advice",
    [
        (r"-\mathrm{log}\, ", "p_y", "write q_y"),
        (r"-\log ", r"\hat{p}_{y}", "write q_y"),
        ("-log(", "p[y])", "write q_y"),
        (r"\sum_k e^{", "z_k}", "s_k for its score"),
        (r"\sum\limits_{k=1}^K ", "k s_k", "cannot be a number"),
        (r"\sum_", "{k=1}^{K-1} s_k", "all K classes"),
        (r"\sum_", "{k=0}^K s_k", "all K classes"),
        (r"\sum_", "{k=2}^K s_k", "all K classes"),
        (r"\sum_", "{k=1}^C s_k", "all K classes"),
        (r"\sum_", r"{k=1, j \neq y}^K s_k", "all K classes"),
        (r"\sum_", r"{k \neq y, k \neq 0} s_k", "all K classes"),
        ("(s_y)", "^+2", "(...)_+*2 or (...)^2"),
        (r"\mathbb{1}[", "s_y]", "needs a comparison"),
        ("", r"\|s\|^2", "squared norm"),
        (r"-\sum_k ", r"y_k \log q_k", "[k == y] for an entry of the one-hot label"),
        ("s_y*", "~(s_y > 0)", "no meaning"),
        ("[s_y > 0 ", "& s_y < 1]", "no meaning"),
        (r"\(1 + s_y", r"\)^2", "no meaning"),
        ("", r"\lVert s \rVert^2", "squared norm"),
        ("", r"\log^2 q_y", "log(t)^2"),
        ("", r"\lfloor s_y \rfloor", "unknown name"),
        ("s_y (0", ",5)", "decimals"),
    ],
)
def test_the_caret_points_into_the_text_as_typed(before, after, advice):
    with pytest.raises(InputError) as refusal:
        read_loss(before + after)
    reason, text, caret = str(refusal.value).split("\n")
    assert advice in reason
    assert (text, caret) == ("    " + before + after, " " * (4 + len(before)) + "^")


def test_numbers_and_claims_are_read_alike():
    assert {read_number(x, "x") for x in ("+0.25", r"\frac14", "¼", "+1/4")} == {0.25}
    pasted = r"\( \delta_{\operatorname{max}}(\varepsilon) \geqslant \frac\epsilon2 \)."
    assert read_claim(pasted).bound == read_claim("delta_max >= eps/2").bound
