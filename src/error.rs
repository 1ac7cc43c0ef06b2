//! The one error type of the crate.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use crate::message::one_line;

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong, for callers that treat the causes differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file, a setting or an argument is wrong.
    Input,
    /// The input is past one of the stated limits.
    Limit,
    /// A solver or a correction failed, or broke its contract.
    Solver,
    /// An instance has no plan, as its program is infeasible or unbounded, or its plan cannot be repaired.
    Infeasible,
    /// The method cannot handle this problem.
    Unsuited,
    /// The time limit of a [`Budget`](crate::Budget) has passed.
    TimeLimit,
    /// A [`Budget`](crate::Budget) was cancelled.
    Interrupted,
    /// The user's code asked for everything to end, a whole comparison included.
    Aborted,
}

/// An error, which prints as one line and names its place in a file where it has one.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    place: Option<Place>,
    key: Option<String>,
    /// The key of the `--set` that is at fault.
    flag: Option<String>,
    /// Whether a loss has more pieces than were allowed.
    crowded: bool,
    source: Option<Box<dyn std::error::Error + Send + Sync>>,
}

/// A place in a file.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub file: PathBuf,
    pub line: Option<usize>,
    pub column: Option<String>,
}

impl Place {
    pub fn file(file: &Path) -> Self {
        Self { file: file.to_owned(), line: None, column: None }
    }

    pub fn line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn column(self, column: impl Display) -> Self {
        Self { column: Some(column.to_string()), ..self }
    }
}

impl Error {
    /// An error of the given kind.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        let message = message.to_string();
        Self(Box::new(Details { kind, message, place: None, key: None, flag: None, crowded: false, source: None }))
    }

    /// Bad input.
    pub fn input(message: impl Display) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    /// Input past a stated limit.
    pub fn limit(message: impl Display) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    /// A solver's failure. The cause stays available as the error's `source`.
    pub fn solver(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::caused(ErrorKind::Solver, cause)
    }

    /// An error of the given kind, with `cause` as its message and its `source`.
    pub fn caused(kind: ErrorKind, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        let cause = cause.into();
        let mut error = Self::new(kind, &cause);
        error.0.source = Some(cause);
        error
    }

    /// Marks it as saying that a loss has too many pieces.
    pub(crate) fn crowded(mut self) -> Self {
        self.0.crowded = true;
        self
    }

    pub(crate) fn is_crowded(&self) -> bool {
        self.0.crowded
    }

    /// A bad value under `key` (dotted) of the problem file.
    pub fn setting(key: impl Display, message: impl Display) -> Self {
        Self::input(message).under(key)
    }

    /// Blames `key` (dotted) of the problem file, unless the error has a place already.
    pub(crate) fn under(mut self, key: impl Display) -> Self {
        if self.0.place.is_none() && !self.is_stop() {
            self.0.key.get_or_insert_with(|| key.to_string());
        }
        self
    }

    /// Moves the blame into the table `key`.
    pub(crate) fn nested(mut self, key: &str) -> Self {
        self.0.key = Some(self.take_key().map_or(key.to_owned(), |inner| format!("{key}.{inner}")));
        self
    }

    /// Blames the `--set` of `key`.
    pub(crate) fn flagged(mut self, key: &str) -> Self {
        self.0.flag = Some(key.to_owned());
        self
    }

    /// Takes the key of the `--set` that is blamed, and forgets the error's place, if the key is `wanted`.
    pub(crate) fn take_flag(&mut self, wanted: impl Fn(&str) -> bool) -> Option<String> {
        self.0.flag.take_if(|key| wanted(key)).inspect(|_| self.0.place = None)
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Puts `context` before the message.
    pub fn within(mut self, context: impl Display) -> Self {
        if !self.is_stop() {
            self.0.message = format!("{context}: {}", self.0.message);
        }
        self
    }

    /// Whether this only says that a budget has run out.
    pub(crate) fn is_stop(&self) -> bool {
        matches!(self.0.kind, ErrorKind::TimeLimit | ErrorKind::Interrupted)
    }

    /// Names the error's place, unless it already has one.
    pub(crate) fn at(mut self, place: Place) -> Self {
        if !self.is_stop() {
            self.0.place.get_or_insert(place);
        }
        self
    }

    /// Takes the key of a bad setting, for the reader that knows where it stands.
    pub(crate) fn take_key(&mut self) -> Option<String> {
        self.0.key.take()
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        if let Some(place) = &self.0.place {
            text += &place.file.display().to_string();
            if let Some(line) = place.line {
                text += &format!(", line {line}");
            }
            if let Some(column) = &place.column {
                text += &format!(", column {column}");
            }
            text += ": ";
        }
        text.extend(self.0.flag.iter().map(|key| format!("--set {key}: ")));
        text.extend(self.0.key.iter().map(|key| format!("{key}: ")));
        f.write_str(&one_line(&(text + &self.0.message)))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}
