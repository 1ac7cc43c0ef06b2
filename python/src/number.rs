//! The number that a Python solver or correction computes with.
//!
//! It is always a line in γ, and compares as [`Traced`] does. In plain evaluation its slope is zero, so both kinds of
//! run take the same path through the user's code and break ties in the same way.

use std::any::Any;
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

use branchlearn::Number;
use branchlearn::piecewise::{Affine, Real, Traced, fits};
use numpy::{PyArray1, PyUntypedArray};
use pyo3::basic::CompareOp;
use pyo3::exceptions::{PyTypeError, PyValueError, PyZeroDivisionError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyFloat};

use crate::errors::TraceError;

static CALLS: AtomicU64 = AtomicU64::new(1);

thread_local! {
    /// The callback that this thread is in, or zero.
    static CALL: Cell<u64> = const { Cell::new(0) };
    /// What that callback did that cannot be traced.
    static REFUSED: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// Runs one callback on numbers of its own. It fails on a refused operation even if the callback caught the
/// exception, since it would then have gone another way than in plain evaluation.
pub fn tracing<T>(py: Python<'_>, callback: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    // A comparison at an infinite γ raises the processor's flags, which NumPy would report as the user's overflow.
    // The setting belongs to this thread, which is the job's own.
    static SETERR: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let quiet = [("over", "ignore"), ("invalid", "ignore")].into_py_dict(py)?;
    SETERR.import(py, "numpy", "seterr")?.call((), Some(&quiet))?;
    CALL.set(CALLS.fetch_add(1, Ordering::Relaxed));
    REFUSED.set(None);
    let result = callback();
    CALL.set(0);
    match (result, REFUSED.take()) {
        (Ok(_), Some(operation)) => Err(refusal(operation)),
        (result, _) => result,
    }
}

fn refusal(operation: &str) -> PyErr {
    TraceError::new_err(format!(
        "{operation} cannot be traced; a prediction can be added, subtracted, compared, and multiplied or divided by a \
         known number"
    ))
}

fn refuse<T>(operation: &'static str) -> PyResult<T> {
    REFUSED.set(Some(operation));
    Err(refusal(operation))
}

/// A number on its way to or from Python.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// Python has it as a `float`.
    Plain(f64),
    /// Python has it as a `Number`.
    Line(Affine),
}

impl Value {
    pub fn of<N: Number>(number: N) -> Self {
        let traced = (&number as &dyn Any).downcast_ref::<Traced>();
        Self::Line(traced.map_or_else(|| number.estimate().into(), |traced| traced.line()))
    }

    pub fn line(self) -> Affine {
        match self {
            Self::Plain(value) => value.into(),
            Self::Line(line) => line,
        }
    }

    /// Only a traced run has sloped lines, so a plain number loses nothing.
    pub fn number<N: Number>(self) -> N {
        let traced = Traced::from(self.line());
        (&traced as &dyn Any).downcast_ref::<N>().copied().unwrap_or_else(|| N::from(self.line().offset))
    }

    /// What a callback returned as `what`, which must be a finite number.
    pub fn returned(object: &Bound<'_, PyAny>, what: &str) -> PyResult<Self> {
        let value = match object.extract::<Operand>() {
            Ok(Operand::Number(number)) => Self::Line(number.line()?),
            Ok(Operand::Float(value)) => Self::Plain(value),
            Err(_) => return Err(PyTypeError::new_err(format!("{what} must be a number, and not {object:?}"))),
        };
        match value.line().offset.is_finite() {
            true => Ok(value),
            false => Err(PyValueError::new_err(format!("{what} must be finite, and not {object}"))),
        }
    }

    pub fn object(self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        Ok(match self {
            Self::Plain(value) => PyFloat::new(py, value).into_any().unbind(),
            Self::Line(line) => Py::new(py, PyNumber::new(line)?)?.into_any(),
        })
    }

    /// An array of floats if all `values` are plain, and otherwise of objects.
    pub fn array<'py>(py: Python<'py>, values: &[Self]) -> PyResult<Bound<'py, PyAny>> {
        if values.iter().all(|value| matches!(value, Self::Plain(_))) {
            return Ok(PyArray1::from_iter(py, values.iter().map(|value| value.line().offset)).into_any());
        }
        Ok(PyArray1::from_vec(py, values.iter().map(|value| value.object(py)).collect::<PyResult<_>>()?).into_any())
    }
}

/// A prediction, or a number computed from predictions.
///
/// It can be added, subtracted, compared, and multiplied or divided by a known number. Numbers that differ only by
/// rounding are equal. Anything else raises `TraceError` where the number depends on the coefficient being trained.
#[pyclass(frozen, name = "Number", module = "branchlearn")]
#[derive(Clone, Copy)]
pub struct PyNumber {
    line: Affine,
    call: u64,
}

/// The other side of an operator. Anything else is left to that side's own methods, as an array must be.
enum Operand {
    Number(PyNumber),
    Float(f64),
}

impl FromPyObject<'_, '_> for Operand {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(number) = object.cast::<PyNumber>() {
            return Ok(Self::Number(*number.get()));
        }
        if object.is_instance_of::<PyUntypedArray>() {
            return Err(PyTypeError::new_err("an array is not a number"));
        }
        object.extract().map(Self::Float)
    }
}

impl Operand {
    fn line(&self) -> PyResult<Affine> {
        match self {
            Self::Number(number) => number.line(),
            Self::Float(value) => Ok(PyNumber::new((*value).into())?.line),
        }
    }
}

