//! What `import` tells the user.

use std::fmt::{self, Write};

use anstyle::Style;
use argosmith_argocd::object::{APPLICATION_SET, PROJECT};
use argosmith_model::RepoPath;

use super::canonical::leaves;
use super::convert::Converted;
use super::note::Note;
use super::proof::{Expectation, Form, Generated};
use super::read::item::{Item, Role};
use super::read::object::Object;
use super::read::repo::Repo;
use super::read::settings::Settings;
use super::read::site::Site;
use super::read::{Inventory, chart};
use super::steps::{Handover, Step, publish};
use super::target::Target;
use crate::style::count;

/// The outcome of an import.
#[derive(Default)]
pub struct Report {
    /// What each Argo CD got.
    pub summary: Vec<String>,
    /// What was compared and found the same.
    pub proof: Vec<String>,
    /// Differences that change what runs.
    pub redeploys: Vec<Note>,
    pub differences: Vec<Note>,
    pub faults: Vec<Note>,
    pub skipped: Vec<Note>,
    pub dead: Vec<Note>,
    /// Each procedure, under its title.
    pub procedures: Vec<(String, Vec<Step>)>,
}

impl Report {
    /// What the files alone tell.
    pub fn of_reading(inventory: &Inventory) -> Report {
        let mut report = Report {
            skipped: inventory.skipped.clone(),
            dead: inventory.dead.clone(),
            ..Report::default()
        };
        for site in &inventory.sites {
            report.summary.push(summary(site));
            report.faults.extend_from_slice(&site.faults);
            report.skipped.extend_from_slice(&site.skipped);
            for item in &site.items {
                report.faults.extend_from_slice(&item.faults);
                let Some(reason) = &item.reason else { continue };
                let fate = match item.role {
                    Role::Left => "is left as it is",
                    _ => "is converted, but only as it stands",
                };
                let text = format!("{} {fate}: {}", item.object, reason.text);
                (report.skipped).push(Note::new(reason.at.or(item.object.value.origin), text));
            }
        }
        report
    }

    /// Adds the proof, what the rules found, and the procedures.
    pub fn add_outcome(
        &mut self,
        repo: &Repo,
        sites: &[Site],
        target: &Target,
        converted: &Converted<'_>,
    ) {
        self.faults.extend_from_slice(&converted.faults);
        let draft = &converted.draft;
        for (index, expectation) in draft.expectations.iter().enumerate() {
            let object = Object::new(&expectation.object);
            let (site, verdict) = (&sites[expectation.site], &converted.verdicts[index]);
            let note = |line: &String| object.note(&format!("differs in {line}"));
            self.redeploys.extend(verdict.redeploys.iter().map(note));
            self.differences.extend(verdict.others.iter().map(note));
            if verdict.redeploys.is_empty() {
                let same = sameness(site, expectation, converted.patched[index]);
                let rendered = match &verdict.rendered {
                    None => String::new(),
                    Some(Ok(objects)) => {
                        format!(". Rendered: {}, unchanged", count(*objects, "object"))
                    }
                    Some(Err(cause)) => format!(". Its objects were not compared: {cause}"),
                };
                self.proof
                    .push(format!("{}: {object} {same}{rendered}", site.name));
            }
            self.add_intended(
                repo,
                target,
                site,
                expectation,
                &converted.generated[expectation.site],
            );
        }

        self.procedures.push(("First".to_owned(), publish(target)));
        for (index, site) in sites.iter().enumerate() {
            let (name, remainder) = &draft.roots[index];
            let Some(root) = converted.generated[index]
                .0
                .get(&format!("Application `{name}`"))
            else {
                continue;
            };
            if !site.items.iter().any(Item::is_converted) {
                continue;
            }
            let handover = Handover {
                site,
                root: &root.value,
                generated: &converted.generated[index],
                bootstrap: RepoPath::join([
                    &*target.folder,
                    &format!("manifests/{}/bootstrap.yaml", site.name),
                ]),
                remainder: remainder.as_deref(),
            };
            let setting = "from the repository's root, with kubectl on its Argo CD's cluster";
            let title = format!("Cut over `{}`: {setting}", site.name);
            self.procedures.push((title, handover.cut_over()));
            self.procedures
                .push((format!("Roll back `{}`", site.name), handover.roll_back()));
        }
    }

