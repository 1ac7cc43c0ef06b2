//! The kind `program`, through the command line.

mod common;

use common::program::{Folder, ROOT, column, numbers};
use itertools::Itertools;

/// Two products, of which what is ordered and in demand is sold. `x` predicts the demand.
fn shop() -> Folder {
    let folder = Folder::new();
    let program =
        "Maximize\n 5 sold_tea + 7 sold_New_York_bagel - 2 order_tea - 3 order_New_York_bagel + 10\nSubject To
        stock_tea: sold_tea - order_tea <= 0\n stock_New_York_bagel: sold_New_York_bagel - order_New_York_bagel <= 0
        demand_tea: sold_tea <= 1\n demand_New_York_bagel: sold_New_York_bagel <= 1\nEnd";
    let problem = "kind = 'program'\nprogram = 'shop.lp'\nrecourse = ['sold_*']
        [bind]\ndemand = { constraint = 'demand_{product}' }\n[data]\ntrain = 'data.csv'\ntest = 'data.csv'
        [predict.demand]\nfeatures = ['x']";
    let data = "instance,product,x,demand\nMon,tea,4,3\nMon,New York bagel,2,5\nTue,New York bagel,1,1\nTue,tea,6,6\n";
    let model = r#"{"format": 1, "parameters": {"demand": {"intercept": 0, "coefficients": {"x": 1}}}}"#;
    folder.write("shop.lp", program).write("problem.toml", problem).write("data.csv", data).write("model.json", model);
    folder
}

const EVALUATE: &str = "evaluate problem.toml --model model.json";
const DECIDE: &str = "decide problem.toml --model model.json --data data.csv";

#[test]
fn a_plan_has_every_variable_with_its_recourse_and_what_it_achieves() {
    let plans = shop().ok(DECIDE);
    assert!(plans.starts_with("instance,status,variable,value,final,objective,penalty,regret\n"));
    assert_eq!(
        column(&plans, "variable")[..4],
        ["sold_tea", "sold_New_York_bagel", "order_tea", "order_New_York_bagel"]
    );
    assert_eq!(numbers(&plans, "value")[..4], [4.0, 2.0, 4.0, 2.0]);
    assert_eq!(numbers(&plans, "final")[..4], [3.0, 2.0, 4.0, 2.0]);
    // On Monday 15 + 14 − 8 − 6 + 10, where 9 + 20 + 10 could be had.
    assert_eq!(column(&plans, "objective"), ["25", "", "", "", "32", "", "", ""]);
    assert_eq!(column(&plans, "regret"), ["14", "", "", "", "0", "", "", ""]);
    assert_eq!(shop().number(EVALUATE, "corrected_share"), 0.5);
}

#[test]
fn an_instance_without_a_plan_or_a_repair_is_named_and_the_others_are_decided() {
    let folder = shop();
    folder.edit("data.csv", |data| data.replace("Mon,tea,4", "Mon,tea,-4"));
    folder.refuses(EVALUATE, &["instance Mon", "predicted values", "infeasible"]);
    assert!(folder.warnings(DECIDE).contains("1 instance(s) are marked `no plan`, such as `Mon`"));
    assert_eq!(column(&folder.ok(DECIDE), "status").iter().dedup().collect_vec(), ["no plan", "ok"]);

    let (folder, early) = (shop(), "--set recourse=sold_N*");
    folder.refuses(&format!("{EVALUATE} {early}"), &["instance Mon", "the recourse cannot repair"]);
    assert_eq!(
        column(&folder.ok(&format!("{DECIDE} {early}")), "status").iter().dedup().collect_vec(),
        ["not scored", "ok"]
    );
    // Training finds a model that orders little enough.
    for method in ["bl-s", "bl-c"] {
        folder.ok(&format!("train problem.toml {early} --method {method} --init model.json --out {method}.json"));
        folder.ok(&format!("evaluate problem.toml {early} --model {method}.json"));
    }
    folder.refuses(
        &format!("train problem.toml {early} --init model.json --method bl-c --passes 0"),
        &["no model", "Mon"],
    );
}

