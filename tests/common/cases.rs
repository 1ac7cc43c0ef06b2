//! Seeded random data sets for every problem, correction and penalty, each with its brute-force regret.

use branchlearn::ndarray::Array2;
use branchlearn::problem::{LostObjective, NoPenalty};
use branchlearn::problems::Graph;
use branchlearn::problems::cheapest_flow::CheapestFlow;
use branchlearn::problems::flow_shop::FlowShop;
use branchlearn::problems::knapsack::{Best, DropAll, Heaviest, Knapsack, LowestRatio};
use branchlearn::problems::max_flow::{MaxFlow, Reroute, Scale};
use branchlearn::problems::vertex_cover::{BothEnds, CheaperEnd, VertexCover};
use branchlearn::{Correction, Dataset, Instance, LinearModel, PerElement, Predicted, Problem, Task};
use itertools::{Itertools, iproduct};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::truth::{self, Charge, Edges};

type Regret = Box<dyn Fn(&[Vec<f64>], &[Vec<f64>]) -> f64>;

pub struct Case {
    pub name: String,
    pub data: Dataset,
    pub model: LinearModel,
    /// The size of the parameters.
    pub scale: f64,
    /// The post-hoc regret for predicted and true parameters.
    pub regret: Regret,
}

impl Case {
    /// The mean regret of `model` by brute force.
    pub fn brute_force(&self, model: &LinearModel) -> f64 {
        let regret = |instance: &Instance| {
            (self.regret)(&self.data.layout().parameters_of(model, instance).unwrap(), &instance.truth)
        };
        self.data.instances().iter().map(|instance| regret(instance)).sum::<f64>() / self.data.len() as f64
    }
}

/// Draws numbers. The seed picks their scale, and whether they are small whole numbers, which are full of ties.
pub struct Dice {
    pub random: ChaCha8Rng,
    seed: u64,
    pub scale: f64,
    whole: bool,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self {
            random: ChaCha8Rng::seed_from_u64(seed),
            seed,
            scale: [1.0, 1e-6, 1e9][seed as usize % 3],
            whole: seed.is_multiple_of(2),
        }
    }

    fn number(&mut self, low: f64, high: f64) -> f64 {
        let number = self.random.random_range(low..high);
        if self.whole { number.round() } else { number }
    }

    /// True parameters, some of them zero.
    pub fn amounts(&mut self, count: usize, high: f64) -> Vec<f64> {
        (0..count)
            .map(|_| self.scale * if self.random.random_bool(0.1) { 0.0 } else { self.number(1.0, high) })
            .collect()
    }

    /// A path through nodes 0 to `last` in order, and `more` edges: forward ones or, if `cyclic`, any.
    pub fn edges(&mut self, last: usize, more: usize, cyclic: bool) -> Edges {
        let mut edges: Edges = (0..last).map(|node| (node, node + 1)).collect();
        while edges.len() < last + more {
            let (a, b) = (self.random.random_range(0..=last), self.random.random_range(0..=last));
            edges.extend((a < b || (cyclic && a > b)).then_some((a, b)));
        }
        edges.extend(cyclic.then_some((2, 1)));
        edges
    }

    /// A few instances with features of any sign. Some rows repeat the one before.
    fn case(
        &mut self,
        name: String,
        task: Task,
        unknown: &[&str],
        mut truth: impl FnMut(&mut Self) -> Vec<Vec<f64>>,
        regret: Regret,
    ) -> Case {
        let positions = unknown.iter().map(|name| task.schema().position(name).unwrap()).collect_vec();
        let instance = |day: usize| {
            let truth = truth(self);
            let features = |&position: &usize| {
                let mut features = Array2::from_shape_fn((truth[position].len(), 2), |_| {
                    if self.random.random_bool(0.2) { 0.0 } else { self.number(-2.0, 4.0) }
                });
                for row in (1..features.nrows()).filter(|_| self.random.random_bool(0.2)) {
                    let before = features.row(row - 1).to_owned();
                    features.row_mut(row).assign(&before);
                }
                features
            };
            let features = positions.iter().map(features).collect();
            Instance::new(day, truth, features)
        };
        let instances = (0..if positions.len() == 1 { 12 } else { 3 }).map(instance).collect_vec();
        let predicted = |(name, &position): (&&str, &usize)| match (Predicted::new(name, ["a", "b"]), self.seed % 5) {
            (shared, 4) => {
                shared.per_element(0..instances.iter().map(|instance| instance.truth[position].len()).max().unwrap())
            }
            (shared, _) => shared,
        };
        let data = Dataset::new(&task, unknown.iter().zip(&positions).map(predicted).collect(), instances).unwrap();
        let model = LinearModel::from_fn(data.layout(), |_| self.scale * self.random.random_range(-0.5..2.5));
        Case { name: format!("{name}, seed {}", self.seed), data, model, scale: self.scale, regret }
    }

    fn charges(&self) -> [Charge; 3] {
        [Charge::None, Charge::Proportional(0.3), Charge::Fixed(2.0 * self.scale)]
    }
}

fn charged<P: Problem>(problem: P, correction: impl Correction<P>, charge: Charge) -> Task {
    match charge {
        Charge::None => Task::corrected(problem, correction, NoPenalty),
        Charge::Proportional(share) => Task::corrected(problem, correction, PerElement::proportional(share, 0)),
        Charge::Fixed(amount) => Task::corrected(problem, correction, PerElement::fixed(amount)),
    }
}

