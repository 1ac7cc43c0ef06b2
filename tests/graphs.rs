//! Two-way edges, edges without names, a trip for each instance, isolated nodes and negative costs.

mod common;

use branchlearn::io::Project;
use branchlearn::problems::Catalog;
use branchlearn::{Method, Training, train};
use common::program::{Folder, column};
use itertools::{Itertools, iproduct};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const NODES: usize = 6;
const OPTIMUM: &str = "evaluate problem.toml --predictions data.csv --on train";

struct Trip {
    ends: (usize, usize),
    numbers: Vec<f64>,
}

/// A ring with chords, and trips on it. With `heights`, costs may be negative, though no cycle's is.
fn roads(seed: u64, heights: f64) -> (Vec<(usize, usize)>, Vec<Trip>) {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let ring = (0..NODES).map(|node| (node, (node + 1) % NODES));
    let edges =
        ring.chain([(0, 2), (4, 1), (5, 3), (3, 0)].into_iter().filter(|_| random.random_bool(0.7))).collect_vec();
    let trip = |_| {
        let (source, height) = (random.random_range(0..NODES), [0; NODES].map(|_| heights * random.random::<f64>()));
        let numbers =
            edges.iter().map(|&(from, to)| random.random_range(1.0..5.0) + height[to] - height[from]).collect();
        Trip { ends: (source, (source + random.random_range(1..NODES)) % NODES), numbers }
    };
    let trips = (0..6).map(trip).collect();
    (edges, trips)
}

/// The problem on them, whose edges go by their ends.
fn written(settings: &str, unknown: &str, edges: &[(usize, usize)], trips: &[Trip]) -> Folder {
    let (folder, mut table) = (Folder::new(), format!("instance,from,to,start,end,x,{unknown}\n"));
    for ((day, Trip { ends: (start, end), numbers }), (at, (from, to))) in
        iproduct!(trips.iter().enumerate(), edges.iter().enumerate())
    {
        let feature = numbers[at] + ((7 * day + 3 * at) % 5) as f64;
        table += &format!("{day},n{from},n{to},n{start},n{end},{feature},{}\n", numbers[at]);
    }
    let rest = format!(
        "graph = 'edges.csv'\nsource = 'start'\nsink = 'end'\ndata.train = 'data.csv'\npredict.{unknown}.features = ['x']"
    );
    folder.write("data.csv", table).write("problem.toml", format!("{settings}\n{rest}"));
    folder
        .write("edges.csv", format!("from,to\n{}", edges.iter().map(|(from, to)| format!("n{from},n{to}\n")).join("")));
    folder
}

/// Checks the mean optimum against `optimum`, and the piecewise loss against plain evaluation.
fn check(folder: &Folder, trips: &[Trip], optimum: impl Fn(&Trip) -> f64) {
    let expected = trips.iter().map(optimum).sum::<f64>() / trips.len() as f64;
    assert!((folder.number(OPTIMUM, "mean_optimum") - expected).abs() < 1e-9, "{}", folder.read("problem.toml"));
    let data = Project::open(&folder.path("problem.toml"), &[], &Catalog::default()).unwrap().load().unwrap().train;
    branchlearn::check_exactness(&data, train(&data, &Training::of(Method::Ridge)).unwrap().model.head().unwrap(), 0)
        .unwrap();
}

#[test]
fn shortest_paths_equal_floyd_and_warshalls() {
    for (seed, (undirected, heights)) in iproduct!(0..6, [(true, 0.0), (false, 0.0), (false, 12.0)]) {
        let (edges, trips) = roads(seed, heights);
        let folder = written(&format!("kind = 'shortest-path'\nundirected = {undirected}"), "cost", &edges, &trips);
        check(&folder, &trips, |trip| {
            let mut way = [[f64::INFINITY; NODES]; NODES];
            for (&(from, to), &cost) in edges.iter().zip(&trip.numbers) {
                way[from][to] = cost;
                way[to][from] = if undirected { cost } else { way[to][from] };
            }
            iproduct!(0..NODES, 0..NODES, 0..NODES)
                .for_each(|(via, a, b)| way[a][b] = way[a][b].min(way[a][via] + way[via][b]));
            way[trip.ends.0][trip.ends.1]
        });
    }
}

