//! Which parameters are predicted, from what, and where each coefficient sits in the model's vector.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Features, Instance, Predictor};
use crate::error::{Error, Result};
use crate::limits;
use crate::message::{nearest, unknown};
use crate::problem::{Role, Schema, lift_all};

/// For each categorical feature, its levels and their shares of the training rows.
pub(crate) type Levels = IndexMap<String, IndexMap<String, f64>>;

/// For each numeric feature, what stands in for a missing cell: its mean in the training data.
pub(crate) type Fills = IndexMap<String, f64>;

/// How one parameter is predicted.
#[derive(Clone, Debug, PartialEq)]
pub struct Predicted {
    /// The parameter's name.
    pub name: String,
    /// The names of its features.
    pub features: Vec<String>,
    /// Whether training may move the intercept.
    pub intercept: bool,
    /// The elements, if each has coefficients of its own.
    pub elements: Option<Vec<String>>,
    /// The categorical features from which some of `features` were made.
    pub(crate) levels: Levels,
    pub(crate) fills: Fills,
    /// The order that the elements had in training, where the solver takes them as their rows have them.
    pub(crate) order: Vec<String>,
}

impl Predicted {
    /// The parameter `name`, predicted from `features` with an intercept and shared coefficients.
    pub fn new<S: ToString>(name: &str, features: impl IntoIterator<Item = S>) -> Self {
        let features = features.into_iter().map(|feature| feature.to_string()).collect();
        Self {
            name: name.to_owned(),
            features,
            intercept: true,
            elements: None,
            levels: Levels::new(),
            fills: Fills::new(),
            order: Vec::new(),
        }
    }

    /// Gives each of `elements` coefficients of its own.
    pub fn per_element<S: ToString>(self, elements: impl IntoIterator<Item = S>) -> Self {
        Self { elements: Some(elements.into_iter().map(|element| element.to_string()).collect()), ..self }
    }

    /// How many sets of coefficients it has.
    pub(crate) fn groups(&self) -> usize {
        self.elements.as_ref().map_or(1, Vec::len)
    }

    /// The set of coefficients that `row` of `features` uses.
    #[inline]
    pub(crate) fn group(&self, features: &Features, row: usize) -> usize {
        if self.elements.is_some() { features.owner(row) } else { 0 }
    }

    /// The size of a set of coefficients: one for each feature, then the intercept.
    #[inline]
    pub(crate) fn width(&self) -> usize {
        self.features.len() + 1
    }
}

/// The predicted parameters of a problem, in order. Each is called a block of the model.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    blocks: Vec<Predicted>,
    /// Each block's position in the schema.
    parameters: Vec<usize>,
    /// Each block's first coefficient, then the total.
    starts: Vec<usize>,
}

impl Layout {
    /// Checks `blocks` against the problem's `schema`.
    pub fn new(schema: &Schema, blocks: Vec<Predicted>) -> Result<Self> {
        let mut parameters = Vec::new();
        for block in &blocks {
            let position = Self::predictable(schema, &block.name)?;
            if parameters.contains(&position) {
                return Err(Error::input(format!("`{}` is predicted twice", block.name)));
            }
            limits::check(block.features.len(), limits::FEATURES, "features for one parameter")?;
            parameters.push(position);
        }
        if blocks.is_empty() {
            return Err(Error::input("nothing is predicted"));
        }
        let layout = Self::of(blocks, parameters);
        limits::check(layout.coefficient_count(), limits::COEFFICIENTS, "coefficients").map(|()| layout)
    }

    /// The layout in which the same parameters are predicted as `blocks` say.
    pub(crate) fn with_blocks(&self, blocks: Vec<Predicted>) -> Arc<Self> {
        Arc::new(Self::of(blocks, self.parameters.clone()))
    }

    fn of(blocks: Vec<Predicted>, parameters: Vec<usize>) -> Self {
        let mut starts = vec![0];
        blocks.iter().for_each(|block| starts.push(starts[starts.len() - 1] + block.groups() * block.width()));
        Self { blocks, parameters, starts }
    }

    /// The position in `schema` of the parameter `name`, if it can be predicted.
    pub(crate) fn predictable(schema: &Schema, name: &str) -> Result<usize> {
        let open = |position: &usize| !matches!(schema.parameters[*position].role, Role::Known | Role::Penalty);
        schema.position(name).filter(open).ok_or_else(|| {
            let names = (0..schema.parameters.len()).filter(open).map(|position| &schema.parameters[position].name);
            Error::input(unknown("parameter to predict", name, names))
        })
    }

    /// The predicted parameters.
    pub fn blocks(&self) -> &[Predicted] {
        &self.blocks
    }

    /// Each block's position in the schema.
    pub fn parameters(&self) -> &[usize] {
        &self.parameters
    }

    /// The block that predicts the parameter at `position` in the schema, if any does.
    #[inline]
    fn block_of(&self, position: usize) -> Option<usize> {
        self.parameters.iter().position(|&own| own == position)
    }

    /// How many coefficients a model has, intercepts included.
    pub fn coefficient_count(&self) -> usize {
        self.starts[self.blocks.len()]
    }

    /// Where the coefficients of `block` sit.
    #[inline]
    pub(crate) fn range(&self, block: usize) -> Range<usize> {
        self.starts[block]..self.starts[block + 1]
    }

