//! Releases of ARC.

use std::fmt;

use argosmith_model::Version;

/// A release's major, minor and patch numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u32, pub u32, pub u32);

impl Release {
    /// The first release that is fully supported.
    pub const OLDEST: Release = Release(0, 11, 0);
    /// The last release that is known.
    pub const NEWEST: Release = Release(0, 15, 0);
    /// From this release, the charts may have values that `fields.txt` lacks.
    pub const KNOWN_IN_PART: Release = Release(0, 15, 0);
    /// The first release that changes a pool's runners in place, and has no update strategy.
    pub const UPDATES_IN_PLACE: Release = Release(0, 15, 0);

    /// Reads a version.
    pub fn parse(text: &str) -> Option<Release> {
        Version::parse(text).map(|(major, minor, patch)| Release(major, minor, patch))
    }

    /// Whether it is of a later minor version than any that is known.
    pub fn is_unknown(self) -> bool {
        (self.0, self.1) > (Release::NEWEST.0, Release::NEWEST.1)
    }

    /// Whether a controller of this release keeps a scale set of `other`. It deletes any other.
    pub fn accepts(self, other: Release) -> bool {
        self == other || self >= Release(0, 12, 0) && (self.0, self.1) == (other.0, other.1)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}