#[test]
fn max_flows_equal_the_least_cut() {
    for (seed, undirected, correction) in iproduct!(0..4, [true, false], ["scale", "reroute"]) {
        let (edges, trips) = roads(seed, 0.0);
        let settings = format!("kind = 'max-flow'\nundirected = {undirected}\ncorrection = '{correction}'");
        check(&written(&settings, "capacity", &edges, &trips), &trips, |Trip { ends: (source, sink), numbers }| {
            let cut = |side: Vec<usize>| {
                let leaves = |from: &usize, to: &usize| side.contains(from) && !side.contains(to);
                let crossing =
                    edges.iter().zip(numbers).filter(|((a, b), _)| leaves(a, b) || (undirected && leaves(b, a)));
                crossing.map(|(_, capacity)| capacity).sum::<f64>()
            };
            let sides = (0..NODES).powerset().filter(|side| side.contains(source) && !side.contains(sink));
            sides.map(cut).fold(f64::INFINITY, f64::min)
        });
    }
}

#[test]
fn a_small_flow_keeps_its_digits_on_a_huge_two_way_edge() {
    for (small, huge) in [("0.1", "1e9"), ("4", "1e17")] {
        let (folder, graph) = (Folder::new(), "graph = 'edges.csv'\nundirected = true\nsource = 's'\nsink = 't'");
        folder.write(
            "problem.toml",
            format!("kind = 'max-flow'\ncorrection = 'scale'\n{graph}\npredict.capacity.features = ['x']"),
        );
        folder.write("edges.csv", "from,to\ns,a\nt,a\n");
        folder.write("data.csv", format!("instance,from,to,x\n1,s,a,{small}\n1,t,a,{huge}\n"));
        let model = r#"{"format": 1, "parameters": {"capacity": {"intercept": 0, "coefficients": {"x": 1}}}}"#;
        let plan = folder.write("model.json", model).ok("decide problem.toml --model model.json --data data.csv");
        assert_eq!(column(&plan, "flow"), [small, &format!("-{small}")]);
    }
}

#[test]
fn a_node_without_edges_stays_out_of_the_cover() {
    let folder = Folder::new();
    folder.write("edges.csv", "from,to\na,b\n").write("data.csv", "instance,node,cost\n1,a,2\n1,b,1\n1,z,5\n");
    folder.write(
        "problem.toml",
        "kind = 'vertex-cover'\ngraph = 'edges.csv'\ndata.train = 'data.csv'\npredict.cost.features = []",
    );
    assert_eq!(folder.number(OPTIMUM, "mean_optimum"), 1.0);
}

#[test]
fn an_instance_without_a_plan_is_marked_and_the_others_are_decided() {
    let folder = Folder::new();
    folder
        .write("edges.csv", "from,to,capacity\ns,t,5\n")
        .write("data.csv", "instance,from,to,need\na,s,t,2\nb,s,t,9\n");
    let settings = "graph = 'edges.csv'\nsource = 's'\nsink = 't'\ndemand = 'need'\npredict.cost.features = []";
    folder.write("problem.toml", format!("kind = 'min-cost-flow'\n{settings}"));
    folder.write("model.json", r#"{"format": 1, "parameters": {"cost": {"intercept": 1, "coefficients": {}}}}"#);
    let plan = folder.ok("decide problem.toml --model model.json --data data.csv");
    assert_eq!(column(&plan, "flow"), ["2", ""]);
    assert_eq!(column(&plan, "status")[1], "infeasible");
}

#[test]
fn a_flow_is_signed_by_its_own_row_and_a_bad_trip_spares_the_others() {
    let folder = Folder::new();
    let rows = "1,s,a,3,s,t\n1,t,a,4,s,t\n2,s,a,3,s,x\n2,t,a,4,s,x\n3,s,a,3,t,s\n3,a,t,4,t,s\n";
    folder.write("edges.csv", "A,B\ns,a\na,t\n").write("data.csv", format!("day,A,B,x,Pickup,Dropoff\n{rows}"));
    folder.write("past.csv", folder.read("data.csv").replace("s,x", "s,t"));
    folder.ok("init max-flow --data past.csv --graph edges.csv --out problem.toml");
    folder.write(
        "model.json",
        r#"{"format": 1, "parameters": {"capacity": {"intercept": 0, "coefficients": {"x": 1}}}}"#,
    );
    let decide = "decide problem.toml --set undirected=true --model model.json --data data.csv";
    assert_eq!(column(&folder.ok(decide), "flow"), ["3", "-3", "", "", "-3", "-3"]);
    assert!(folder.warnings(decide).contains("no node `x`"));
    assert_eq!(folder.number(&format!("{decide} --out plan.csv"), "instances"), 2.0);
}
