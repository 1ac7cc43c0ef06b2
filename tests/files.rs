//! Files as people really have them: the same result as a clean one, or a message that names the cause.

mod common;

use common::program::Folder;
use itertools::Itertools;

const PROBLEM: &str = "kind = 'knapsack'\ncapacity = 10\ncorrection = 'heaviest'\n\n[data]\ntrain = 'data.csv'\n\n[predict.weight]\nfeatures = ['size', 'wet']\n";
const MODEL: &str =
    r#"{"format": 1, "parameters": {"weight": {"intercept": 1, "coefficients": {"size": 1.5, "wet": 2}}}}"#;
const TABLE: &str = "instance,item,size,wet,weight,value\n1,1,1.5,0,6,12.25\n1,2,2,1,5.5,6\n1,3,0.25,0,3,9\n2,1,1,1,2,4\n2,3,2.5,0,3,5\n2,10,4,1,9,20\n";
const EVALUATE: &str = "evaluate problem.toml --model model.json --on train";

fn with_table(table: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::new();
    folder.write("problem.toml", PROBLEM).write("model.json", MODEL).write("data.csv", table);
    folder
}

/// The table with `change` made to each cell, given its line (the header is 0) and its column.
fn cells(change: impl Fn(usize, usize, &str) -> String) -> String {
    let row = |(line, row): (usize, &str)| {
        row.split(',').enumerate().map(|(column, cell)| change(line, column, cell)).join(",") + "\n"
    };
    TABLE.lines().enumerate().map(row).collect()
}

fn with_cell(line: usize, column: usize, text: &str) -> Folder {
    with_table(cells(|own_line, own_column, cell| {
        if (own_line + 1, own_column) == (line, column) { text } else { cell }.into()
    }))
}

