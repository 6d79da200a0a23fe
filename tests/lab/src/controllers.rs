//! The controllers that the lab plays, in a thread that a test can pause.

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use argosmith_lab::Api;
use argosmith_lab::play::{self, Removal};

/// A pod that has this text anywhere, such as in its image, never starts.
pub const NEVER_READY: &str = "never-ready";

/// A controller that the lab plays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Controller {
    /// Reports every workload as ready, and every Job as complete, unless its pod template holds
    /// [`NEVER_READY`].
    Workloads,
    /// Gives a new scale set its finalizer and a running status, once, so that a test can change the
    /// status. When a scale set is deleted, releases the chart's other objects and then the set.
    Arc,
}

#[derive(Default)]
struct State {
    paused: Vec<Controller>,
    removals: Vec<Removal>,
}

/// The playing thread, which ends soon after this is dropped.
pub(crate) struct Controllers(Arc<Mutex<State>>);

impl Controllers {
    pub(crate) fn start(api: Arc<Api>) -> Controllers {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = Arc::downgrade(&state);
        thread::spawn(move || {
            loop {
                thread::sleep(Duration::from_millis(700));
                let Some(state) = shared.upgrade() else {
                    return;
                };
                // Held throughout, so that nothing moves once `set_paused` has returned.
                let mut state = state.lock().unwrap();
                if !state.paused.contains(&Controller::Workloads) {
                    play::workloads(&api, &|pod| !pod.to_string().contains(NEVER_READY));
                }
                if !state.paused.contains(&Controller::Arc) {
                    play::arc(&api, &mut state.removals);
                }
            }
        });
        Controllers(state)
    }

    pub(crate) fn set_paused(&self, controller: Controller, paused: bool) {
        let list = &mut self.0.lock().unwrap().paused;
        list.retain(|other| *other != controller);
        list.extend(paused.then_some(controller));
    }

    pub(crate) fn removals(&self) -> Vec<Removal> {
        self.0.lock().unwrap().removals.clone()
    }
}
