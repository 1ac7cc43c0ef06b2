//! Names with gaps, such as `ship_{plant}_{market}` and `drop_*`.

use itertools::Itertools;

use crate::error::{Error, Result};
use crate::limits;
use crate::message::{nearest, some_of};

/// A name with many separators fits a pattern in very many ways. Only the first so many are looked at.
const READINGS: usize = 1_000;

/// Fixed texts with a gap between each two. A gap is a named field, or the wildcard `*`.
pub(super) struct Pattern<'a> {
    whole: &'a str,
    texts: Vec<&'a str>,
    gaps: Vec<Option<&'a str>>,
}

impl<'a> Pattern<'a> {
    /// A pattern in which `*` is the only gap.
    pub fn with_wildcards(whole: &'a str) -> Result<Self> {
        let texts = whole.split('*').collect_vec();
        Self { whole, gaps: vec![None; texts.len() - 1], texts }.checked()
    }

    /// A pattern that may have `{fields}` too.
    pub fn with_fields(whole: &'a str) -> Result<Self> {
        let (mut pattern, mut rest) = (Self { whole, texts: Vec::new(), gaps: Vec::new() }, whole);
        while let Some(at) = rest.find(['{', '}', '*']) {
            let field = rest[at..].strip_prefix('{').and_then(|after| after.split_once('}'));
            let (gap, after) = match field.filter(|(name, _)| !name.trim().is_empty() && !name.contains('{')) {
                Some((name, after)) => (Some(name.trim()), after),
                None if rest[at..].starts_with('*') => (None, &rest[at + 1..]),
                None => {
                    return Err(Error::input(format!("`{whole}` has a brace that holds no field, as {{item}} does")));
                }
            };
            pattern.texts.push(&rest[..at]);
            pattern.gaps.push(gap);
            rest = after;
        }
        pattern.texts.push(rest);
        pattern.checked()
    }

    fn checked(self) -> Result<Self> {
        limits::check(self.gaps.len(), limits::FIELDS, "fields and wildcards in one name")?;
        match self.texts.iter().skip(1).dropping_back(1).any(|text| text.is_empty()) {
            true => Err(Error::input(format!("`{}` needs some text between each two fields or wildcards", self.whole))),
            false => Ok(self),
        }
    }

    /// The names of its fields, each once.
    pub fn fields(&self) -> Vec<String> {
        self.gaps.iter().flatten().unique().map(ToString::to_string).collect()
    }

    /// The values of the [`fields`](Self::fields), for each way in which `name` fits.
    pub fn readings<'n>(&self, name: &'n str) -> Vec<Vec<&'n str>> {
        let (first, last, mut found) = (self.texts[0], self.texts[self.gaps.len()], Vec::new());
        if self.gaps.is_empty() {
            return Vec::from_iter((name == first).then(Vec::new));
        }
        if let Some(middle) = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last)) {
            self.split(middle, &mut Vec::new(), &mut found);
        }
        found.iter().filter_map(|values| self.by_field(values)).unique().collect()
    }

    /// Shares `rest` out among the gaps after those that have their `values`. Returns whether there is any way.
    fn split<'n>(&self, rest: &'n str, values: &mut Vec<&'n str>, found: &mut Vec<Vec<&'n str>>) -> bool {
        if values.len() + 1 == self.gaps.len() {
            found.push([values.as_slice(), &[rest]].concat());
            return true;
        }
        let (text, before) = (self.texts[values.len() + 1], found.len());
        for (at, _) in rest.char_indices().filter(|&(at, _)| rest[at..].starts_with(text)) {
            values.push(&rest[..at]);
            let fits = self.split(&rest[at + text.len()..], values, found);
            values.pop();
            // What does not fit in this rest does not fit in a shorter one.
            if !fits || found.len() >= READINGS {
                break;
            }
        }
        found.len() > before
    }

    /// The fields' values among those of all gaps, unless one is empty or has two values.
    fn by_field<'n>(&self, values: &[&'n str]) -> Option<Vec<&'n str>> {
        let named = self.gaps.iter().zip(values).filter_map(|(gap, &value)| Some(((*gap)?, value))).unique();
        let (fields, values): (Vec<&str>, Vec<&str>) = named.unzip();
        (fields.iter().all_unique() && !values.contains(&"")).then_some(values)
    }

    /// The error that none of `names`, which are those of the program's `things`, fits.
    pub fn unmatched<'n>(&self, things: &str, names: impl Iterator<Item = &'n str> + Clone) -> Error {
        let advice = match nearest(&self.texts.join("0"), names.clone()) {
            Some(near) => format!("the nearest is `{near}`"),
            None if names.clone().next().is_none() => "it has none".into(),
            None => format!("it has {}", some_of(names.unique_by(|name| name.replace(char::is_numeric, "")))),
        };
        Error::input(format!("`{}` matches none of the program's {things}; {advice}", self.whole))
    }
}
