//! The build stage: runs the declarations, checks the fleet, and leaves the result in `OUT_DIR`.

mod declarations;
mod disk;
mod forgotten;
mod modules;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::{env, mem};

use argosmith_plan::handover::{Examined, INVENTORY, Inventory, JUDGE, LOCATE, Sought};
use argosmith_plan::{Level, Output, OutputFile, Plan, stored};
use argosmith_rules::Stage;
pub use declarations::{Function, Registered, once};
use disk::Disk;
pub use disk::read;
use serde::Serialize;

/// The `main` of a config's build script.
///
/// Cargo runs it without arguments. A command with a question runs it again, with the file for the
/// answer and the words of the query. So does one that must know whether the plan is still current.
pub fn run(package: &str) -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let done = match arguments.split_first() {
        None => build(package),
        Some((flag, _)) if flag == stored::FINGERPRINT_FLAG => print_fingerprint(package),
        Some((answer, query)) => respond(package, Path::new(answer), query),
    };
    done.map_or_else(
        |error| {
            eprintln!("argosmith: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn lower(disk: &Arc<Disk>, stage: &mut Stage) -> Option<Plan> {
    Some(argosmith_plan::lower(
        declarations::fleet(stage)?,
        &disk.config_folder,
        disk.clone(),
    ))
}

fn respond(package: &str, answer: &Path, query: &[String]) -> io::Result<()> {
    let mut plan = lower(&Arc::new(Disk::new()), &mut Stage::default())
        .ok_or_else(|| io::Error::other("a declaration did not finish"))?;
    match query {
        [name] if name == INVENTORY => fs::write(answer, Inventory::encode(&plan)?)?,
        [name, file] if name == JUDGE => {
            let examined = Examined::decode(&fs::read(file)?)?;
            let judged = argosmith_rules::judge_examined(&mut plan, examined);
            let findings = argosmith_rules::findings(judged, package, &plan.config_folder);
            write_json(answer, &findings)?;
        }
        [name, file] if name == LOCATE => {
            let sought: Vec<Sought> = serde_json::from_slice(&fs::read(file)?)?;
            let locate = |one| argosmith_rules::locate(&plan, one, package);
            write_json(answer, &Vec::from_iter(sought.iter().map(locate)))?;
        }
        _ => write_json(answer, &argosmith_rules::answer(&plan, query))?,
    }
    mem::forget(plan);
    Ok(())
}

/// The findings, the facts and the files.
fn evaluate(package: &str) -> io::Result<(Output, Vec<OutputFile>)> {
    let disk = Arc::new(Disk::new());
    let (sources, mut stage) = modules::read(&disk)?;
    stage.forgotten = forgotten::find(&sources);
    let (mut output, mut files) = (Output::default(), Vec::new());
    output.opened = sources.iter().flat_map(|it| it.opened(&disk)).collect();
    mem::forget(sources);
    let judged = match lower(&disk, &mut stage) {
        Some(mut plan) => {
            let judged = argosmith_rules::judge(&plan, stage);
            (files, output.facts) = (mem::take(&mut plan.outputs), mem::take(&mut plan.facts));
            // The process is about to end, and freeing a large fleet takes as long as checking it.
            mem::forget(plan);
            judged
        }
        None => argosmith_rules::judge_stage(&stage),
    };
    output.findings = argosmith_rules::findings(judged, package, &disk.config_folder);
    Ok((output, files))
}

fn print_fingerprint(package: &str) -> io::Result<()> {
    let (output, files) = evaluate(package)?;
    let plan = String::from_utf8(stored::encode(&output, &files)?).map_err(io::Error::other)?;
    mem::forget(files);
    writeln!(io::stdout(), "\n{}", stored::fingerprint(&plan))
}

fn build(package: &str) -> io::Result<()> {
    let out = PathBuf::from(
        env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("`build!()` belongs in build.rs"))?,
    );
    let (output, files) = evaluate(package)?;
    let for_macros: Vec<_> = output
        .findings
        .iter()
        .map(|one| (&one.token, &one.rule, one.level == Level::Error, one.text()))
        .collect();
    let findings = out.join("findings.json");
    write_json(&findings, &for_macros)?;
    let mut plan = File::create(out.join("draft"))?;
    writeln!(
        plan,
        "{}",
        env::var(stored::RUN_VARIABLE).unwrap_or_default()
    )?;
    plan.write_all(&stored::encode(&output, &files)?)?;
    // A command may be reading the last plan.
    fs::rename(out.join("draft"), out.join(stored::FILE))?;
    println!("cargo::rustc-env=ARGOSMITH_FINDINGS={}", findings.display());
    mem::forget(files);
    Ok(())
}

fn write_json(path: &Path, data: &impl Serialize) -> io::Result<()> {
    let mut file = BufWriter::with_capacity(1 << 16, File::create(path)?);
    serde_json::to_writer(&mut file, data)?;
    file.flush()
}
