//! The `branchlearn` program.

use std::process::ExitCode;

use branchlearn::problems::Catalog;

fn main() -> ExitCode {
    branchlearn::cli::run(std::env::args_os(), &Catalog::default()).into()
}
