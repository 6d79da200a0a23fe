//! Waits for the Applications of a cluster that has just been bootstrapped.

use std::collections::HashMap;
use std::thread;
use std::time::{Duration, Instant};

use anstream::{eprintln, println};
use anyhow::Result;
use argosmith_argocd::Application;
use indicatif::{ProgressBar, ProgressStyle};

use super::steps::Bootstrap;
use crate::Outcome;
use crate::tools::kubectl::{Call, name_of};

/// How far an Application is.
#[derive(Clone, PartialEq)]
struct State {
    sync: String,
    health: String,
    is_syncing: bool,
}

impl State {
    fn of(application: &Application) -> State {
        let status = |part: &str| match application.object["status"][part]["status"].text() {
            "" => "Unknown".to_owned(),
            status => status.to_owned(),
        };
        State {
            sync: status("sync"),
            health: status("health"),
            is_syncing: !application.object["operation"].is_null(),
        }
    }

    fn is_ready(&self) -> bool {
        self.sync == "Synced"
            && matches!(&*self.health, "Healthy" | "Suspended")
            && !self.is_syncing
    }
}

/// Clean once every Application that needs no person is Synced and Healthy.
pub fn follow(bootstrap: &Bootstrap) -> Result<Outcome> {
    let Bootstrap {
        kubectl,
        site,
        argocd,
        timeout,
        ..
    } = *bootstrap;
    let unaided = (argocd.applications.iter()).filter(|one| argocd.syncs_unaided(one));
    let wanted = Vec::from_iter([&argocd.root].into_iter().chain(unaided));
    let mut states: HashMap<String, Option<State>> =
        (wanted.iter().map(|one| (one.qualified_name(), None))).collect();
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} Applications ready, {elapsed}")?;
    let bar = ProgressBar::new(wanted.len() as u64).with_style(style);
    let started = Instant::now();
    loop {
        // An API server that is busy with new CRDs may drop a request.
        let live = (argocd.live(kubectl)).inspect_err(|error| bar.suspend(|| eprintln!("{error}")));
        for application in live.unwrap_or_default() {
            let state = State::of(&application);
            if let Some(known) = states.get_mut(&application.qualified_name())
                && known.replace(state.clone()).as_ref() != Some(&state)
            {
                let (name, State { sync, health, .. }) = (name_of(&application.object), &state);
                let syncing = if state.is_syncing { ", syncing" } else { "" };
                bar.suspend(|| eprintln!("{name}: {sync}, {health}{syncing}"));
            }
        }
        let is_ready = |one: &Application| {
            states[&one.qualified_name()]
                .as_ref()
                .is_some_and(State::is_ready)
        };
        let pending = wanted.iter().filter(|one| !is_ready(one));
        let pending = Vec::from_iter(pending.map(|one| name_of(&one.object)));
        bar.set_position((wanted.len() - pending.len()) as u64);
        if pending.is_empty() {
            bar.finish_and_clear();
            let (cluster, all) = (&site.cluster, wanted.len());
            println!("{cluster}: all {all} Applications are Synced and Healthy");
            return Ok(Outcome::Clean);
        }
        if started.elapsed() >= timeout {
            bar.finish_and_clear();
            let context = format!("--context={}", kubectl.context);
            let doctor = Call::new(["cargo", "xtask", "doctor", &site.cluster, &context]);
            println!(
                "Not ready after {} s: {}",
                timeout.as_secs(),
                pending.join(", ")
            );
            println!("To see why: {doctor}");
            return Ok(Outcome::Found);
        }
        thread::sleep(Duration::from_secs(3));
    }
}
