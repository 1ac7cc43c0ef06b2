//! The command line. Nothing else in the crate prints.
//!
//! A program of your own can be the whole command line, with its own problems and methods in the catalog:
//!
//! ```
//! let arguments = ["branchlearn", "train", "problems/flow-shop.toml", "--method", "ridge"];
//! assert_eq!(branchlearn::cli::run(arguments, &branchlearn::problems::Catalog::default()), 0);
//! ```

mod apply;
mod bindings;
mod compare;
mod console;
mod context;
mod create;
mod draft;
mod families;
mod guesses;
mod interrupt;
mod landscape;
mod profile;
mod records;
mod report;
mod scores;
mod train;

use std::ffi::OsString;

use clap::builder::PossibleValue;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::console::Console;
use self::context::Context;
use self::interrupt::INTERRUPTED;
use crate::error::ErrorKind;
use crate::parallel::thread_pool;
use crate::problems::Catalog;

/// Trains linear predictors for the quality of the decisions that they lead to.
#[derive(Parser)]
#[command(name = "branchlearn", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "General")]
    json: bool,
    /// The seed of all random choices [default: 0]
    #[arg(long, global = true, value_name = "N", help_heading = "General", value_parser = clap::value_parser!(i64).range(0..))]
    seed: Option<i64>,
    /// How many threads to use. It never changes a result [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "General", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Train a model, and report its regret
    Train(train::Train),
    /// Score a model, or another tool's predictions, by post-hoc regret
    Evaluate(apply::Evaluate),
    /// Write a page that says what a model saves against today's forecast
    Report(report::Report),
    /// Predict and decide for new data
    Decide(apply::Decide),
    /// Show the exact loss over one coefficient
    Landscape(landscape::Show),
    /// Compare methods, corrections and penalties, and write a report
    Compare(compare::Compare),
    /// Draft a problem file from a table's header
    Init(create::Init),
    /// Make a folder with a problem file and seeded data
    Generate(create::Generate),
    /// Make such a folder from the files that the method's authors publish
    Import(create::Import),
    /// Print the script with which a shell completes these commands
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command line on `arguments`, the first of which is the program's name, and returns the exit status.
///
/// A program of your own can call this with a `catalog` that has your problems, corrections and penalties.
/// `train` and `compare` handle Ctrl-C while they run, and then pass it on to your own handler, if you have one.
pub fn run<S: Into<OsString> + Clone>(arguments: impl IntoIterator<Item = S>, catalog: &Catalog) -> u8 {
    let methods = || {
        catalog.methods.iter().map(|method| PossibleValue::new(method.name()).help(method.about)).collect::<Vec<_>>()
    };
    let grammar = || {
        Cli::command().mut_subcommand("train", |train| train.mut_arg("method", |method| method.value_parser(methods())))
    };
    let cli = match grammar().try_get_matches_from(arguments).and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error) => {
            _ = error.print();
            return error.exit_code() as u8;
        }
    };
    let context = Context { catalog, console: Console { json: cli.json }, seed: cli.seed };
    let command = || match &cli.command {
        Command::Train(command) => command.run(&context),
        Command::Evaluate(command) => command.run(&context),
        Command::Report(command) => command.run(&context),
        Command::Decide(command) => command.run(&context),
        Command::Landscape(command) => command.run(&context),
        Command::Compare(command) => command.run(&context),
        Command::Init(command) => command.run(&context),
        Command::Generate(command) => command.run(&context),
        Command::Import(command) => command.run(&context),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut grammar(), "branchlearn", &mut script);
            context.console.write(&script)
        }
    };
    match thread_pool(cli.threads.map_or(0, usize::from)).and_then(|pool| pool.install(command)) {
        Ok(()) => 0,
        Err(error) if error.kind() == ErrorKind::Interrupted => {
            context.console.note(error);
            INTERRUPTED
        }
        Err(error) => {
            context.console.note(format_args!("error: {error}"));
            2
        }
    }
}