impl PyNumber {
    fn new(line: Affine) -> PyResult<Self> {
        if line.offset.is_nan() {
            return Err(PyValueError::new_err("a prediction met NaN, or an operation that gives NaN"));
        }
        // Infinity plus a prediction is the same for every γ.
        Ok(Self { line: if line.offset.is_infinite() { line.offset.into() } else { line }, call: CALL.get() })
    }

    /// Elsewhere its comparisons would go unnoted, or answer for another γ.
    fn line(&self) -> PyResult<Affine> {
        match self.call == CALL.get() {
            true => Ok(self.line),
            false => refuse("using a prediction from an earlier call, or on another thread,"),
        }
    }

    /// The value as a Python float, for an `operation` that is exact only on a constant.
    fn float<'py>(&self, py: Python<'py>, operation: &'static str) -> PyResult<Bound<'py, PyFloat>> {
        Ok(PyFloat::new(py, constant(self.line()?, operation)?))
    }
}

fn constant(line: Affine, operation: &'static str) -> PyResult<f64> {
    if line.slope == 0.0 { Ok(line.offset) } else { refuse(operation) }
}

fn quotient(dividend: Affine, divisor: Affine) -> PyResult<PyNumber> {
    match constant(divisor, "a division by a prediction")? {
        0.0 => Err(PyZeroDivisionError::new_err("division by zero")),
        divisor => PyNumber::new(dividend / divisor),
    }
}

const ROUNDING: &str = "rounding a prediction";
const POWER: &str = "a power with a prediction";

type Object<'py> = Bound<'py, PyAny>;

#[pymethods]
impl PyNumber {
    fn __add__(&self, other: Operand) -> PyResult<Self> {
        Self::new(self.line()? + other.line()?)
    }

    fn __radd__(&self, other: Operand) -> PyResult<Self> {
        Self::new(other.line()? + self.line()?)
    }

    fn __sub__(&self, other: Operand) -> PyResult<Self> {
        Self::new(self.line()? - other.line()?)
    }

    fn __rsub__(&self, other: Operand) -> PyResult<Self> {
        Self::new(other.line()? - self.line()?)
    }

    fn __mul__(&self, other: Operand) -> PyResult<Self> {
        let (a, b) = (self.line()?, other.line()?);
        let (line, factor) = if b.slope == 0.0 { (a, b) } else { (b, a) };
        match constant(factor, "a product of two predictions")? {
            factor if factor.is_infinite() && line.slope != 0.0 => refuse("a prediction times infinity"),
            factor => Self::new(line * factor),
        }
    }

    fn __rmul__(&self, other: Operand) -> PyResult<Self> {
        self.__mul__(other)
    }

    fn __truediv__(&self, other: Operand) -> PyResult<Self> {
        quotient(self.line()?, other.line()?)
    }

    fn __rtruediv__(&self, other: Operand) -> PyResult<Self> {
        quotient(other.line()?, self.line()?)
    }

    fn __neg__(&self) -> PyResult<Self> {
        Self::new(-self.line()?)
    }

    fn __pos__(&self) -> Self {
        *self
    }

    fn __abs__(&self) -> PyResult<Self> {
        Self::new(Traced::from(self.line()?).abs().line())
    }

    fn __richcmp__(&self, other: Operand, operator: CompareOp) -> PyResult<bool> {
        let (a, b) = (self.line()?, other.line()?);
        let order = match a.slope == 0.0 && b.slope == 0.0 {
            // As a load and its limit compare, so that large whole numbers do not tie.
            true => Some(fits(Real(b.offset), a.offset).cmp(&fits(Real(a.offset), b.offset))),
            false => Traced::from(a).partial_cmp(&Traced::from(b)),
        };
        Ok(order.is_some_and(|order| operator.matches(order)))
    }

    fn __bool__(&self) -> PyResult<bool> {
        self.__richcmp__(Operand::Float(0.0), CompareOp::Ne)
    }

    /// A set or a cache would match numbers without comparing them.
    fn __hash__(&self) -> PyResult<isize> {
        refuse("a prediction in a set, a dictionary's key or a cache")
    }

    fn __float__(&self) -> PyResult<f64> {
        constant(self.line()?, "converting a prediction to float")
    }

    fn __int__<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.float(py, "converting a prediction to int")?.call_method0("__int__")
    }

    #[pyo3(signature = (digits = None))]
    fn __round__<'py>(&self, py: Python<'py>, digits: Option<i32>) -> PyResult<Object<'py>> {
        self.float(py, ROUNDING)?.call_method1("__round__", (digits,))
    }

    fn __floordiv__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        self.float(other.py(), ROUNDING)?.floor_div(other)
    }

    fn __rfloordiv__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        other.floor_div(self.float(other.py(), ROUNDING)?)
    }

    fn __mod__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        self.float(other.py(), ROUNDING)?.rem(other)
    }

    fn __rmod__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        other.rem(self.float(other.py(), ROUNDING)?)
    }

    fn __pow__<'py>(&self, other: &Object<'py>, modulus: &Object<'py>) -> PyResult<Object<'py>> {
        self.float(other.py(), POWER)?.pow(other, modulus)
    }

    fn __rpow__<'py>(&self, other: &Object<'py>, modulus: &Object<'py>) -> PyResult<Object<'py>> {
        other.pow(self.float(other.py(), POWER)?, modulus)
    }

    fn __copy__(&self) -> Self {
        *self
    }

    fn __deepcopy__(&self, _memo: &Object<'_>) -> Self {
        *self
    }

    fn __repr__(&self) -> String {
        match self.line {
            Affine { slope: 0.0, offset } => format!("Number({offset:?})"),
            Affine { slope, offset } => format!("Number({slope:?} * gamma + {offset:?})"),
        }
    }
}