#[test]
fn bad_bindings_are_refused_with_the_nearest_names() {
    let refusals = [
        ("bind.demand={constraint='demnd_{product}'}", &["bind.demand", "matches none", "`demand_tea`"][..]),
        ("bind.demand={constraint='demand_{product'}", &["brace"]),
        ("bind.demand={constraint='demand_{a}{b}'}", &["some text between"]),
        ("recourse=['sold_{product}']", &["write *"]),
        ("bind.demand={constrant='demand_{product}'}", &["constrant", "constraint"]),
        ("bind.demand={upper='sold_{product}',lower='sold_{product}'}", &["a place has"]),
        ("bind.demand={constraint='demand_{demand}'}", &["cannot be a field"]),
        ("bind.more={constraint='demand_tea'}", &["right-hand side of `demand_tea` is bound twice"]),
        ("bind.solver={variable='sold_tea'}", &["name is taken"]),
        ("bind.demand=[{upper='sold_{a}'},{lower='sold_{b}'}]", &["no field in common"]),
        ("recourse=['sild_*']", &["recourse", "matches none", "`sold_tea`"]),
        ("recourse=['*']", &["every variable"]),
        ("recourse=", &["predict.demand", "`recourse`", "scale"]),
        ("correction=scale", &["not both"]),
        ("penalty={proportional=1}", &["own objective"]),
        ("solver=gurobi", &["microlp, highs"]),
        ("solve_limit=0", &["above 0"]),
        ("program=data.csv", &[".lp or .mps"]),
    ];
    for (setting, parts) in refusals {
        shop().refuses(&format!("{EVALUATE} --set {setting}"), parts);
    }
    shop().refuses(&format!("{EVALUATE} --set recourse= --set correction=scale"), &["packing LP", "`stock_tea`"]);
    shop().refuses(&format!("{DECIDE} --out shop.lp"), &["shop.lp"]);
    for (from, to, part) in
        [("Tue,tea,6,6\n", "", "no row for the program's product `tea`"), ("Tue,tea", "Tue,tee", "`tea`?")]
    {
        shop().edit("data.csv", |data| data.replace(from, to)).refuses(EVALUATE, &["data.csv, line", part]);
    }
}

#[test]
fn fields_with_spaces_are_matched_though_the_name_does_not_show_where_they_end() {
    let folder = Folder::new();
    let names =
        ["ship_New_York_St._Louis", "ship_New_York_Las_Vegas", "ship_San_Jose_St._Louis", "ship_San_Jose_Las_Vegas"];
    folder.write("a.lp", format!("min\n {0}\nst\n one: {0} >= 1\nend", names.join(" + ")));
    let rows = "1,San Jose,St. Louis,2,2\n1,New York,St. Louis,4,4\n1,New York,Las Vegas,3,3\n1,San Jose,Las Vegas,5,5";
    folder.write("a.csv", format!("batch,plant,market,km,cost\n{rows}\n{}", rows.replace("1,", "2,")));
    folder.ok("init program --program a.lp --data a.csv --out problem.toml");
    folder.ok("train problem.toml --method ridge --out model.json");
    let plans = folder.ok("decide problem.toml --model model.json --data a.csv");
    assert_eq!(numbers(&plans, "value")[..4], [0.0, 0.0, 1.0, 0.0]);
}

#[test]
fn the_full_search_copes_with_mixed_unknowns_and_with_one_needy_instance() {
    let folder = Folder::new();
    folder.write("a.lp", "min\n order + 3 late\nst\n need: order + late >= 1\nbounds\n late <= 1\nend");
    let row =
        |day: i32| format!("{day},{},{},{}\n", day % 7, 10 + day % 7 + day % 3 + 15 * i32::from(day == 7), 1 + day % 2);
    folder.write("a.csv", format!("instance,x,demand,price\n{}", (0..80).map(row).join("")));
    let head = "kind = 'program'\nprogram = 'a.lp'\nrecourse = 'late'\ndata.train = 'a.csv'\ntrain.frugal = false";
    let bind = "bind = { demand = { constraint = 'need' }, price = { variable = 'order' } }";
    folder.write("problem.toml", format!("{head}\n{bind}\npredict.demand.features = ['x']"));
    for settings in ["", " --set predict.price.features=['x']"] {
        assert!(folder.number(&format!("train problem.toml{settings}"), "train_regret") < 100.0);
    }
}

