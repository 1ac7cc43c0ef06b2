//! The page that says what a model saves.

use itertools::Itertools;
use maud::html;

use super::Savings;
use super::words::amount;
use crate::data::Evaluation;
use crate::experiment::markup::{document, figure, section};
use crate::experiment::{Cell, ReportTable};
use crate::message::rounded;
use crate::plot::{Chart, Mark, Series};
use crate::problem::{Outcome, Sense};

/// How many of the worst instances are shown.
const WORST: usize = 5;
/// The most instances that the page lists, or plots one by one.
const LISTED: usize = 2000;
/// A list of features longer than this starts folded.
const FEATURES: usize = 30;

fn row(cells: impl IntoIterator<Item = String>) -> Vec<Cell> {
    cells.into_iter().map(Cell::from).collect()
}

impl Savings {
    /// The page, with no script and nothing to fetch.
    pub fn html(&self) -> String {
        let (noun, count) = (self.noun, self.names.len());
        let savings = self.each().collect_vec();
        let worst = (0..count).filter(|&at| savings[at] < 0.0).sorted_by(|&a, &b| savings[a].total_cmp(&savings[b]));
        let worst = worst.take(WORST).collect_vec();
        let [better, worse] = [1.0, -1.0].map(|sign| savings.iter().filter(|&&saving| sign * saving > 0.0).count());
        let tally = format!("The model did better on {better} of the {count}, and worse on {worse}.");
        let body = html! {
            header {
                h1 { (self.headline()) }
                p.lead { (self.details()) }
                p.note {
                    "All amounts are in the units of your objective. The interval allows for neighbouring " (noun)
                    "s being alike. It supposes that the future will be like this data."
                }
                @for warning in &self.warnings { p.warning { (warning) } }
            }
            main {
                (section(&self.approaches(), false))
                section #cumulative {
                    h2 { "The saving as it adds up" }
                    div.gallery.single { (figure(&self.cumulative(), &self.course(), html! {})) }
                }
                @if !worst.is_empty() { (section(&self.listed("worst", format!("The worst {noun}s"), &tally, worst), false)) }
                @if !self.importance.is_empty() { (section(&self.features(), self.importance.len() > FEATURES)) }
                @if count <= LISTED { (section(&self.listed("all", format!("Every {noun}"), &tally, 0..count), true)) }
            }
        };
        document(&self.headline(), body, html! {})
    }

    fn verb(&self) -> &'static str {
        if self.sense == Sense::Maximize { "earns" } else { "costs" }
    }

    fn approaches(&self) -> ReportTable {
        let (noun, verb, count) = (self.noun, self.verb(), self.names.len() as f64);
        let [model, baseline] = [&self.model, &self.baseline].map(|own| Evaluation::of(own));
        let perfect = Evaluation { mean_regret: 0.0, corrected_share: 0.0, ..model };
        let columns = if model.corrected_share + baseline.corrected_share > 0.0 { 5 } else { 4 };
        let line = |(name, own): (&str, Evaluation)| {
            let [mean, total] = [1.0, count].map(|times| amount(times * own.mean_objective(self.sense)));
            let corrected = format!("{}%", rounded(100.0 * own.corrected_share, 2));
            row([name.into(), mean, total, amount(own.mean_regret), corrected].into_iter().take(columns))
        };
        let header = [
            "approach".into(),
            format!("{verb} per {noun}"),
            "in all".into(),
            format!("regret per {noun}"),
            "decisions corrected".into(),
        ];
        let corrected = match columns {
            5 => {
                "A decision is corrected when it must change once the true values are known. The amounts include what that costs."
            }
            _ => "No decision had to be corrected once the true values were known.",
        };
        ReportTable {
            name: "approaches",
            title: format!("What each approach {verb}"),
            note: format!(
                "Perfect foresight decides with the true values, so nothing can beat it. Regret is how far an approach falls short of it. {corrected}"
            ),
            header: header[..columns].into(),
            labels: 1,
            rows: [("the model", model), (&self.against, baseline), ("perfect foresight", perfect)].map(line).into(),
        }
    }

    /// The caption of the plot.
    fn course(&self) -> String {
        let (first, last, against) = (&self.names[0], &self.names[self.names.len() - 1], &self.against);
        format!(
            "From {first} to {last}. The line rises where the model does better than {against}, and falls where it does worse."
        )
    }

    fn cumulative(&self) -> String {
        let (count, mut sum) = (self.names.len(), 0.0);
        let is_large = self.each().map(f64::abs).sum::<f64>() > 1e7;
        let (unit, y_label) = if is_large { (1e6, "saving, in millions") } else { (1.0, "saving") };
        let sums = self.each().zip(1..).map(|(saving, at): (f64, usize)| {
            sum += saving;
            (at, sum)
        });
        let shown = sums.filter(|&(at, _)| at % count.div_ceil(LISTED) == 0 || at == count);
        let points = [(0, 0.0)].into_iter().chain(shown).map(|(at, sum)| (at as f64, sum / unit)).collect();
        let series = vec![
            Series { label: "the model".into(), mark: Mark::Line, points },
            Series {
                label: self.against.clone(),
                mark: Mark::Reference,
                points: vec![(0.0, 0.0), (count as f64, 0.0)],
            },
        ];
        Chart { title: "Saving so far".into(), x_label: format!("{}s", self.noun), y_label: y_label.into(), series }
            .svg()
    }

    fn listed(
        &self,
        name: &'static str,
        title: String,
        tally: &str,
        shown: impl IntoIterator<Item = usize>,
    ) -> ReportTable {
        let achieved = |outcome: Outcome| self.sense.achieved(outcome.optimum, outcome.regret());
        let line = |at: usize| {
            let (ours, theirs) = (self.model[at], self.baseline[at]);
            let amounts = [theirs.regret() - ours.regret(), achieved(ours), achieved(theirs), ours.optimum];
            row([self.names[at].clone()].into_iter().chain(amounts.map(amount)))
        };
        ReportTable {
            name,
            title,
            note: format!(
                "{tally} A negative saving is a loss. The other columns show what each approach {}.",
                self.verb()
            ),
            header: [self.noun, "saving", "the model", &self.against, "perfect foresight"].map(String::from).into(),
            labels: 1,
            rows: shown.into_iter().map(line).collect(),
        }
    }

    fn features(&self) -> ReportTable {
        let rise = |rise: f64| if rise.is_finite() { amount(rise) } else { "no plan".into() };
        ReportTable {
            name: "importance",
            title: "Which features matter".into(),
            note: "Each feature was shuffled in turn, so that it told the model nothing. The more the regret rises, the more \
                   the model relies on that feature. Near zero or below, the feature does not help."
                .into(),
            header: vec!["feature".into(), format!("rise in regret per {}", self.noun)],
            labels: 1,
            rows: self.importance.iter().map(|own| row([own.feature.clone(), rise(own.rise)])).collect(),
        }
    }
}
