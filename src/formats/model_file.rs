//! Model files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use serde_json::error::Category;
use serde_json::{Map, Value};

use super::model_entry::Entry;
use super::number::array_order;
use super::read_text;
use crate::data::{Fills, Layout, Levels, Predicted};
use crate::error::{Error, Place, Result};
use crate::keyed;
use crate::message::some_of;
use crate::model::{LinearModel, Model, Regressors, Stack};

/// The format of a file. That with stacks is the newest, and only they are written in it.
const FORMAT: u64 = 1;
const WITH_STACKS: u64 = 2;

/// A model as JSON, by the names of its parameters and features.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ModelFile {
    format: u64,
    /// What else the file says: the method, its settings, the regret.
    #[serde(flatten)]
    pub notes: Map<String, Value>,
    /// For each parameter, what stands in for a missing cell of each feature. Earlier versions take it for a note.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    fills: IndexMap<String, Fills>,
    parameters: IndexMap<String, Entry>,
    #[serde(skip)]
    path: PathBuf,
}

/// One parameter's coefficients, as arrays.
#[derive(Clone, Debug)]
pub struct Weights {
    /// The features' names.
    pub features: Vec<String>,
    /// The elements in the order of arrays, if each has its own coefficients.
    pub elements: Option<Vec<String>>,
    /// A row for each element, or one for all. It has each feature's coefficient, then the intercept.
    pub matrix: Array2<f64>,
}

impl ModelFile {
    /// The parameters that it predicts, each with how many elements have a predictor of their own.
    #[doc(hidden)]
    pub fn parameters(&self) -> impl Iterator<Item = (&str, Option<usize>)> {
        self.parameters.iter().map(|(name, entry)| (name.as_str(), entry.elements.as_ref().map(IndexMap::len)))
    }

    /// The coefficients of the parameter `name`, if the model is linear.
    #[doc(hidden)]
    pub fn weights(&self, name: &str) -> Result<Weights> {
        let entry = self.entry(name)?;
        let names = entry.elements.as_ref().map(|entries| entries.keys().collect_vec());
        let elements = names.map(|names| array_order(&names).into_iter().map(|place| names[place].clone()).collect());
        let first = entry.elements.iter().flat_map(IndexMap::values).next().unwrap_or(entry);
        let predicted =
            Predicted { elements, ..Predicted::new(name, first.coefficients.iter().flat_map(IndexMap::keys)) };
        let mut values = Vec::new();
        for group in self.groups(&predicted)? {
            if group.regressor.is_some() || entry.bases.is_some() {
                return Err(Error::input("the model is not linear, so it has no coefficients"));
            }
            let own = group.coefficients.clone().unwrap_or_default();
            if own.len() != predicted.features.len() || !predicted.features.iter().all(|name| own.contains_key(name)) {
                return Err(self.mismatch(format_args!("its elements of `{name}` do not have the same features")));
            }
            values
                .extend(predicted.features.iter().map(|feature| own[feature]).chain([group.intercept.unwrap_or(0.0)]));
        }
        let shape = (predicted.groups(), predicted.width());
        let matrix = Array2::from_shape_vec(shape, values).expect("a row for each group");
        Ok(Weights { features: predicted.features, elements: predicted.elements, matrix })
    }

    /// The file for `model`.
    pub fn new(model: &Model) -> Self {
        let parameter = |(block, predicted): (usize, &Predicted)| {
            let group = |group: usize| match model {
                Model::Linear(linear) => Entry::linear(
                    &predicted.features,
                    &linear.block(block)[group * predicted.width()..][..predicted.width()],
                ),
                Model::Stack(_) => Entry::default(),
                Model::Regressors(all) => Entry {
                    features: Some(predicted.features.clone()),
                    regressor: Some(all.get(block, group).clone()),
                    ..Entry::default()
                },
            };
            let entry = match &predicted.elements {
                Some(names) => {
                    Entry { elements: Some(names.iter().cloned().zip((0..).map(group)).collect()), ..Entry::default() }
                }
                None => group(0),
            };
            let entry = match model {
                Model::Stack(stack) => Entry {
                    features: Some(predicted.features.clone()),
                    bases: Some(stack.bases(block).clone()),
                    elements: entry.elements,
                    ..Entry::linear(&stack.head().layout().blocks()[block].features, stack.head().block(block))
                },
                _ => entry,
            };
            (
                predicted.name.clone(),
                Entry { levels: predicted.levels.clone(), order: predicted.order.clone(), ..entry },
            )
        };
        let parameters = model.layout().blocks().iter().enumerate().map(parameter).collect();
        let format = if matches!(model, Model::Stack(_)) { WITH_STACKS } else { FORMAT };
        let blocks = model.layout().blocks().iter().filter(|block| !block.fills.is_empty());
        let fills = blocks.map(|block| (block.name.clone(), block.fills.clone())).collect();
        Self { format, notes: Map::new(), fills, parameters, path: PathBuf::new() }
    }

