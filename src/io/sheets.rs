//! A problem's tables together, and the order of their instances.

use std::sync::OnceLock;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::sheet::{Lack, Sheet, instance_name};
use crate::error::Result;
use crate::formats::Cells;
use crate::formats::dates::{self, Reading};
use crate::formats::number::name_order;

/// All of a problem's tables for one part of the data. They hold the same instances.
pub(crate) struct Sheets(pub Vec<Sheet>, OnceLock<Vec<Reading>>);

impl Sheets {
    pub fn new(sheets: Vec<Sheet>) -> Result<Self> {
        for pair in sheets.iter().permutations(2) {
            if let Some((key, rows)) = pair[0].instances.iter().find(|(key, _)| !pair[1].instances.contains_key(*key)) {
                let message = format!(
                    "instance `{}` has no rows in {}; add them",
                    instance_name(key),
                    pair[1].table.path().display()
                );
                return Err(pair[0].error(rows[0], message));
            }
        }
        Ok(Self(sheets, OnceLock::new()))
    }

    /// How many instances there are.
    pub fn len(&self) -> usize {
        self.0[0].instances.len()
    }

    /// The key of instance number `instance`, in the order of the first file.
    pub fn key(&self, instance: usize) -> &[String] {
        self.0[0].instances.get_index(instance).expect("an instance's number").0
    }

    /// How messages refer to that instance.
    pub fn name(&self, instance: usize) -> String {
        instance_name(self.key(instance))
    }

    /// What that instance lacks, if anything, and in which sheet.
    pub fn lack(&self, instance: usize) -> Option<(&Sheet, &Lack)> {
        let mut lacking = self.0.iter().filter(|sheet| !sheet.lacks.is_empty());
        lacking.find_map(|sheet| Some((sheet, sheet.lacks.get(&sheet.instances.get_index_of(self.key(instance))?)?)))
    }

    /// Those of `instances` that lack nothing, [by name](Self::by_name). There must be one.
    pub fn whole(&self, instances: impl IntoIterator<Item = usize>) -> Result<Vec<usize>> {
        let (whole, lacking): (Vec<_>, Vec<_>) = instances.into_iter().partition(|&own| self.lack(own).is_none());
        match lacking.first().and_then(|&own| self.lack(own)).filter(|_| whole.is_empty()) {
            Some((sheet, lack)) => Err(lack.error(sheet, ". No instance of this part of the data is whole")),
            None => Ok(self.by_name(whole.into_iter())),
        }
    }

    /// That instance's rows of table number `table`.
    pub fn rows(&self, instance: usize, table: usize) -> &[usize] {
        if table == 0 { &self.0[0].instances[instance] } else { &self.0[table].instances[self.key(instance)] }
    }

    /// The rows of table number `table` that belong to `instances`, in the order of its file. Each comes with its
    /// instance's position in `instances` and its own in that instance.
    pub fn file_order(&self, table: usize, instances: &[usize]) -> impl Iterator<Item = (usize, usize, usize)> + use<> {
        let mut owners = vec![None; self.0[table].table.rows()];
        for (at, &instance) in instances.iter().enumerate() {
            self.rows(instance, table).iter().zip(0..).for_each(|(&row, place)| owners[row] = Some((row, at, place)));
        }
        owners.into_iter().flatten()
    }

    /// The instances in order of time: by date if a column of their key has dates, and else as the file has them.
    pub fn chronology(&self) -> Result<Vec<usize>> {
        let all = 0..self.len();
        let unclear = self.readings().iter().zip(self.key_columns()).find_map(|(reading, cells)| match *reading {
            Reading::Unclear(name, why) => Some((cells, name, why)),
            _ => None,
        });
        match unclear {
            _ if self.is_dated() => Ok(self.by_name(all)),
            Some((cells, name, why)) => {
                let row = cells.codes.iter().position(|&code| code as usize == name).unwrap_or(0);
                let advice = format!("so the latest instances are not known; {}", dates::ASK);
                Err(self.0[0].table.error(row, cells, format!("`{}` {why}, {advice}", cells.names[name])))
            }
            None => Ok(all.collect()),
        }
    }

    /// `instances` in that order.
    pub fn in_time(&self, instances: Vec<usize>) -> Result<Vec<usize>> {
        let chosen: FxHashSet<usize> = instances.into_iter().collect();
        Ok(self.chronology()?.into_iter().filter(|own| chosen.contains(own)).collect())
    }

    /// Whether a column of the instances' key has dates.
    pub fn is_dated(&self) -> bool {
        self.readings().iter().any(|reading| matches!(reading, Reading::Dates(_)))
    }

    /// `instances` by date and then by name, so that the order of a file's rows changes no result.
    pub fn by_name(&self, instances: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut instances: Vec<usize> = instances.collect();
        let columns = self.readings().iter().zip(self.key_columns()).rev();
        // The sorts are stable, so the last one counts most.
        for (reading, cells) in columns.sorted_by_key(|(reading, _)| matches!(reading, Reading::Dates(_))) {
            let row = |instance: usize| self.rows(instance, 0)[0];
            let names = instances.iter().map(|&instance| cells.name(row(instance))).collect_vec();
            instances = name_order(&names).into_iter().map(|place| instances[place]).collect();
            if let Reading::Dates(places) | Reading::Times(places) = reading {
                instances.sort_by_key(|&instance| places[cells.codes[row(instance)] as usize]);
            }
        }
        instances
    }

    fn key_columns(&self) -> impl DoubleEndedIterator<Item = &Cells> + ExactSizeIterator {
        self.0[0].keys.instance.iter().map(|heading| self.0[0].table.names(heading))
    }

    fn readings(&self) -> &[Reading] {
        self.1.get_or_init(|| {
            self.key_columns()
                .map(|cells| dates::read(&cells.names.iter().collect_vec(), self.0[0].table.day_order))
                .collect()
        })
    }
}
