//! What `compare` writes: its plots, users' names in each format, and the page in a browser.

mod common;

use common::program::{Folder, column};
use itertools::Itertools;

const NAME: &str = r"=<b>$_%&\x|[*";

/// A report with every kind of plot of a cached method. That method and the problem are called [`NAME`].
fn cached() -> Folder {
    let folder = Folder::generated("knapsack --thesis --instances 12");
    let experiment = format!(
        "title = '</title><script>alert(1)</script>'\nproblems = {{ '{NAME}' = ['.'] }}\nseeds = [0, 1]\n\
         methods = ['ridge', 'intopt-c', {{ label = '{NAME}', method = 'blackbox', p_solve = 0.2, audit = true }}]\n\
         set.train = {{ epochs = 3, learning_rate = 0.1, lambda = 0.1 }}"
    );
    folder.write("e.toml", experiment).ok("compare e.toml --out out");
    folder
}

fn plots(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path("out/plots")).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).sorted().collect()
}

#[test]
fn every_plot_of_the_page_is_a_file_and_old_ones_go() {
    let folder = cached();
    let kinds = [
        "elements",
        "hits-3",
        "hits-by-epoch-3",
        "learning-curve",
        "picks-by-epoch-3",
        "picks",
        "regret-time",
        "regret",
        "solver-calls",
    ];
    assert_eq!(plots(&folder), kinds.map(|kind| format!("{kind}.svg")));
    let page = folder.read("out/report.html");
    assert_eq!(page.matches("<svg").count(), kinds.len());
    assert!(plots(&folder).iter().all(|name| page.contains(&folder.read(&format!("out/plots/{name}")))));
    assert!(!page.replace("http://www.w3.org/2000/svg", "").contains("http:") && !page.contains("src="));

    folder.write("out/plots/mine.svg", "").ok("compare e.toml --out out --set methods=['ridge']");
    assert_eq!(plots(&folder), ["mine.svg", "regret-time.svg", "regret.svg"]);
}

#[test]
fn a_backtest_slides_its_window_and_is_plotted_over_time() {
    let folder = Folder::generated("knapsack --instances 20");
    let splits = "splits = { kind = 'sliding', count = 2, test = 0.4, window = 5 }";
    folder.write("e.toml", format!("problems = ['.']\nmethods = ['ridge']\n{splits}"));
    folder.ok("compare e.toml --out out --export-splits");
    let instances = column(&folder.read("out/splits.csv"), "instance").join(" ");
    assert_eq!(instances, "7 8 9 10 11 12 13 14 15 11 12 13 14 15 16 17 18 19");
    folder.ok("compare e.toml --out out");
    assert!(plots(&folder).contains(&"regret-over-time.svg".into()));
    assert!(folder.read("out/report.html").contains("begins with instance 12, and the last with 16"));
    folder.refuses("compare e.toml --out out --set splits.window=13", &["window", "only 12"]);
}

#[test]
#[ignore = "needs a font"]
fn plots_are_written_as_pdf_on_request() {
    let folder = cached();
    folder.ok("compare e.toml --out out --pdf");
    let pdf = String::from_utf8_lossy(&std::fs::read(folder.path("out/plots/regret.pdf")).unwrap()).into_owned();
    assert!(pdf.starts_with("%PDF") && pdf.contains("/FontFile"));
    folder.ok("compare e.toml --out out");
    assert!(!folder.path("out/plots/regret.pdf").exists());
}

#[test]
fn the_cache_figures_are_those_of_the_records() {
    let folder = cached();
    let settings = "--set train={method='blackbox',p_solve=0.2,epochs=3,learning_rate=0.1,lambda=0.1,audit=true}";
    let calls = folder.number(&format!("train problem.toml {settings} --records records"), "solver_calls");
    folder.ok("compare e.toml --out out --seed 0");
    assert_eq!(column(&folder.read("out/results.csv"), "solver_calls")[2], calls.to_string());
    assert_eq!(column(&folder.read("out/curves.csv"), "solver_calls")[3], calls.to_string());

    let solutions = column(&folder.read("records/solutions.csv"), "solution").len();
    let tables = folder.read("out/tables.md");
    assert!(tables.split("## The solution cache").nth(1).unwrap().contains(&format!(" | {solutions} | ")), "{tables}");
    let plot = folder.read("out/plots/hits-3.svg");
    let counts = plot.lines().filter_map(|line| line.strip_suffix(')')?.split_once('(')?.1.parse::<usize>().ok());
    assert_eq!(counts.sum::<usize>(), column(&folder.read("records/lookups.csv"), "solver").len());
}

#[test]
fn names_stay_text_in_every_format() {
    let folder = cached();
    for file in ["results", "summary", "differences", "curves"] {
        let csv = folder.read(&format!("out/{file}.csv"));
        assert!(column(&csv, "group").iter().all(|cell| *cell == format!("'{NAME}")), "{file}");
        assert!(column(&csv, "method").contains(&format!("'{NAME}")), "{file}");
    }
    for file in plots(&folder).iter().map(|name| format!("plots/{name}")).chain(["report.html".into()]) {
        let text = folder.read(&format!("out/{file}"));
        assert!(
            text.contains(r"=&lt;b&gt;$_%&amp;\x|[*") && !text.contains("<b>") && !text.contains("<script"),
            "{file}"
        );
    }
    assert!(folder.read("out/tables.md").contains(r"| =&lt;b&gt;\$\_%&amp;\\x\|\[\* |"));
    let latex = r"=\textless{}b\textgreater{}\$\_\%\&\textbackslash{}x\textbar{}{[}{*} &";
    assert!(folder.read("out/tables.tex").contains(latex));
}

/// Chromium is `$CHROMIUM`, or else on the path.
#[cfg(unix)]
#[test]
#[ignore = "needs Chromium"]
fn the_page_loads_without_errors_and_fits_a_phone() {
    use std::os::unix::fs::MetadataExt;
    use std::process::Command;

    let folder = cached();
    // The report has no script and allows none, so a page around it takes the measurements.
    folder.write(
        "frame.html",
        r#"<link rel="icon" href="data:,"><iframe src="out/report.html" width="360" onload="
            const page = this.contentDocument, root = page.documentElement;
            const drawn = [...page.querySelectorAll('svg')].filter(plot => plot.getBoundingClientRect().height > 50);
            const broken = [...page.querySelectorAll('a')].filter(link => !page.querySelector(link.hash));
            document.title = [page.title.length, page.querySelectorAll('script, b').length, drawn.length,
                broken.length, root.scrollWidth - root.clientWidth].join(' ')"></iframe>"#,
    );
    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--enable-logging=stderr"]);
    // Chromium does not start as root with its sandbox on.
    chromium.args((folder.path("frame.html").metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", folder.path("profile").display()));
    chromium.args(["--allow-file-access-from-files", "--dump-dom"]).arg(folder.path("frame.html"));
    let output = chromium.output().expect("Chromium, on the path or in $CHROMIUM");

    let (page, log) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(page.contains("<title>33 0 9 0 0</title>"), "{page}\n{log}");
    assert!(!log.contains(":CONSOLE"), "{log}");
}