#[test]
fn a_parameter_with_fewer_fields_is_repeated_and_must_agree() {
    let folder = Folder::new();
    let program = "min\n buy_a + buy_b\nst\n need_tin: buy_a + buy_b >= 1\n need_zinc: buy_a >= 1\nend";
    let problem = "kind = 'program'\nprogram = 'alloy.lp'\ncorrection = 'scale'\nfee = 2\n[data]\ntest = 'data.csv'
        [bind]\nshare = { constraint = 'need_{metal}', variable = 'buy_{supplier}' }\nneed = { constraint = 'need_{metal}' }
        fee = { variable = 'buy_*' }\n[predict.share]\nfeatures = ['x']\n[columns]\nsupplier = 'Mine'";
    let data = "instance,Mine,metal,x,share,need\n1,b,zinc,2,1,8\n1,a,tin,1,1,3\n1,a,zinc,0,0,8\n1,b,tin,0,0,3\n";
    let model = r#"{"format": 1, "parameters": {"share": {"intercept": 0, "coefficients": {"x": 1}}}}"#;
    folder.write("alloy.lp", program).write("problem.toml", problem).write("data.csv", data).write("model.json", model);
    // It buys 3 and 4, and must double that, where 3 and 8 would do.
    assert_eq!(folder.number(EVALUATE, "mean_regret"), 2.0 * (14.0 - 11.0));
    folder
        .refuses("train problem.toml --set data.train=data.csv --method bl-c", &["only at points", "bl-s", "intopt-c"]);
    folder.edit("data.csv", |data| data.replace("0,0,8", "0,0,9")).refuses(EVALUATE, &["one need", "line"]);
}

#[test]
fn a_knapsack_and_a_path_as_programs_give_the_built_in_regrets() {
    let same = |folder: &Folder, program: String, problem: &str, model: &str| {
        let built_in = folder.read("problem.toml");
        let data = &built_in[built_in.find("[data]").unwrap()..];
        folder
            .write("own.lp", program)
            .write("own.toml", format!("kind = 'program'\nprogram = 'own.lp'\n{problem}\n{data}"));
        folder.ok("train problem.toml --method ridge --out model.json");
        for (command, key) in [("evaluate", "/mean_regret"), ("landscape", "/best/mean_regret")] {
            let options = if command == "landscape" { format!("--coefficient {model}") } else { String::new() };
            let [ours, theirs] = ["own", "problem"].map(|name| {
                let result = folder.json(format!("{command} {name}.toml --model model.json {options}").trim());
                result.pointer(key).unwrap().as_f64().unwrap()
            });
            assert!(theirs > 0.0 && (ours - theirs).abs() < 1e-9 * theirs, "{command}: {ours} for {theirs}");
        }
    };
    let (folder, takes) =
        (Folder::generated("knapsack --unknown value --instances 30"), (0..10).map(|item| format!("x_{item}")));
    folder.edit("problem.toml", |text| {
        text.lines().map(|line| if line.starts_with("capacity") { "capacity = 200" } else { line }).join("\n")
    });
    let program = format!("max\n x_0\nst\n fits: x_0 <= 200\nbinary\n {}\nend", takes.format(" "));
    let bind = "[bind]\nvalue = { variable = 'x_{item}' }\nweight = { constraint = 'fits', variable = 'x_{item}' }";
    same(&folder, program, bind, "value.co2");

    let folder = Folder::generated("shortest-path --size 3 --instances 30");
    let [edges, from, to] = ["edge", "from", "to"].map(|heading| column(&folder.read("edges.csv"), heading));
    let balance = |node: usize| {
        let sign = |edge: usize| i32::from(from[edge] == node.to_string()) - i32::from(to[edge] == node.to_string());
        let terms = (0..edges.len()).map(|edge| format!("{:+} x_{}", sign(edge), edges[edge])).join(" ");
        format!(" {terms} = {}\n", i32::from(node == 0) - i32::from(node == 8))
    };
    let program = format!("min\n x_0\nst\n{}end", (0..9).map(balance).join(""));
    same(&folder, program, "[bind]\ncost = { variable = 'x_{edge}' }", "cost.3.x1");
}

#[test]
fn each_generated_program_trains_alike_on_any_threads_and_holds_up_on_unseen_data() {
    // Ridge is hard to beat on the generated prices, so an objective must only stay close to it.
    for (kind, gain) in [
        ("battery --size 16", 1.05),
        ("cargo", 1.05),
        ("newsvendor", 0.98),
        ("supply", 0.95),
        ("dispatch --size 2", 0.95),
    ] {
        let folder = Folder::generated(&format!("{kind} --instances 150 --test-instances 200"));
        let trained = folder.json("train problem.toml --threads 1 --out one.json");
        let [ours, ridge] = [&trained, &trained["ridge"]].map(|own| own["test_regret"].as_f64().unwrap());
        assert!(ours < gain * ridge, "{kind}: {ours} against {ridge}");
        folder.edit("train.csv", |text| {
            text.lines().take(1).chain(text.lines().skip(1).collect_vec().into_iter().rev()).join("\n")
        });
        folder.ok("train problem.toml --threads 3 --out three.json");
        assert_eq!(folder.read("one.json"), folder.read("three.json"), "{kind}");
    }
}

