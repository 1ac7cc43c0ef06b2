//! Solve, correct and score by brute force, straight from the definitions. It shares no code with the crate.

use std::collections::VecDeque;

use itertools::Itertools;
use microlp::{ComparisonOp, OptimizationDirection};

pub type Edges = Vec<(usize, usize)>;
/// Edges, each with whether it is taken forward.
type Path = Vec<(usize, bool)>;

#[derive(Clone, Copy, Debug)]
pub enum Charge {
    None,
    Proportional(f64),
    Fixed(f64),
}

impl Charge {
    fn of(self, worth: f64) -> f64 {
        match self {
            Self::None => 0.0,
            Self::Proportional(share) => share * worth.max(0.0),
            Self::Fixed(amount) => amount,
        }
    }
}

fn members(set: usize, count: usize) -> impl Iterator<Item = usize> {
    (0..count).filter(move |element| set >> element & 1 == 1)
}

fn sum(set: usize, values: &[f64]) -> f64 {
    members(set, values.len()).map(|element| values[element]).sum()
}

fn noise(values: &[f64]) -> f64 {
    1e-13 * values.iter().map(|value| value.abs()).sum::<f64>()
}

/// The first of `options` with the highest score.
fn best<T>(options: impl Iterator<Item = T>, score: impl Fn(&T) -> f64, noise: f64) -> T {
    options.reduce(|a, b| if score(&b) > score(&a) + noise { b } else { a }).unwrap()
}

fn fits(set: usize, weights: &[f64], capacity: f64) -> bool {
    sum(set, weights) <= capacity.max(0.0) + noise(weights)
}

/// The chosen items as bits. The least number wins a tie.
pub fn knapsack(parameters: &[Vec<f64>]) -> usize {
    let [values, weights, capacity] = parameters else { panic!("three parameters") };
    best((0..1 << values.len()).filter(|&set| fits(set, weights, capacity[0])), |&set| sum(set, values), noise(values))
}

pub fn knapsack_regret(predicted: &[Vec<f64>], truth: &[Vec<f64>], correction: &str, charge: Charge) -> f64 {
    let (values, weights, count) = (&truth[0], &truth[1], truth[0].len());
    let (chosen, feasible) = (knapsack(predicted), |set: usize| fits(set, weights, truth[2][0]));
    let penalty = |kept: usize| members(chosen & !kept, count).map(|item| charge.of(values[item])).sum::<f64>();
    let kept = match correction {
        _ if feasible(chosen) => chosen,
        "drop-all" => 0,
        "best" => best(
            (0..=chosen).filter(|&set| set & !chosen == 0 && feasible(set)),
            |&set| sum(set, values) - penalty(set),
            0.0,
        ),
        _ => {
            let ratio = |item: usize| {
                if weights[item] == 0.0 { f64::INFINITY } else { (values[item] / weights[item]) as f32 as f64 }
            };
            let key = |item: usize| (if correction == "heaviest" { -weights[item] } else { ratio(item) }, values[item]);
            let order = members(chosen, count).sorted_by(|&a, &b| key(a).partial_cmp(&key(b)).unwrap());
            order.fold(chosen, |kept, item| if feasible(kept) { kept } else { kept & !(1 << item) })
        }
    };
    (sum(knapsack(truth), values) - sum(kept, values)).abs() + penalty(kept)
}

/// Sends all that `path` can take.
fn push(path: &[(usize, bool)], capacities: &[f64], flow: &mut [f64]) -> f64 {
    let room = |&(edge, forward): &(usize, bool)| if forward { capacities[edge] - flow[edge] } else { flow[edge] };
    let amount = path.iter().map(room).fold(f64::INFINITY, f64::min);
    path.iter().for_each(|&(edge, forward)| flow[edge] += if forward { amount } else { -amount });
    amount
}