#[test]
fn ordinary_files_give_the_same_model_as_a_clean_one() {
    let model = |table: &[u8]| {
        let folder = with_table(table);
        folder.ok("train problem.toml --method bl-c --out out.json");
        (folder.read("out.json"), folder.ok(EVALUATE))
    };
    let (header, rows) = TABLE.split_once('\n').unwrap();
    let variants = [
        ("byte-order mark", format!("\u{feff}{TABLE}")),
        ("CRLF", TABLE.replace('\n', "\r\n")),
        ("CR", TABLE.replace('\n', "\r")),
        ("no last line break", TABLE.trim_end().into()),
        ("semicolons", TABLE.replace(',', ";")),
        ("tabs", TABLE.replace(',', "\t")),
        ("decimal commas", TABLE.replace(',', ";").replace('.', ",")),
        ("separator line", format!("sep=;\n{}", TABLE.replace(',', ";"))),
        ("quotes", cells(|_, _, cell| format!("\"{cell}\""))),
        ("spaces", cells(|_, _, cell| format!(" {cell} "))),
        ("spaces before quotes", cells(|_, _, cell| format!(" \"{cell}\""))),
        ("capitals", format!("{}\n{rows}", header.to_uppercase())),
        ("title and empty rows", format!("Loads, by instance\n\n,,,\n{}", TABLE.replace("9\n", "9\n\n,,,,,\n"))),
        (
            "index column",
            cells(|line, column, cell| {
                if column > 0 {
                    cell.into()
                } else if line == 0 {
                    format!(",{cell}")
                } else {
                    format!("{line},{cell}")
                }
            }),
        ),
        (
            "other columns",
            cells(|line, column, cell| if column != 2 { cell.into() } else { format!("{cell},\"note, {line}\"") }),
        ),
        ("trailing separators", TABLE.replace('\n', ",\n")),
        (
            "scientific notation",
            cells(
                |line, column, cell| {
                    if line > 0 && column > 1 { format!("{:E}", cell.parse::<f64>().unwrap()) } else { cell.into() }
                },
            ),
        ),
        (
            "names as floats",
            cells(|line, column, cell| if line % 2 == 1 && column < 2 { format!("{cell}.0") } else { cell.into() }),
        ),
        (
            "booleans",
            cells(|line, column, cell| {
                if line > 0 && column == 3 { if cell == "1" { "TRUE" } else { "False" } } else { cell }.into()
            }),
        ),
        (
            "other scripts",
            cells(|line, column, cell| {
                if line > 0 && column == 0 {
                    format!("{}東京{cell}", ["é", "e\u{301}"][line % 2])
                } else {
                    cell.into()
                }
            }),
        ),
        (
            "rows in another order",
            format!(
                "{header}\n{}\n",
                rows.lines().sorted_by_key(|row| row.chars().rev().collect::<String>()).join("\n")
            ),
        ),
    ];
    let utf16: Vec<u8> =
        format!("\u{feff}{}", TABLE.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = model(TABLE.as_bytes());
    for (name, table) in variants.map(|(name, table)| (name, table.into_bytes())).into_iter().chain([("UTF-16", utf16)])
    {
        assert_eq!(model(&table), clean, "{name}");
    }
}

#[test]
fn problem_and_model_files_may_come_from_windows() {
    let (folder, windows) = (with_table(TABLE), |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let clean = folder.ok(EVALUATE);
    assert_eq!(folder.edit("problem.toml", windows).edit("model.json", windows).ok(EVALUATE), clean);
}

#[test]
fn a_bad_cell_is_named_with_its_file_line_and_column() {
    let cases = [
        ("", "empty"),
        ("NA", "missing value"),
        ("NaN", "missing value"),
        ("-inf", "not a finite"),
        ("1e999", "not a finite"),
        ("1e200", "limit"),
        ("5 kg", "without units"),
        ("-1", "cannot be negative"),
    ];
    for (text, advice) in cases {
        with_cell(3, 4, text).refuses(EVALUATE, &["data.csv, line 3, column `weight`", advice]);
    }
    with_cell(4, 0, " ").refuses(EVALUATE, &["line 4, column `instance`", "fill in a name"]);
    with_cell(4, 3, "red").refuses(EVALUATE, &["line 4, column `wet`", "categorical"]);
    with_cell(4, 3, "\"\u{1b}[2J\nx\"").refuses(EVALUATE, &["\\u{1b}[2J\\nx"]);
    for ending in ["\r\n", "\r", "\n"] {
        with_table(format!("Title\n\n{}", TABLE.replace("5.5", "x")).replace('\n', ending))
            .refuses(EVALUATE, &["line 5,"]);
    }
}

#[test]
fn a_file_that_threads_share_reads_like_one_that_they_cannot() {
    let row = |at: usize| format!("d{},{},{}.5,{},{},7\r\n", at % 3001, at / 3001, at % 7, at % 2, at % 11);
    let table = format!("instance,item,size,wet,weight,value\r\n{}", (0..12_000).map(row).join(""));
    // A quote keeps the file in one piece.
    assert_eq!(with_table(&table).ok(EVALUATE), with_table(table.replacen("item", "\"item\"", 1)).ok(EVALUATE));
    let broken = table.replace(&row(7_000), "d0,9,1,1,x,7\r\n").replace(&row(11_000), "d0,10,y,1,1,7\r\n");
    with_table(broken).refuses(EVALUATE, &["line 7002, column `weight`"]);
    with_table(table.replace(',', ";") + "d0;9;1,5;1;1;7")
        .refuses(EVALUATE, &["line 12002", "different decimal marks"]);
}

#[test]
fn what_is_ambiguous_is_never_guessed() {
    with_cell(3, 5, "\"1,234\"").refuses(EVALUATE, &["line 3", "different decimal marks"]);
    with_table("instance,item,size,wet,weight,value\n1,1,1,0,6,\"1,234\"\n")
        .refuses(EVALUATE, &["line 2", "decimals or thousands"]);
    with_table(TABLE.replace(',', ";").replace("5.5", "5,5")).refuses(EVALUATE, &["line 3", "different decimal marks"]);
    with_table("instance;size;wet;weight;value\n1;1;0;6;1.200\n1;1;0;6;950\n")
        .refuses(EVALUATE, &["line 2", "decimals or thousands"]);
    with_cell(1, 1, "items").refuses(EVALUATE, &["no column `item`", "did you mean `items`"]);
    with_cell(3, 0, "#N/A").refuses(EVALUATE, &["line 3, column `instance`", "fill in a name"]);
    with_cell(3, 4, "5,5").refuses(EVALUATE, &["line 3", "7 cells"]);
    with_table(TABLE.replace("1,2,2,1,", "1,2,2,")).refuses(EVALUATE, &["line 3", "5 cells"]);
    with_cell(3, 1, "1").refuses(EVALUATE, &["line 3, column `item`", "already has a row for item `1`, on line 2"]);
    with_cell(1, 3, "size").refuses(EVALUATE, &["line 1", "columns 3 and 4 are both called `size`"]);
    with_cell(1, 4, "wieght").refuses(EVALUATE, &["line 1", "no column `weight`", "did you mean `wieght`"]);
    with_table(b"instance,item,size,wet,weight,value\n1,caf\xe9,1,0,6,2\n")
        .refuses(EVALUATE, &["line 2", "save the file as UTF-8"]);
    with_table("").refuses(EVALUATE, &["data.csv", "empty"]);
    with_table(TABLE.lines().next().unwrap()).refuses(EVALUATE, &["no rows"]);
    with_table(TABLE).refuses(
        &format!("{EVALUATE} --set capacity=size"),
        &["line 3, column `size`", "an instance has one capacity"],
    );
}

#[test]
fn an_instance_has_each_element_of_the_graph_once() {
    let change = |kind: &str, file: &str, from: &str, to: &str| {
        let folder = Folder::generated(&format!("{kind} --instances 3"));
        folder.edit(file, |text| text.replacen(from, to, 1));
        folder
    };
    let train = "train problem.toml --method ridge";
    change("max-flow", "train.csv", "\n1,4,", "\n1,44,")
        .refuses(train, &["train.csv, line 24, column `edge`", "edge `44` is not in the graph"]);
    change("max-flow", "train.csv", "\n2,17,", "\n9,17,")
        .refuses(train, &["train.csv, line 38", "instance `2` has no row for edge `17`"]);
    change("max-flow", "edges.csv", "\n1,", "\n0,").refuses(train, &["edges.csv, line 3", "also on line 2"]);
    change("max-flow", "problem.toml", "source = \"0\"", "source = \"A\"")
        .refuses(train, &["problem file names it as the source", "no node `A`"]);
    change("flow-shop", "train.csv", "\n0,1,2,", "\n0,1,3,").refuses(train, &["line 5, column `machine`", "1 or 2"]);
    change("min-cost-flow", "problem.toml", "demand = ", "demand = 9999").refuses(train, &["demand", "cannot be met"]);
    change("shortest-path", "problem.toml", "source = \"0\"\nsink = \"24\"", "source = 4\nsink = 20")
        .refuses(train, &["no path"]);
}

#[test]
fn a_wrong_setting_is_named_with_its_line_and_the_nearest_key() {
    let cases: [(&str, &str, &[&str]); 15] = [
        ("capacity", "capcity", &["problem.toml, line 2, column 1", "did you mean `capacity`"]),
        ("correction", "corection", &["line 3", "did you mean `correction`"]),
        ("kind", "knid", &["line 1", "did you mean `kind`"]),
        ("knapsack", "napsack", &["line 1", "did you mean `knapsack`"]),
        ("train =", "trian =", &["line 6", "did you mean `train`"]),
        ("features", "feature", &["line 9", "did you mean `features`"]),
        ("predict.weight", "predict.wieght", &["line 8", "did you mean `weight`"]),
        ("correction = 'heaviest'", "", &["name a `correction`", "lowest-ratio, heaviest, drop-all, best"]),
        ("'heaviest'", "'scale'", &["line 3", "lowest-ratio, heaviest, drop-all, best"]),
        ("= 10", "= -10", &["line 2", "0 or more"]),
        ("= 10", "= nan", &["line 2", "finite"]),
        ("= 10", "= 10,5", &["line 2", "not valid TOML"]),
        ("'wet'", "'wet*Weight'", &["line 9", "true value of the predicted `weight`"]),
        ("data.csv", "other.csv", &["other.csv", "cannot read"]),
        ("[data]", "[train]\npasses = -1\n[data]", &["line 6", "train.passes"]),
    ];
    for (from, to, parts) in cases {
        with_table(TABLE).edit("problem.toml", |text| text.replace(from, to)).refuses(EVALUATE, parts);
    }
    with_table(TABLE).refuses(&format!("{EVALUATE} --set train.p_solve=5"), &["--set train.p_solve", "from 0 to 1"]);
    with_table(TABLE).refuses("evaluate problem.toml --model model.json", &["no test data", "--on train"]);
    Folder::new().refuses("train ~/problems/max-flow.toml --set penalty={fixed=1}", &["does not suit", "proportional"]);
}

#[test]
fn a_model_that_does_not_match_is_refused() {
    let cases: [(&str, &str, &[&str]); 6] = [
        ("\"weight\"", "\"value\"", &["model.json", "the problem predicts `weight`"]),
        ("\"wet\"", "\"dry\"", &["does not match", "`dry`"]),
        (", \"wet\": 2", "", &["no coefficient for the feature `wet`"]),
        ("intercept", "intercpt", &["line 1, column", "did you mean `intercept`"]),
        ("1.5", "NaN", &["line 1, column", "not a valid model"]),
        ("1, \"parameters\": {", "3, \"parameters\": {\"new\": 0, ", &["format 3", "newer"]),
    ];
    for (from, to, parts) in cases {
        with_table(TABLE).edit("model.json", |text| text.replace(from, to)).refuses(EVALUATE, parts);
    }
    with_table(TABLE).refuses(
        "train problem.toml --init model.json --set predict.weight.intercept=false",
        &["weight.intercept is not zero"],
    );
    with_table(TABLE).refuses(
        "landscape problem.toml --model model.json --coefficient weight.sise",
        &["did you mean `weight.size`"],
    );
}

#[test]
fn predictions_must_cover_the_instances_and_their_elements() {
    let (folder, command) = (with_table(TABLE), "evaluate problem.toml --predictions own.csv --on train");
    assert_eq!(folder.write("own.csv", TABLE).number(command, "mean_regret"), 0.0);
    assert!(String::from_utf8(folder.run(command).stderr).unwrap().contains("holds the true values"));
    folder.write("own.csv", TABLE.replace("2,10,", "2,11,")).refuses(command, &["own.csv, line 5", "same elements"]);
    folder.write("own.csv", TABLE.replace("\n2,", "\n3,")).refuses(command, &["no predictions for instance `2`"]);
}

#[test]
fn a_file_in_the_wrong_place_or_a_quoted_number_gets_advice() {
    let folder = Folder::generated("knapsack --instances 10");
    folder.ok("train problem.toml --method ridge --out model.json");
    folder.refuses("compare problem.toml --out out", &["problem.toml", "this is a problem file"]);
    folder.refuses("train train.csv", &["train.csv", "branchlearn init"]);
    folder.refuses("evaluate model.json --model model.json", &["model.json", "give the problem file"]);
    folder.refuses("evaluate problem.toml --model train.csv", &["train.csv", "not JSON"]);
    folder.refuses("train problem.toml --set capacity='125.0'", &["125.0", "leave out its quotes"]);
    let network = Folder::generated("max-flow --instances 2");
    network
        .edit("edges.csv", |text| text.replace("\n3,", "\n#REF!,"))
        .refuses("train problem.toml", &["`3`", "`#REF!`"]);
    folder.edit("model.json", |text| text[..text.len() / 2].into());
    folder.refuses("evaluate problem.toml --model model.json", &["model.json", "cut short"]);
}
