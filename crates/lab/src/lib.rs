//! Kubernetes and Argo CD as plain processes, in a network that holds only loopback.
//!
//! A program is started through [`isolation`]. Inside, a [`Lab`] serves repositories and charts under
//! their real URLs, and starts each [`Cluster`] and [`ArgoCd`]. No pod runs: [`play`] reports what
//! their controllers would. Dropping any of these stops what it started.

#![cfg(unix)]

mod api;
mod argocd;
mod charts;
mod cluster;
pub mod door;
mod http;
pub mod isolation;
mod lens;
mod pki;
pub mod play;
mod process;
pub mod session;
pub mod tools;
mod web;

use std::path::Path;

use anyhow::Result;
pub use api::{Api, items, name_of, text};
pub use argocd::{ArgoCd, ArgoCdOptions, REFRESH, refresh};
pub use charts::{Chart, Charts};
pub use cluster::Cluster;
pub use lens::{Lens, decoded, encoded};
pub use process::PATIENCE;
use tools::Tools;
pub use web::Mount;
use web::Web;

/// The folder, the programs and the web server that clusters share.
pub struct Lab {
    web: Web,
    tools: Tools,
}

impl Lab {
    /// Starts in `folder`, with the programs in `bin` before those on `PATH`.
    pub fn start(folder: &Path, bin: &Path) -> Result<Lab> {
        isolation::confirm()?;
        let tools = Tools::new(bin, folder);
        pki::authority(&tools)?;
        let web = Web::start(tools.clone())?;
        Ok(Lab { web, tools })
    }

    /// Answers for `url` with `mount`.
    pub fn mount(&self, url: &str, mount: Mount) -> Result<()> {
        self.web.mount(url, mount)
    }

    /// Starts an empty cluster. Beside Kubernetes' garbage collector and its controllers for
    /// namespaces and service accounts, it runs those that `controllers` names.
    pub fn cluster(&self, name: &str, controllers: &[&str]) -> Result<Cluster> {
        Cluster::start(&self.tools, name, self.web.port(), controllers)
    }
}