/// Edmonds–Karp from node 0: the value, the flow on each edge, and the paths.
pub fn max_flow(edges: &Edges, sink: usize, capacities: &[f64]) -> (f64, Vec<f64>, Vec<Path>) {
    let (mut value, mut flow, mut paths) = (0.0, vec![0.0; edges.len()], Vec::new());
    loop {
        let mut routes: Vec<Option<Path>> = vec![None; sink + 1];
        routes[0] = Some(Vec::new());
        let mut queue = VecDeque::from([0]);
        while let Some(node) = queue.pop_front() {
            for (edge, &(from, to)) in edges.iter().enumerate() {
                for (tail, head, room, forward) in
                    [(from, to, capacities[edge] - flow[edge], true), (to, from, flow[edge], false)]
                {
                    if tail == node && room > 1e-13 * capacities[edge].abs() && routes[head].is_none() {
                        routes[head] = Some([routes[node].clone().unwrap(), vec![(edge, forward)]].concat());
                        queue.push_back(head);
                    }
                }
            }
        }
        let Some(path) = routes[sink].clone() else { return (value, flow, paths) };
        value += push(&path, capacities, &mut flow);
        paths.push(path);
    }
}

pub fn max_flow_regret(
    edges: &Edges,
    sink: usize,
    predicted: &[f64],
    truth: &[f64],
    correction: &str,
    charge: Charge,
) -> f64 {
    let ((value, flow, paths), optimum) = (max_flow(edges, sink, predicted), max_flow(edges, sink, truth).0);
    let over = (0..edges.len()).filter(|&edge| flow[edge] > truth[edge] * (1.0 + 1e-12) + 1e-13 * value);
    let Some(factor) = over.map(|edge| truth[edge] / flow[edge]).reduce(f64::min) else {
        return (optimum - value).abs();
    };
    if correction == "scale" {
        return optimum - factor * value + charge.of((1.0 - factor) * value);
    }
    let mut real = vec![0.0; edges.len()];
    let sent: Vec<f64> = paths.iter().map(|path| push(path, truth, &mut real)).collect();
    optimum - sent.iter().sum::<f64>()
        + sent.iter().filter(|&&amount| amount <= noise(truth)).map(|_| charge.of(0.0)).sum::<f64>()
}

/// By an LP solver, the optimum of a flow from node 0: the most flow or, given costs and a demand, the least cost.
pub fn flow_by_lp(edges: &Edges, sink: usize, capacities: &[f64], priced: Option<(&[f64], f64)>) -> f64 {
    let mut lp = microlp::Problem::new(OptimizationDirection::Minimize);
    let flows = (0..edges.len())
        .map(|edge| lp.add_var(priced.map_or(0.0, |(costs, _)| costs[edge]), (0.0, capacities[edge])))
        .collect_vec();
    let sent = match priced {
        Some((_, demand)) => lp.add_var(0.0, (demand, demand)),
        None => lp.add_var(-1.0, (0.0, f64::INFINITY)),
    };
    for node in 0..sink {
        let signs = edges
            .iter()
            .zip(&flows)
            .map(|(&(from, to), &flow)| (flow, f64::from(from == node) - f64::from(to == node)));
        let terms = signs.chain([(sent, -f64::from(node == 0))]).filter(|&(_, sign)| sign != 0.0).collect_vec();
        lp.add_constraint(terms, ComparisonOp::Eq, 0.0);
    }
    let objective = lp.solve().unwrap().solution().unwrap().objective();
    if priced.is_some() { objective } else { -objective }
}

fn spared(parameters: &[Vec<f64>]) -> Option<usize> {
    parameters.get(1).map(|traffic| best(0..traffic.len(), |&edge| -traffic[edge], noise(traffic)))
}

fn uncovered(edges: &Edges, set: usize, spared: Option<usize>) -> Edges {
    (0..edges.len())
        .filter(|&edge| Some(edge) != spared)
        .map(|edge| edges[edge])
        .filter(|&(a, b)| set & (1 << a | 1 << b) == 0)
        .collect()
}

/// The chosen nodes as bits. The least number wins a tie.
pub fn vertex_cover(edges: &Edges, parameters: &[Vec<f64>]) -> usize {
    let (costs, spared) = (&parameters[0], spared(parameters));
    best(
        (0..1 << costs.len()).filter(|&set| uncovered(edges, set, spared).is_empty()),
        |&set| -sum(set, costs),
        noise(costs),
    )
}

