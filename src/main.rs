//! The `branchlearn` program.

use std::process::ExitCode;

use branchlearn::problems::Catalog;

// Each solve makes a few small lists, and this is quicker at those than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    branchlearn::cli::run(std::env::args_os(), &Catalog::default()).into()
}
