//! The command line. Nothing else in the crate prints.

mod apply;
mod compare;
mod console;
mod create;
mod interrupt;
mod landscape;
mod train;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand};

use self::console::Console;
use self::interrupt::INTERRUPTED;
use crate::error::{Error, ErrorKind, Result};
use crate::io::{Files, Override, Project};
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

/// A problem file and changes to it.
#[derive(Args)]
struct ProblemArgs {
    /// The problem file
    problem: PathBuf,
    /// Override a key of the problem file, dotted if nested. The value is TOML, or else a bare string; none removes the key
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<Override>,
}

/// What every command has at hand.
struct Context<'a> {
    catalog: &'a Catalog,
    console: Console,
    seed: Option<i64>,
}

impl Context<'_> {
    fn open(&self, args: &ProblemArgs, more: impl IntoIterator<Item = Override>) -> Result<Project> {
        Project::open(&args.problem, &args.overrides.iter().cloned().chain(more).collect::<Vec<_>>(), self.catalog)
    }
}

/// The files of `--data` or `--predictions`: one path, or `TABLE=PATH` for each table.
fn files(arguments: &[PathBuf]) -> Result<Files> {
    let named = |argument: &PathBuf| {
        let (table, path) = argument.to_str()?.split_once('=').filter(|_| !argument.exists())?;
        table.chars().all(char::is_alphabetic).then(|| (table.to_owned(), path.into()))
    };
    match (arguments, arguments.iter().map(named).collect::<Option<indexmap::IndexMap<_, _>>>()) {
        (_, Some(paths)) if paths.len() == arguments.len() => Ok(Files::Named(paths)),
        ([path], _) => Ok(Files::One(path.clone())),
        _ => Err(Error::input("give one file, or each table's once, as in nodes=a.csv and edges=b.csv")),
    }
}

/// Runs the command line on `arguments`, the first of which is the program's name, and returns the exit status.
///
/// A program of your own can call this with a `catalog` that has your problems, corrections and penalties.
/// `train` and `compare` handle Ctrl-C while they run, and then pass it on to your own handler, if you have one.
pub fn run<S: Into<OsString> + Clone>(arguments: impl IntoIterator<Item = S>, catalog: &Catalog) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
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
        Command::Decide(command) => command.run(&context),
        Command::Landscape(command) => command.run(&context),
        Command::Compare(command) => command.run(&context),
        Command::Init(command) => command.run(&context),
        Command::Generate(command) => command.run(&context),
        Command::Import(command) => command.run(&context),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "branchlearn", &mut script);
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