pub fn knapsacks(seed: u64) -> Vec<Case> {
    let dice = &mut Dice::new(seed);
    let unknowns: [&[&str]; 5] =
        [&["weight"], &["value"], &["value", "weight"], &["capacity"], &["weight", "capacity", "value"]];
    let combinations = iproduct!(["lowest-ratio", "heaviest", "drop-all", "best"], dice.charges()).enumerate();
    let case = |((index, (correction, charge)), other): ((usize, (&'static str, Charge)), bool)| {
        let task = match correction {
            "lowest-ratio" => charged(Knapsack, LowestRatio, charge),
            "heaviest" => charged(Knapsack, Heaviest, charge),
            "drop-all" => charged(Knapsack, DropAll, charge),
            _ => charged(Knapsack, Best, charge),
        };
        let unknown = unknowns[if other { 1 + (index + seed as usize) % 4 } else { 0 }];
        let truth = |dice: &mut Dice| {
            let items = dice.random.random_range(1..=6);
            vec![dice.amounts(items, 6.0), dice.amounts(items, 6.0), dice.amounts(1, 14.0)]
        };
        let regret = Box::new(move |predicted: &[Vec<f64>], truth: &[Vec<f64>]| {
            truth::knapsack_regret(predicted, truth, correction, charge)
        });
        dice.case(format!("knapsack {unknown:?} {correction} {charge:?}"), task, unknown, truth, regret)
    };
    iproduct!(combinations, [false, true]).map(case).collect()
}

pub fn max_flows(seed: u64) -> Vec<Case> {
    let dice = &mut Dice::new(seed);
    let [none, share, fixed] = dice.charges();
    let case = |((correction, charge), cyclic): ((&'static str, Charge), bool)| {
        let edges = dice.edges(5, 7, cyclic);
        let problem = MaxFlow::new(Graph::numbered(edges.clone()).unwrap(), "0", "5").unwrap();
        let task = match (correction, charge) {
            ("scale", Charge::Proportional(share)) => Task::corrected(problem, Scale, LostObjective(share)),
            ("scale", _) => charged(problem, Scale, charge),
            _ => charged(problem, Reroute, charge),
        };
        let count = edges.len();
        let regret = Box::new(move |predicted: &[Vec<f64>], truth: &[Vec<f64>]| {
            truth::max_flow_regret(&edges, 5, &predicted[0], &truth[0], correction, charge)
        });
        dice.case(
            format!("max flow {correction} {charge:?} cyclic={cyclic}"),
            task,
            &["capacity"],
            |dice| vec![dice.amounts(count, 8.0)],
            regret,
        )
    };
    iproduct!([("scale", none), ("scale", share), ("reroute", none), ("reroute", fixed)], [false, true])
        .map(case)
        .collect()
}

pub fn vertex_covers(seed: u64) -> Vec<Case> {
    let dice = &mut Dice::new(seed);
    let combinations =
        iproduct!(["both-ends", "cheaper-end"], dice.charges()).map(|(correction, charge)| (correction, charge, true));
    let case = |(correction, charge, has_traffic): (&'static str, Charge, bool)| {
        let edges = dice.edges(5, 3, false);
        let problem = VertexCover::new(Graph::numbered(edges.clone()).unwrap(), has_traffic).unwrap();
        let task = if correction == "both-ends" {
            charged(problem, BothEnds, charge)
        } else {
            charged(problem, CheaperEnd, charge)
        };
        let truth = |dice: &mut Dice| {
            [dice.amounts(6, 6.0)].into_iter().chain(has_traffic.then(|| dice.amounts(8, 6.0))).collect()
        };
        let regret = Box::new(move |predicted: &[Vec<f64>], truth: &[Vec<f64>]| {
            truth::vertex_cover_regret(&edges, predicted, truth, correction, charge)
        });
        dice.case(
            format!("vertex cover {correction} {charge:?}"),
            task,
            &["cost", "traffic"][..1 + usize::from(has_traffic)],
            truth,
            regret,
        )
    };
    combinations.chain([("both-ends", Charge::None, false)]).map(case).collect()
}

pub fn cheapest_flows(seed: u64) -> Vec<Case> {
    let dice = &mut Dice::new(seed);
    let case = |(demand, cyclic): (f64, bool)| {
        let edges = dice.edges(4, 4, cyclic);
        let graph = Graph::numbered(edges.clone()).unwrap();
        // The path through all nodes can take the whole demand.
        let capacities = (0..edges.len()).map(|edge| if edge < 4 { demand } else { 1.0 }).collect_vec();
        let flows = truth::whole_flows(&edges, 4, &capacities, demand);
        let problem = if demand == 1.0 {
            CheapestFlow::shortest_path(graph, "0", "4")
        } else {
            CheapestFlow::min_cost_flow(graph, "0", "4", capacities)
        };
        let count = edges.len();
        let truth = |dice: &mut Dice| {
            [dice.amounts(count, 6.0)].into_iter().chain((demand > 1.0).then(|| vec![demand])).collect()
        };
        let regret = Box::new(move |predicted: &[Vec<f64>], truth: &[Vec<f64>]| {
            truth::cheapest_flow_regret(&flows, &edges, &predicted[0], &truth[0])
        });
        dice.case(
            format!("cheapest flow of {demand}, cyclic={cyclic}"),
            Task::new(problem.unwrap()),
            &["cost"],
            truth,
            regret,
        )
    };
    iproduct!([1.0, 2.0], [false, true]).map(case).collect()
}

pub fn flow_shops(seed: u64) -> Vec<Case> {
    let truth = |dice: &mut Dice| {
        let jobs = dice.random.random_range(1..=5);
        vec![dice.amounts(2 * jobs, 6.0)]
    };
    let regret =
        Box::new(|predicted: &[Vec<f64>], truth: &[Vec<f64>]| truth::flow_shop_regret(&predicted[0], &truth[0]));
    vec![Dice::new(seed).case("flow shop".into(), Task::new(FlowShop), &["time"], truth, regret)]
}
