"""Writes one small program as each modelling tool does: `python write.py pulp pyomo highs gurobi ortools`.

maximize 3 x[0] + 2 x[1] - y + 0.5 n + 4 b + w + 7, whose optimum is 32.5.
"""

import sys
from math import inf
from pathlib import Path

# name, lower, upper, integer, objective
VARIABLES = [
    ("x[0]", 0, 4, False, 3),
    ("x[1]", 0, inf, False, 2),
    ("y", -inf, inf, False, -1),
    ("n", 0, inf, True, 0.5),
    ("b", 0, 1, True, 4),
    ("w", -inf, -2, False, 1),
    ("f", 1.5, 1.5, False, 0),
]
# name, lower, upper, terms
CONSTRAINTS = [
    ("cap[0]", -inf, 6.5, {0: 1, 1: 1, 4: 1}),
    ("band", -3, 5, {2: 1, 1: -1}),
    ("link", 17, 17, {3: 1, 6: 2}),
    ("floor", -1e-5, inf, {0: 2.5e-7, 5: -1}),
]


def total(terms, x):
    return sum(a * x[j] for j, a in terms.items())


def objective(x):
    return total({j: v[4] for j, v in enumerate(VARIABLES) if v[4]}, x) + 7


def finite(bound):
    return None if abs(bound) == inf else bound


def pulp():
    import pulp

    m = pulp.LpProblem("sample", pulp.LpMaximize)
    x = [m.add_variable(n, finite(low), finite(up), "Integer" if i else "Continuous") for n, low, up, i, _ in VARIABLES]
    m += objective(x)
    for n, low, up, t in CONSTRAINTS:
        if low == up:
            m += total(t, x) == low, n
        if -inf < low < up:
            m += total(t, x) >= low, n + "_l"
        if low < up < inf:
            m += total(t, x) <= up, n + "_u"
    m.writeLP("pulp.lp")
    m.writeMPS("pulp.mps")


def pyomo():
    import pyomo.environ as p

    m = p.ConcreteModel()
    m.v = p.Var(
        range(len(VARIABLES)),
        bounds=lambda _, j: tuple(map(finite, VARIABLES[j][1:3])),
        domain=lambda _, j: p.Integers if VARIABLES[j][3] else p.Reals,
    )
    m.gain = p.Objective(expr=objective(m.v), sense=p.maximize)
    m.c = p.Constraint(
        range(len(CONSTRAINTS)),
        rule=lambda _, i: (finite(CONSTRAINTS[i][1]), total(CONSTRAINTS[i][3], m.v), finite(CONSTRAINTS[i][2])),
    )
    for name in ["pyomo.lp", "pyomo.mps"]:
        m.write(name, io_options={"symbolic_solver_labels": True})


def highs():
    import highspy

    m = highspy.Highs()
    for n, low, up, i, c in VARIABLES:
        m.addVariable(low, up, c, highspy.HighsVarType(int(i)), n)
    for i, (n, low, up, t) in enumerate(CONSTRAINTS):
        m.addRow(low, up, len(t), list(t), list(t.values()))
        m.passRowName(i, n)
    m.changeObjectiveOffset(7)
    m.changeObjectiveSense(highspy.ObjSense.kMaximize)
    m.writeModel("highs.mps")
    m.writeModel("highs.lp")


def gurobi():
    import gurobipy as g

    m = g.Model("sample")
    x = [m.addVar(low, up, vtype="I" if i else "C", name=n) for n, low, up, i, _ in VARIABLES]
    m.setObjective(objective(x), g.GRB.MAXIMIZE)
    for n, low, up, t in CONSTRAINTS:
        e = total(t, x)
        m.addConstr(e == low if low == up else e <= up if low == -inf else e >= low if up == inf else e == [low, up], n)
    m.write("gurobi.lp")
    m.write("gurobi.mps")


def ortools():
    from ortools.linear_solver import pywraplp

    m = pywraplp.Solver.CreateSolver("SCIP")
    x = [m.Var(low, up, i, n) for n, low, up, i, _ in VARIABLES]
    m.Maximize(objective(x))
    for n, low, up, t in CONSTRAINTS:
        row = m.RowConstraint(low, up, n)
        for j, a in t.items():
            row.SetCoefficient(x[j], a)
    Path("ortools.lp").write_text(m.ExportModelAsLpFormat(False))
    Path("ortools.mps").write_text(m.ExportModelAsMpsFormat(False, False))


for tool in sys.argv[1:]:
    globals()[tool]()