    /// The file in which each of `parameters` has the same `coefficients`, and an intercept of zero.
    pub(crate) fn of_coefficients<'a>(
        parameters: impl Iterator<Item = &'a String>,
        coefficients: &IndexMap<String, f64>,
    ) -> Self {
        let entry = Entry { intercept: Some(0.0), coefficients: Some(coefficients.clone()), ..Entry::default() };
        let parameters = parameters.map(|name| (name.clone(), entry.clone())).collect();
        Self { format: FORMAT, notes: Map::new(), fills: IndexMap::new(), parameters, path: PathBuf::new() }
    }

    /// Reads the model file at `path`.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&read_text(path)?, path)
    }

    /// Reads `text`. Errors call it `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with `format` and `parameters`")]
        struct Version {
            format: u64,
        }
        let located = |error: serde_json::Error| {
            // Read as settings are, a wrong field is reported by its key and with the nearest right one.
            let by_key = || keyed::read::<Self>(serde_json::from_str::<toml::Value>(text).ok()?).err();
            let cause = match error.classify() {
                Category::Eof => "the file is cut short".to_owned(),
                Category::Syntax => "it is not JSON; `train --out` writes a model".to_owned(),
                Category::Data | Category::Io => by_key().map_or_else(|| error.to_string(), |keyed| keyed.to_string()),
            };
            let place = Place::file(path).line(error.line()).column(error.column());
            Error::input(format!("this is not a valid model: {cause}")).at(place)
        };
        // A newer format may not parse, and must still be refused by name.
        let Version { format } = serde_json::from_str(text).map_err(located)?;
        if !(FORMAT..=WITH_STACKS).contains(&format) {
            let advice = if format > FORMAT { "; use a newer branchlearn" } else { "" };
            return Err(Error::input(format!(
                "the model has format {format}, and this version reads formats {FORMAT} and {WITH_STACKS}{advice}"
            ))
            .at(Place::file(path)));
        }
        Ok(Self { path: path.to_owned(), ..serde_json::from_str(text).map_err(located)? })
    }

    /// The file's text. Every number keeps all its bits.
    pub fn to_json(&self) -> String {
        // Regressors hold long lists that nobody reads.
        let is_linear = |entry: &Entry| {
            entry.elements.iter().flat_map(IndexMap::values).chain([entry]).all(|entry| entry.regressor.is_none())
                && entry.bases.is_none()
        };
        let text = if self.parameters.values().all(is_linear) {
            serde_json::to_string_pretty(self)
        } else {
            serde_json::to_string(self)
        };
        text.expect("a model has only text for keys") + "\n"
    }

    /// How the parameter `name` is predicted: what `make` makes of the levels and elements that the model has for it.
    pub(crate) fn predicted(
        &self,
        name: &str,
        make: impl FnOnce(Levels, Option<Vec<String>>) -> Result<Predicted>,
    ) -> Result<Predicted> {
        let entry = self.entry(name)?;
        let elements = entry.elements.as_ref().map(|elements| elements.keys().cloned().collect());
        let predicted = make(entry.levels.clone(), elements).map_err(|error| self.mismatch(error))?;
        Ok(Predicted {
            order: entry.order.clone(),
            fills: self.fills.get(name).cloned().unwrap_or_default(),
            ..predicted
        })
    }

    /// The model, in `layout`. Shared coefficients serve each element of a per-element layout.
    pub fn model(&self, layout: &Arc<Layout>) -> Result<Model> {
        let is_extra = |name: &&String| !layout.blocks().iter().any(|block| block.name == **name);
        layout.blocks().iter().try_for_each(|predicted| self.entry(&predicted.name).map(drop))?;
        if let Some(extra) = self.parameters.keys().find(is_extra) {
            return Err(self.mismatch(format_args!("it predicts `{extra}`, and the problem does not")));
        }
        if self.parameters.values().any(|entry| entry.bases.is_some()) {
            return self.stack(layout).map(Model::Stack);
        }
        let (mut coefficients, mut regressors) = (Vec::new(), Vec::new());
        for predicted in layout.blocks() {
            let name = &predicted.name;
            regressors.push(Vec::new());
            for entry in self.groups(predicted)? {
                let given = entry.features.iter().flatten().chain(entry.coefficients.iter().flat_map(IndexMap::keys));
                if let Some(extra) = given.clone().find(|feature| !predicted.features.contains(feature)) {
                    return Err(self.mismatch(format_args!(
                        "it predicts `{name}` from `{extra}`, which is not among the problem's features"
                    )));
                }
                if let Some(missing) = predicted.features.iter().find(|feature| !given.clone().contains(feature)) {
                    return Err(
                        self.mismatch(format_args!("it has no coefficient for the feature `{missing}` of `{name}`"))
                    );
                }
                match (&entry.regressor, &entry.features) {
                    (Some(regressor), Some(features)) if *features == predicted.features => {
                        regressor.check(features.len()).map_err(|error| error.at(Place::file(&self.path)))?;
                        regressors.last_mut().expect("just pushed").push(regressor.clone());
                    }
                    (None, None) => {
                        coefficients.extend(
                            predicted.features.iter().filter_map(|feature| entry.coefficients.as_ref()?.get(feature)),
                        );
                        coefficients.push(entry.intercept.unwrap_or(0.0));
                    }
                    _ => {
                        return Err(self.mismatch(format_args!(
                            "its regressor for `{name}` must have the problem's features in the same order"
                        )));
                    }
                }
            }
        }
        match coefficients.len() {
            0 => Ok(Model::Regressors(Regressors::new(layout, regressors))),
            count if count == layout.coefficient_count() => {
                Ok(Model::Linear(LinearModel::from_fn(layout, |index| coefficients[index])))
            }
            _ => Err(self.mismatch("it mixes regressors and coefficients")),
        }
    }

    fn stack(&self, layout: &Arc<Layout>) -> Result<Stack> {
        let damaged = || {
            Error::input("this is not a valid model: the parts of its stack do not fit together")
                .at(Place::file(&self.path))
        };
        let bases = |predicted: &Predicted| {
            let (name, entry) = (&predicted.name, self.entry(&predicted.name)?);
            let (bases, features) = entry.bases.clone().zip(entry.features.as_ref()).ok_or_else(damaged)?;
            if *features != predicted.features {
                let listed = some_of(features);
                return Err(
                    self.mismatch(format_args!("it predicts `{name}` from these features, in this order: {listed}"))
                );
            }
            if entry.elements.as_ref().map(|own| own.keys().cloned().collect()) != predicted.elements {
                return Err(self.mismatch(format_args!("it was trained with another `per_element` for `{name}`")));
            }
            if bases.is_sound(predicted) { Ok(bases) } else { Err(damaged()) }
        };
        let stack = Stack::new(layout, layout.blocks().iter().map(bases).collect::<Result<_>>()?);
        let mut head = stack.head().clone();
        for (block, predicted) in stack.head().layout().blocks().iter().enumerate() {
            let entry = self.entry(&predicted.name)?;
            let own = entry.coefficients.as_ref().filter(|own| own.len() == predicted.features.len());
            let set = predicted.features.iter().map(|feature| own?.get(feature).copied()).chain([entry.intercept]);
            head.block_mut(block).copy_from_slice(&set.collect::<Option<Vec<f64>>>().ok_or_else(damaged)?);
        }
        Ok(stack.under(head))
    }

    /// The model in `layout`, to start training from.
    pub(crate) fn start(&self, layout: &Arc<Layout>) -> Result<LinearModel> {
        let mut file = self.clone();
        for predicted in layout.blocks() {
            file.parameters.get_mut(&predicted.name).into_iter().for_each(|entry| entry.take_levels(predicted));
        }
        file.model(layout)?.linear().cloned().map_err(|error| error.at(Place::file(&self.path)))
    }

    fn entry(&self, name: &str) -> Result<&Entry> {
        let others = || self.parameters.keys().map(|name| format!("`{name}`")).join(", ");
        self.parameters
            .get(name)
            .ok_or_else(|| self.mismatch(format_args!("the problem predicts `{name}`, and the model [{}]", others())))
    }

    /// The entry for each set of coefficients of `predicted`.
    fn groups(&self, predicted: &Predicted) -> Result<Vec<&Entry>> {
        let (name, entry) = (&predicted.name, self.entry(&predicted.name)?);
        match (&entry.elements, &predicted.elements) {
            (None, _) => Ok(vec![entry; predicted.groups()]),
            (Some(_), None) => Err(self.mismatch(format_args!(
                "it has coefficients of `{name}` for each element, and the problem has no `per_element`"
            ))),
            (Some(entries), _) if entries.is_empty() => {
                Err(self.mismatch(format_args!("it has no elements for `{name}`")))
            }
            (Some(entries), Some(elements)) => {
                let find = |element: &String| {
                    entries.get(element).ok_or_else(|| {
                        self.mismatch(format_args!("it has no coefficients of `{name}` for `{element}`"))
                    })
                };
                elements.iter().map(find).collect()
            }
        }
    }

    pub(crate) fn mismatch(&self, cause: impl std::fmt::Display) -> Error {
        Error::input(format!("the model does not match the problem: {cause}")).at(Place::file(&self.path))
    }
}
