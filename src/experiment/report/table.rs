//! A table of the report, and its Markdown and LaTeX.

use itertools::Itertools;

use crate::message::one_line;

/// A LaTeX table with more rows than this may break across pages.
const PAGE_ROWS: usize = 40;

/// A table of the report. All that is in it is plain text, which each format escapes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReportTable {
    /// Its short name, for [`Results::table`](super::Results::table) and LaTeX's `\ref{tab:NAME}`.
    pub name: &'static str,
    /// Its heading.
    pub title: String,
    /// How to read it.
    pub note: String,
    /// The columns' headings.
    pub header: Vec<String>,
    /// How many of the first columns hold labels, and not numbers.
    pub labels: usize,
    /// The rows.
    pub rows: Vec<Vec<Cell>>,
}

/// A cell of a [`ReportTable`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    /// What it says.
    pub text: String,
    /// How it ranks among those that it competes with.
    pub rank: Option<Rank>,
}

/// A mark on a regret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rank {
    /// It is the lowest.
    Best,
    /// The paired interval does not tell it from the lowest.
    Close,
}

impl<S: Into<String>> From<S> for Cell {
    fn from(text: S) -> Self {
        Self { text: text.into(), rank: None }
    }
}

impl ReportTable {
    /// How many of the first labels of row number `row` only repeat those above.
    pub fn repeats(&self, row: usize) -> usize {
        let above = row.checked_sub(1).map_or(&[][..], |above| &self.rows[above]);
        above.iter().zip(&self.rows[row]).take(self.labels.saturating_sub(1)).take_while(|(a, b)| a == b).count()
    }

    /// The header and the rows, as `escape` writes them. A repeated label is left blank. A number goes in the place
    /// of `{}` in one of `marks`: those for the best, a close one, and the rest.
    pub(crate) fn lines(&self, escape: fn(&str) -> String, marks: [&str; 3]) -> Vec<Vec<String>> {
        let [best, close, rest] = marks;
        let mark = |cell: &Cell| match cell.rank {
            Some(Rank::Best) => best,
            Some(Rank::Close) => close,
            None => rest,
        };
        let cell = |(column, cell): (usize, &Cell)| match column < self.labels {
            true => escape(&cell.text),
            false => mark(cell).replace("{}", &escape(&cell.text)),
        };
        let row = |(at, row): (usize, &Vec<Cell>)| {
            let repeats = self.repeats(at);
            std::iter::repeat_n(String::new(), repeats).chain(row.iter().enumerate().skip(repeats).map(cell)).collect()
        };
        let header = self.header.iter().map(|heading| escape(heading)).collect();
        [header].into_iter().chain(self.rows.iter().enumerate().map(row)).collect()
    }

    fn alignments(&self, left: &'static str, right: &'static str) -> impl Iterator<Item = &'static str> {
        (0..self.header.len()).map(move |column| if column < self.labels { left } else { right })
    }

    /// The table in GitHub's Markdown, under a heading.
    pub fn markdown(&self) -> String {
        let mut lines = self.lines(markdown, ["**{}**", "{} †", "{}"]);
        lines.insert(1, self.alignments(":--", "--:").map(String::from).collect());
        let body = lines.iter().map(|line| format!("| {} |", line.join(" | "))).join("\n");
        format!("## {}\n\n{}\n\n{body}\n", markdown(&self.title), markdown(&self.note))
    }

    /// The table in LaTeX. It needs the package booktabs and, if it is long, longtable.
    pub fn latex(&self) -> String {
        let lines = self.lines(latex, [r"\textbf{{}}", r"{}\rlap{$^\dagger$}", "{}"]);
        let mut lines = lines.iter().map(|line| format!("{} \\\\\n", line.join(" & ")));
        let head = format!("\\toprule\n{}\\midrule\n", lines.next().unwrap_or_default());
        let (body, mut columns) = (lines.collect::<String>(), self.alignments("l", "r").join(""));
        // A table without numbers ends in a column of sentences.
        if self.labels == self.header.len() {
            columns.pop();
            columns += r"p{0.5\linewidth}";
        }
        let caption = format!("\\caption{{{}. {}}}\\label{{tab:{}}}", latex(&self.title), latex(&self.note), self.name);
        let size = if self.header.len() > 6 { "\\scriptsize\\setlength{\\tabcolsep}{3pt}" } else { "\\small" };
        match self.rows.len() > PAGE_ROWS {
            true => format!(
                "{{{size}\n\\begin{{longtable}}{{{columns}}}\n{caption} \\\\\n{head}\\endfirsthead\n{head}\\endhead\n\
                 {body}\\bottomrule\n\\end{{longtable}}}}\n"
            ),
            false => format!(
                "\\begin{{table}}\n\\centering\n{caption}\n{size}\n\\begin{{tabular}}{{{columns}}}\n{head}\
                 {body}\\bottomrule\n\\end{{tabular}}\n\\end{{table}}\n"
            ),
        }
    }
}

fn markdown(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => format!("\\{c}"),
        _ => c.to_string(),
    };
    one_line(text).chars().map(escape).collect()
}

fn latex(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        // At the start of a row these would be read as options of the line break before it.
        '[' | ']' | '*' => format!("{{{c}}}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        '`' => "\\textasciigrave{}".into(),
        '±' => "$\\pm$".into(),
        '×' => "$\\times$".into(),
        '−' => "$-$".into(),
        '†' => "$^\\dagger$".into(),
        _ => c.to_string(),
    };
    one_line(text).chars().map(escape).collect()
}
