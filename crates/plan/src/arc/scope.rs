//! Where on GitHub a runner is registered.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An enterprise, an organization or a repository, as `host/path` in lower case.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scope(String);

impl Scope {
    /// Reads a GitHub URL.
    pub fn parse(url: &str) -> Option<Scope> {
        let place = url
            .split_once("://")?
            .1
            .trim_end_matches('/')
            .to_lowercase();
        Some(Scope(place.trim_start_matches("www.").to_owned()))
    }

    /// The server.
    pub fn host(&self) -> &str {
        self.0.split('/').next().unwrap_or_default()
    }

    /// The organization or the user; `enterprises` for an enterprise.
    pub fn owner(&self) -> &str {
        self.0.split('/').nth(1).unwrap_or_default()
    }

    /// Whether it is an enterprise.
    pub fn is_enterprise(&self) -> bool {
        self.owner() == "enterprises"
    }

    /// Whether it is a repository.
    pub fn is_repository(&self) -> bool {
        !self.is_enterprise() && self.0.split('/').count() == 3
    }

    /// Whether its runners may serve `other`. No URL tells which enterprise a repository is in.
    pub fn may_hold(&self, other: &Scope) -> bool {
        let is_owner = !self.is_repository() && self.owner() == other.owner();
        self == other || self.host() == other.host() && (self.is_enterprise() || is_owner)
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