pub fn vertex_cover_regret(
    edges: &Edges,
    predicted: &[Vec<f64>],
    truth: &[Vec<f64>],
    correction: &str,
    charge: Charge,
) -> f64 {
    let (costs, cover) = (&truth[0], vertex_cover(edges, predicted));
    let added = uncovered(edges, cover, spared(truth)).into_iter().fold(0, |added, (a, b)| match correction {
        "both-ends" => added | 1 << a | 1 << b,
        _ => added | 1 << best([a.min(b), a.max(b)].into_iter(), |&node| -costs[node], 0.0),
    });
    let penalty: f64 = members(added, costs.len()).map(|node| charge.of(costs[node])).sum();
    (sum(cover | added, costs) - sum(vertex_cover(edges, truth), costs)).abs() + penalty
}

/// Every flow of `demand` whole units from node 0, within whole `capacities`.
pub fn whole_flows(edges: &Edges, sink: usize, capacities: &[f64], demand: f64) -> Vec<Vec<f64>> {
    let balanced = |flow: &Vec<f64>| {
        let out = |node: usize| {
            edges
                .iter()
                .zip(flow)
                .map(|(&(from, to), amount)| amount * (f64::from(from == node) - f64::from(to == node)))
                .sum::<f64>()
        };
        (0..sink).all(|node| out(node) == if node == 0 { demand } else { 0.0 })
    };
    capacities
        .iter()
        .map(|&capacity| (0..=capacity as u32).map(f64::from))
        .multi_cartesian_product()
        .filter(balanced)
        .collect()
}

/// By Floyd and Warshall's shortest ways between all nodes.
fn has_negative_cycle(edges: &Edges, costs: &[f64]) -> bool {
    let nodes = edges.iter().map(|&(from, to)| from.max(to) + 1).max().unwrap();
    let mut way = vec![vec![f64::INFINITY; nodes]; nodes];
    edges.iter().zip(costs).for_each(|(&(from, to), &cost)| way[from][to] = cost.min(way[from][to]));
    for (via, from, to) in itertools::iproduct!(0..nodes, 0..nodes, 0..nodes) {
        way[from][to] = way[from][to].min(way[from][via] + way[via][to]);
    }
    (0..nodes).any(|node| way[node][node] < -noise(costs))
}

pub fn cheapest_flow_regret(flows: &[Vec<f64>], edges: &Edges, predicted: &[f64], truth: &[f64]) -> f64 {
    let cyclic = has_negative_cycle(edges, predicted);
    let cost = |flow: &[f64], costs: &[f64]| flow.iter().zip(costs).map(|(amount, cost)| amount * cost).sum::<f64>();
    let predicted = predicted.iter().map(|&cost| if cyclic { cost.max(0.0) } else { cost }).collect_vec();
    let second = (0..truth.len()).map(|edge| (edge as f64 + std::f64::consts::PI).sqrt()).collect_vec();
    let in_tie_order = flows.iter().sorted_by(|a, b| cost(a, &second).total_cmp(&cost(b, &second)));
    let decision = best(in_tie_order, |flow| -cost(flow, &predicted), noise(&predicted));
    cost(decision, truth) - flows.iter().map(|flow| cost(flow, truth)).fold(f64::INFINITY, f64::min)
}

fn makespan(order: &[usize], times: &[f64]) -> f64 {
    order
        .iter()
        .fold((0.0, 0.0), |(first, second), job| {
            (first + times[2 * job], f64::max(second, first + times[2 * job]) + times[2 * job + 1])
        })
        .1
}

pub fn flow_shop_regret(predicted: &[f64], truth: &[f64]) -> f64 {
    let jobs = truth.len() / 2;
    let key = |job: usize| {
        let (first, second) = (predicted[2 * job], predicted[2 * job + 1]);
        if first <= second + noise(predicted) { (0, first) } else { (1, -second) }
    };
    let (mut waiting, mut order) = ((0..jobs).collect_vec(), Vec::new());
    while let Some(group) = waiting.iter().map(|&job| key(job).0).min() {
        order.push(best(
            waiting.iter().copied().filter(|&job| key(job).0 == group),
            |&job| -key(job).1,
            noise(predicted),
        ));
        waiting.retain(|job| !order.contains(job));
    }
    makespan(&order, truth)
        - (0..jobs).permutations(jobs).map(|order| makespan(&order, truth)).fold(f64::INFINITY, f64::min)
}