    /// Differences that the comparison leaves aside, since no config could avoid them.
    fn add_intended(
        &mut self,
        repo: &Repo,
        target: &Target,
        site: &Site,
        expectation: &Expectation,
        generated: &Generated,
    ) {
        let Some(item) = expectation.item.map(|index| &site.items[index]) else {
            return;
        };
        let original = &item.object;
        if original.kind() == PROJECT && original.value != expectation.object {
            let text =
                "also allows the repositories that its releases' charts and values now come from";
            self.differences.push(original.note(text));
        }
        for (application, release) in item.releases() {
            let project = application["spec"]["project"].text();
            let is_it = |it: &Item| it.object.kind() == PROJECT && it.object.name() == project;
            if project != "default" && !site.items.iter().any(|it| it.is_converted() && is_it(it)) {
                let urls = release.new_repositories(target).join(" and ");
                let text = format!(
                    "needs the project `{project}`, which was not imported, to allow {urls}"
                );
                self.differences.push(original.note(&text));
            }
        }
        let Role::Argocd(old) = &item.role else {
            return;
        };
        let new = generated
            .twin(&original.value)
            .and_then(|it| chart::release(repo, it));
        let new = new
            .map(|it| it.values["configs"]["cm"].clone())
            .unwrap_or_default();
        if new == old.values["configs"]["cm"] {
            return;
        }
        let (old, new) = (&site.settings, Settings::read(&new));
        let is_kept = |(key, value): &&(_, _)| new.keys[AsRef::<str>::as_ref(key)] == *value;
        let changed = old.keys.entries().iter().filter(|it| !is_kept(it));
        let changed = changed.map(|(key, _)| key.to_string());
        let lost = old.checks.iter().filter(|it| !new.checks.contains(it));
        for key in changed.chain(lost.map(|it| format!("health of {}", it.id()))) {
            self.redeploys
                .push(original.note(&format!("changes argocd-cm's `{key}`")));
        }
        self.differences.push(original.note(
            "gets argocd-cm written out in full, with Argo CD's stock keys. Argo CD's own pods \
             restart once for that; nothing that it manages does. Its ConfigMaps are replaced \
             whole, so first add to the config any key that was set on the cluster",
        ));
    }

    /// The text, which is also Markdown when `heading` is the plain style.
    pub fn render(&self, heading: Style) -> Result<String, fmt::Error> {
        let mut text = String::new();
        let sorted = |notes: &[Note]| {
            let mut notes = notes.to_vec();
            notes.sort();
            notes.dedup();
            notes.iter().map(Note::to_string).collect()
        };
        let sections: [(&str, Vec<String>); 7] = [
            ("Imported", self.summary.clone()),
            (
                "Proof: the generated files against the originals",
                self.proof.clone(),
            ),
            (
                "Would be redeployed: settle these before you cut over",
                sorted(&self.redeploys),
            ),
            ("Differences that are left", sorted(&self.differences)),
            ("Faults found", sorted(&self.faults)),
            ("Not converted", sorted(&self.skipped)),
            (
                "Dead files, left out; name one with --root if it is applied by hand",
                sorted(&self.dead),
            ),
        ];
        for (title, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
            writeln!(text, "{heading}## {title}{heading:#}\n")?;
            for line in lines {
                writeln!(text, "- {}", printable(line))?;
            }
            writeln!(text)?;
        }
        for (title, steps) in &self.procedures {
            writeln!(text, "{heading}## {title}{heading:#}\n")?;
            for (index, step) in steps.iter().enumerate() {
                writeln!(text, "{}. {}\n", index + 1, printable(&step.text))?;
                for command in &step.commands {
                    writeln!(text, "       {}", printable(command))?;
                }
                if !step.commands.is_empty() {
                    writeln!(text)?;
                }
            }
        }
        Ok(text.trim_end().to_owned() + "\n")
    }
}

/// One line, in which a repository's text cannot steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn summary(site: &Site) -> String {
    let plain = |kind: &str| {
        let is_one =
            |it: &&Item| matches!(it.role, Role::Plain | Role::Set(_)) && it.object.kind() == kind;
        site.items.iter().filter(is_one).count()
    };
    let pools = site.items.iter().map(|item| item.pools().len());
    let counts = [
        (pools.sum(), "pool"),
        (plain("Application"), "app"),
        (plain(APPLICATION_SET), "set"),
        (plain(PROJECT), "project"),
        (site.settings.keys.entries().len(), "setting"),
        (site.settings.checks.len(), "health check"),
    ];
    let counts = counts.iter().filter(|(number, _)| *number > 0);
    let mut parts: Vec<_> = counts.map(|(number, noun)| count(*number, noun)).collect();
    parts.push(match site.has_install() {
        true => "Argo CD's own install".to_owned(),
        false => "Argo CD and its argocd-cm stay managed elsewhere".to_owned(),
    });
    format!("{}: {}", site.name, parts.join(", "))
}

/// What was compared, for an object that came out the same.
fn sameness(site: &Site, expectation: &Expectation, patched: usize) -> String {
    let item = expectation.item.map(|index| &site.items[index]);
    match &expectation.form {
        Form::Root => "stays the root, and syncs manifests/ without a finalizer".to_owned(),
        Form::PoolSet => "keeps its name and its Applications".to_owned(),
        Form::Same if expectation.item.is_none() => {
            "is new, and syncs what else is in the root's old folder".to_owned()
        }
        Form::Same
            if item.is_some_and(|it| {
                it.object.is_application() && it.object.value != expectation.object
            }) =>
        {
            "has the same settings, but leaves out the objects that were converted".to_owned()
        }
        Form::Same | Form::Project => "has the same settings".to_owned(),
        Form::Release(release) => {
            let (chart, version) = (release.chart, release.version.text());
            let namespace = expectation.object["spec"]["destination"]["namespace"].text();
            let same = match item.filter(|it| it.written_pool().is_some()) {
                Some(item) => format!(
                    "is new, and makes {} in `{namespace}` with {chart} {version}",
                    item.object
                ),
                None => format!(
                    "gives {chart} {version} the same values, as release `{}` in `{namespace}`",
                    release.name
                ),
            };
            let all = leaves(&release.values).max(patched);
            match chart {
                chart::POOL => {
                    format!("{same} ({} of {all} values in typed fields)", all - patched)
                }
                _ => same,
            }
        }
    }
}