    /// Each row of `features`, with where its set of coefficients sits.
    #[inline]
    pub(crate) fn sets<'a>(
        &'a self,
        block: usize,
        features: &'a Features,
    ) -> impl ExactSizeIterator<Item = (Range<usize>, &'a [f64])> {
        let (predicted, start) = (&self.blocks[block], self.starts[block]);
        let width = predicted.width();
        features.rows().enumerate().map(move |(row, values)| {
            let first = start + predicted.group(features, row) * width;
            (first..first + width, values)
        })
    }

    /// The block, group and feature (the intercept is last) of coefficient `index`.
    fn locate(&self, index: usize) -> (usize, usize, usize) {
        let block = self.starts.partition_point(|&start| start <= index) - 1;
        let (within, width) = (index - self.starts[block], self.blocks[block].width());
        (block, within / width, within % width)
    }

    /// The coefficients that training may move, in the order of coordinate descent.
    pub fn free(&self) -> Vec<usize> {
        let is_free = |&index: &usize| {
            let (block, _, feature) = self.locate(index);
            self.blocks[block].intercept || feature < self.blocks[block].features.len()
        };
        (0..self.coefficient_count()).filter(is_free).collect()
    }

    /// The name of coefficient `index`: `weight.price`, `weight.intercept`, or `cost.ELEMENT.price`.
    pub fn name(&self, index: usize) -> String {
        let (block, group, feature) = self.locate(index);
        let block = &self.blocks[block];
        let feature = block.features.get(feature).map_or("intercept", String::as_str);
        match &block.elements {
            Some(elements) => format!("{}.{}.{feature}", block.name, elements[group]),
            None => format!("{}.{feature}", block.name),
        }
    }

    /// The coefficient with this [`name`](Self::name).
    pub fn find(&self, name: &str) -> Result<usize> {
        let names: Vec<String> = (0..self.coefficient_count()).map(|index| self.name(index)).collect();
        names.iter().position(|known| known == name).ok_or_else(|| {
            // Per-element models have too many to list.
            let shown = nearest(name, &names).filter(|_| names.len() > 30).map(|near| vec![near]);
            Error::input(unknown("coefficient", name, shown.unwrap_or_else(|| names.iter().take(30).collect())))
        })
    }

    /// The parameters that a decision for `instance` is made from: what `predict` gives for each block, and the known
    /// ones as they are.
    pub fn complete<N: From<f64>>(
        &self,
        instance: &Instance,
        predict: impl Fn(usize) -> Result<Vec<N>>,
    ) -> Result<Vec<Vec<N>>> {
        let one = |(position, truth): (usize, &Vec<f64>)| match self.block_of(position).map(&predict).transpose()? {
            Some(values) if values.len() == truth.len() => Ok(values),
            Some(values) => Err(Error::input(format!("{} predictions for {} values", values.len(), truth.len()))),
            None => Ok(lift_all(truth)),
        };
        instance.truth.iter().enumerate().map(one).collect()
    }

    /// The same, with the predictions of `predictor`.
    pub fn parameters_of(&self, predictor: &dyn Predictor, instance: &Instance) -> Result<Vec<Vec<f64>>> {
        self.complete(instance, |block| predictor.predict(block, &instance.features[block]))
    }

    /// Fails unless `instance` has the shapes and values that `schema` and this layout call for.
    pub(crate) fn check(&self, schema: &Schema, instance: &Instance) -> Result<()> {
        let expect = |what: &dyn Fn() -> String, got: usize, wanted: usize| match got == wanted {
            true => Ok(()),
            false => Err(Error::input(format!("{got} {}, where there should be {wanted}", what()))),
        };
        expect(&|| "parameters".into(), instance.truth.len(), schema.parameters.len())?;
        expect(&|| "feature matrices".into(), instance.features.len(), self.blocks.len())?;
        let mut sizes: Vec<Option<usize>> =
            schema.tables.iter().map(|table| table.fixed.as_ref().filter(|_| !table.is_open).map(Vec::len)).collect();
        for (position, (parameter, values)) in schema.parameters.iter().zip(&instance.truth).enumerate() {
            let size = if parameter.per_instance { 1 } else { *sizes[parameter.table].get_or_insert(values.len()) };
            expect(&|| format!("values of `{}`", parameter.name), values.len(), size)?;
            limits::check(size, limits::ELEMENTS, "elements in one instance")?;
            let hidden = |value: f64| value.is_nan() && self.parameters.contains(&position);
            let allowed = |value: f64| value.abs() <= limits::MAGNITUDE && (value >= 0.0 || !parameter.non_negative);
            if let Some(value) = values.iter().find(|&&value| !hidden(value) && !allowed(value)) {
                return Err(Error::input(format!("a true `{}` cannot be {value}", parameter.name)));
            }
        }
        for ((block, &position), features) in self.blocks.iter().zip(&self.parameters).zip(&instance.features) {
            let (rows, columns) = features.values().dim();
            expect(&|| format!("rows of features for `{}`", block.name), rows, instance.truth[position].len())?;
            expect(&|| format!("features for `{}`", block.name), columns, block.features.len())?;
            if (0..rows).any(|row| block.group(features, row) >= block.groups()) {
                return Err(Error::input(format!("more elements than `{}` has coefficients for", block.name)));
            }
            if let Some(value) = features.rows().flatten().find(|value| !value.is_finite()) {
                return Err(Error::input(format!("a feature of `{}` is {value}", block.name)));
            }
        }
        Ok(())
    }
}
