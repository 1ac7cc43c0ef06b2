//! The kinds of file that a table may be in, each as the text of a CSV file.

use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use flate2::read::MultiGzDecoder;

use super::dates::DayOrder;
use super::text::{decode, open, read_bytes};
use super::workbook;
use crate::error::{Error, Place, Result};

const ENCODING: &str = "save the file as UTF-8 (from a spreadsheet: as CSV UTF-8), or name its encoding under [data], \
    as in encoding = \"windows-1252\"";

/// The endings of other formats, what they are called, and the way to a CSV file.
const OTHERS: [(&[&str], &str, &str); 13] = [
    (&["parquet", "pq"], "a Parquet file", "pandas.read_parquet(FILE).to_csv(NEW)"),
    (&["feather", "arrow", "ipc"], "an Arrow file", "pandas.read_feather(FILE).to_csv(NEW)"),
    (&["json", "jsonl", "ndjson"], "a JSON file", "pandas.read_json(FILE).to_csv(NEW)"),
    (&["pkl", "pickle", "npy", "npz"], "a Python data file", "the Python package, which takes arrays and frames"),
    (&["h5", "hdf5"], "an HDF5 file", "pandas.read_hdf(FILE).to_csv(NEW)"),
    (&["dta", "sav", "sas7bdat", "rds", "rdata"], "a statistics package's file", "that package's CSV export"),
    (&["db", "sqlite", "sqlite3"], "a database", "sqlite3 -header -csv FILE \"select * from TABLE\""),
    (&["xls", "xlsb", "ods", "numbers"], "a workbook that is not .xlsx", "your spreadsheet's Save As, to .xlsx or CSV"),
    (&["zip", "7z", "tar", "bz2", "xz", "zst"], "an archive that is not gzip", "any program that unpacks it"),
    (
        &["graphml", "gexf", "gml"],
        "a GraphML, GEXF or GML graph",
        "networkx.to_pandas_edgelist(graph, \"from\", \"to\").to_csv(NEW)",
    ),
    (&["dot", "gv"], "a Graphviz graph", "networkx.to_pandas_edgelist(graph, \"from\", \"to\").to_csv(NEW)"),
    (
        &["gr", "dimacs", "max", "tntp", "net", "mtx"],
        "a DIMACS, TNTP, Pajek or Matrix Market graph",
        "an editor: keep a row for each edge, under the header from,to",
    ),
    (
        &["shp", "geojson", "gpkg", "osm", "pbf"],
        "a map",
        "geopandas or osmnx: write a row for each edge, with the columns from and to",
    ),
];

/// What a user may have to say of a table's file.
#[derive(Clone, Debug, Default)]
pub struct Dialect {
    pub(crate) sheet: Option<String>,
    pub(crate) encoding: Option<&'static Encoding>,
    pub(crate) dates: Option<DayOrder>,
}

/// The encoding that is called `label`.
pub(crate) fn encoding(label: &str) -> Result<&'static Encoding> {
    let unknown = || Error::input(format!("unknown encoding `{label}`; the usual ones are windows-1252 and shift_jis"));
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown)
}

/// The table in the file at `path`, as CSV. The file's ending tells its format.
pub(super) fn read_table(path: &Path, dialect: &Dialect) -> Result<String> {
    let (file, ending) = (open(path)?, path.extension().unwrap_or_default().to_string_lossy().to_lowercase());
    if let Some((_, format, way)) = OTHERS.iter().find(|(endings, ..)| endings.contains(&ending.as_str())) {
        let message = format!("this is {format}, and a table must be .csv, .csv.gz or .xlsx; convert it with {way}");
        return Err(Error::input(message).at(Place::file(path)));
    }
    let bytes = match ending.as_str() {
        "xlsx" | "xlsm" => return workbook::read(file, dialect.sheet.as_deref(), path),
        "gz" => read_bytes(path, MultiGzDecoder::new(file))?,
        _ => read_bytes(path, file)?,
    };
    decode(&bytes, dialect.encoding.unwrap_or(UTF_8), ENCODING, path)
}