#[test]
fn every_method_that_applies_trains_a_program() {
    let packing = Folder::generated("newsvendor --size 3 --instances 40");
    packing.write("newsvendor.lp", "max\n 3 sold_0 + 2 sold_1 + 4 sold_2\nst\n sold_0 + 2 sold_1 + sold_2 <= 170\nend");
    let scale = "--set recourse= --set correction=scale --set penalty={proportional=1}";
    let cases = [
        (
            Folder::generated("battery --size 8 --instances 30"),
            "--set train.p_solve=0.2",
            &["bl-c", "bl", "spo", "blackbox", "sfge", "forest"][..],
        ),
        (Folder::generated("cargo --size 6 --instances 30"), "", &["bl-c", "spo", "blackbox"]),
        (Folder::generated("supply --size 3 --instances 30"), "", &["bl-c", "bl", "sfge", "mlp"]),
        (packing, scale, &["bl-s", "bl-c", "intopt-c", "sfge"]),
    ];
    for (folder, settings, methods) in cases {
        for method in methods {
            let trained = folder.json(
                format!("train problem.toml --method {method} --passes 10 --set train.start=ridge {settings}").trim(),
            );
            let [ours, ridge] = [&trained, &trained["ridge"]].map(|own| own["train_regret"].as_f64().unwrap());
            assert!(
                ours < if settings == scale || *method == "bl-c" { ridge } else { 3.0 * ridge },
                "{method}: {trained}"
            );
        }
    }
}

#[test]
fn each_solver_gives_the_same_regret_or_says_how_to_get_it() {
    for kind in ["cargo --instances 20", "dispatch --instances 20"] {
        let folder = Folder::generated(kind);
        let regret = |solver: &str| {
            folder.number(&format!("train problem.toml --method ridge --set solver={solver}"), "train_regret")
        };
        for solver in ["microlp", "highs"].into_iter().filter(|&solver| cfg!(feature = "highs") || solver != "highs") {
            assert!((regret(solver) / regret("") - 1.0).abs() < 1e-6, "{kind} by {solver}");
        }
    }
    if !cfg!(feature = "highs") {
        shop().refuses(&format!("{EVALUATE} --set solver=highs"), &["--features highs"]);
    }
}

#[test]
fn a_solve_past_its_limit_is_an_error_with_the_instance() {
    shop().refuses(&format!("{EVALUATE} --set solve_limit=1e-12"), &["instance Mon", "solve_limit"]);
}

#[test]
fn init_drafts_bindings_that_train() {
    for (name, parameter) in [("battery", "price"), ("newsvendor", "demand"), ("supply", "demand")] {
        let (folder, data) = (Folder::new(), format!("{ROOT}/datasets/{name}"));
        folder.ok(&format!("init program --program {data}/{name}.lp --data {data}/train.csv --out draft.toml"));
        let draft: toml::Table = folder.read("draft.toml").parse().unwrap();
        let shipped: toml::Table =
            std::fs::read_to_string(format!("{ROOT}/problems/{name}.toml")).unwrap().parse().unwrap();
        let names = |table: &toml::Table| {
            let places = &table["bind"][parameter];
            let places = places.as_array().cloned().unwrap_or(vec![places.clone()]);
            places
                .iter()
                .flat_map(|place| place.as_table().unwrap().values().filter_map(|own| own.as_str().map(String::from)))
                .collect_vec()
        };
        assert_eq!((names(&draft), draft.get("recourse")), (names(&shipped), shipped.get("recourse")));
        folder.ok("train draft.toml --method ridge");
    }
    // A file that was written with one day's numbers gives its factors away.
    let folder = Folder::new();
    folder.write(
        "a.lp",
        "min\n 5 x(a,1) + 9 x(b,1) + 3 x(a,2) + 7 x(b,2) + 13 x(c,2)\nst\n all: x(a,1) + x(b,1) + x(a,2) + x(b,2) >= 1\nend",
    );
    folder.write("a.csv", "day,from,to,km,note,wind\n1,a,1,2,,3\n1,b,1,4,x,1\n1,a,2,1,,1\n1,b,2,3,,5\n1,c,2,6,,2\n");
    let draft = folder.ok("init program --program a.lp --data a.csv");
    assert!(
        draft.contains(r#"{ variable = "x({from},{to})", factor = 2.0, plus = 1.0 }"#)
            && draft.contains("[predict.km]"),
        "{draft}"
    );
}
