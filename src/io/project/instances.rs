//! From a project's sheets to instances and data sets.

use std::sync::Arc;

use rayon::prelude::*;

use super::Project;
use crate::error::{Place, Result};
use crate::exact::Dataset;
use crate::io::features::{Encoder, read_parameter};
use crate::io::sheet::{Sheets, instance_name};
use crate::model::{Instance, Layout};
use crate::parallel::try_map;

impl Project {
    /// The true parameters of `instance`.
    pub(in crate::io) fn truth(&self, sheets: &Sheets, instance: usize) -> Result<Vec<Vec<f64>>> {
        let parameters = self.schema().parameters.iter().zip(&self.sources);
        parameters
            .map(|(parameter, source)| {
                read_parameter(&sheets.0[parameter.table], sheets.rows(instance, parameter.table), parameter, source)
            })
            .collect()
    }

    pub(in crate::io) fn instances(
        &self,
        sheets: &Sheets,
        instances: &[usize],
        layout: &Layout,
    ) -> Result<Vec<Instance>> {
        let encoders = self
            .recipes
            .iter()
            .zip(layout.blocks())
            .map(|(recipe, predicted)| Ok((recipe.parameter.table, Encoder::new(recipe, predicted, sheets)?)));
        let encoders: Vec<(usize, Encoder<'_>)> = encoders.collect::<Result<_>>()?;
        for (table, encoder) in &encoders {
            self.warn(encoder.warnings(instances.iter().flat_map(|&instance| sheets.rows(instance, *table)).copied()));
        }
        let one = |&instance: &usize| {
            self.budget.check()?;
            let features = encoders
                .iter()
                .map(|(table, encoder)| encoder.encode(sheets.rows(instance, *table)))
                .collect::<Result<_>>()?;
            Ok(Instance { name: instance_name(sheets.key(instance)), truth: self.truth(sheets, instance)?, features })
        };
        try_map(instances.par_iter(), one)
    }

    pub(super) fn dataset(
        &self,
        sheets: &Sheets,
        instances: impl Iterator<Item = usize>,
        layout: &Arc<Layout>,
    ) -> Result<Dataset> {
        let instances = self.instances(sheets, &sheets.by_name(instances), layout)?;
        let data = Dataset::solved_within(&self.task, layout, instances, &self.budget)
            .map_err(|error| self.locate(error).at(Place::file(sheets.0[0].table.path())))?;
        if data.optima().iter().all(|&optimum| optimum == 0.0) {
            let file = sheets.0[0].table.path().display();
            self.warn([format!(
                "{file}: every true optimum is zero, so no decision matters; check the problem's settings"
            )]);
        }
        Ok(data)
    }
}
