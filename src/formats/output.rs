//! Writing files so that nothing is lost.

use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Place, Result};

/// A spreadsheet takes a cell that starts with one of these for a formula.
pub(super) const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// A file that is known to be writable, and to be none of the inputs.
pub struct Output {
    path: PathBuf,
    /// Where `path` leads, so that a link stays a link.
    target: PathBuf,
}

/// Where the links from `path` end, whether or not a file is there. An open descriptor is an end too.
fn follow(path: &Path) -> Option<PathBuf> {
    let step = |path: &PathBuf| {
        let target = path.read_link().ok().filter(|_| !is_descriptor(path))?;
        Some(folder_of(path).join(target))
    };
    // The system gives up on a loop after as many.
    const MOST: usize = 40;
    let (count, end) = std::iter::successors(Some(path.to_owned()), step).take(MOST + 1).enumerate().last()?;
    (count < MOST).then_some(end)
}

/// Whether `path` stands for a file that this process has open, as /dev/fd/1 does.
fn is_descriptor(path: &Path) -> bool {
    let lists_them =
        |folder: PathBuf| folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd"));
    folder_of(path).canonicalize().is_ok_and(lists_them)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

impl Output {
    /// Checks `path` before any work is spent on its contents.
    pub fn new(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let looping = || Error::input("cannot write it: its links form a loop").at(Place::file(path));
        let output = Self { path: path.to_owned(), target: follow(path).ok_or_else(looping)? };
        let whole = path.canonicalize().ok().filter(|whole| whole.is_file());
        if whole.is_some() && inputs.iter().any(|input| input.canonicalize().ok() == whole) {
            return Err(output.error("it is an input of this command; choose another name"));
        }
        match output.target.metadata() {
            Ok(existing) if existing.is_dir() => return Err(output.error("it is a folder; name a file")),
            Ok(existing) if existing.permissions().readonly() => return Err(output.error("it is read-only")),
            _ if output.is_stream() => {}
            _ => drop(output.temporary()?),
        }
        Ok(output)
    }

    /// Refuses a name whose ending promises another format than `format`, such as a problem file's for a model.
    pub fn holding(self, format: &str) -> Result<Self> {
        match self.path.extension().map(|ending| ending.to_string_lossy().to_lowercase()) {
            Some(ending)
                if ending != format
                    && ["toml", "csv", "json", "svg", "xlsx", "xls", "ods"].contains(&ending.as_str()) =>
            {
                Err(self.error(format_args!(
                    "its name ends in .{ending}, and its contents would be {}",
                    format.to_uppercase()
                )))
            }
            _ => Ok(self),
        }
    }

    /// The file's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether `other` leads to the same file.
    pub fn same_as(&self, other: &Self) -> bool {
        let whole =
            |output: &Self| (output.folder().canonicalize().ok(), output.target.file_name().map(ToOwned::to_owned));
        whole(self) == whole(other)
    }

    /// Replaces the file in one step. On any failure the old one is untouched.
    pub fn write(&self, contents: &[u8]) -> Result<()> {
        if self.is_stream() {
            return self.append(contents).map_err(|error| self.error(error));
        }
        let mut file = self.temporary()?;
        let mut fill = || -> std::io::Result<()> {
            file.as_file_mut().write_all(contents)?;
            // A crash must not swap the old file for an empty one. A new file has nothing to lose.
            match self.target.metadata() {
                Ok(old) => file.as_file().set_permissions(old.permissions()).and_then(|()| file.as_file().sync_data()),
                Err(_) => Ok(()),
            }
        };
        fill().map_err(|error| self.error(error))?;
        file.persist(&self.target).map(drop).map_err(|error| self.error(error.error))
    }

    /// Whether writing would take the place of a file.
    pub fn replaces(&self) -> bool {
        !self.is_stream() && self.target.exists()
    }

    /// The standard streams are written as they are open, so that what is printed later comes after.
    fn append(&self, contents: &[u8]) -> std::io::Result<()> {
        let mut stream: Box<dyn Write> = match self.target.file_name().filter(|_| is_descriptor(&self.target)) {
            Some(number) if number == "1" => Box::new(std::io::stdout()),
            Some(number) if number == "2" => Box::new(std::io::stderr()),
            _ => Box::new(std::fs::File::options().append(true).open(&self.path)?),
        };
        stream.write_all(contents).and_then(|()| stream.flush())
    }

    /// Whether it is a device, a pipe or an open file, which can be written to but not replaced.
    fn is_stream(&self) -> bool {
        is_descriptor(&self.target) || self.path.metadata().is_ok_and(|existing| !existing.is_file())
    }

    fn folder(&self) -> &Path {
        folder_of(&self.target)
    }

    fn temporary(&self) -> Result<NamedTempFile> {
        let folder = self.folder();
        if !folder.is_dir() {
            return Err(self.error(format_args!("there is no folder {}", folder.display())));
        }
        // Opened the ordinary way, the file gets ordinary permissions.
        tempfile::Builder::new()
            .make_in(folder, |path| std::fs::File::create_new(path))
            .map_err(|error| self.error(error.kind()))
    }

    fn error(&self, cause: impl Display) -> Error {
        Error::input(format!("cannot write it: {cause}")).at(Place::file(&self.path))
    }
}

/// Writes one file of a folder that the program fills.
pub(crate) fn write_file(path: &Path, contents: &[u8]) -> Result<()> {
    Output::new(path, &[])?.write(contents)
}

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path)
        .map_err(|error| Error::input(format!("cannot make this folder: {error}")).at(Place::file(path)))
}

/// CSV text in which names stay text.
pub(crate) struct CsvWriter(csv::Writer<Vec<u8>>);

impl CsvWriter {
    pub fn new<S: AsRef<str>>(header: impl IntoIterator<Item = S>) -> Self {
        let mut writer = Self(csv::WriterBuilder::new().flexible(true).from_writer(Vec::new()));
        header.into_iter().for_each(|heading| writer.text(heading.as_ref()));
        writer.end_row();
        writer
    }

    /// A cell of text. One that a spreadsheet would run gets an apostrophe in front.
    pub fn text(&mut self, text: &str) {
        match text.starts_with(FORMULA_STARTS) && !text.parse::<f64>().is_ok_and(f64::is_finite) {
            true => self.0.write_field(format!("'{text}")),
            false => self.0.write_field(text),
        }
        .expect("writing to memory");
    }

    /// A cell with every digit of `number`. It is empty for NaN.
    pub fn number(&mut self, number: f64) {
        let text = match number.abs() {
            size if size.is_nan() => String::new(),
            size if size == 0.0 || (1e-5..1e16).contains(&size) => (number + 0.0).to_string(),
            _ => format!("{number:e}"),
        };
        self.0.write_field(text).expect("writing to memory");
    }

    /// A cell that is empty for `None`.
    pub fn maybe(&mut self, number: Option<f64>) {
        self.number(number.unwrap_or(f64::NAN));
    }

    pub fn end_row(&mut self) {
        self.0.write_record(None::<&[u8]>).expect("writing to memory");
    }

    pub fn finish(self) -> Vec<u8> {
        self.0.into_inner().expect("writing to memory")
    }
}
