//! Which release of the argo-cd chart installs which Argo CD.

use argosmith_model::Version;

/// The Argo CD that an instance gets unless it names one.
pub const DEFAULT_VERSION: &str = "3.4.3";

/// For each Argo CD version, a chart that installs it. An entry never changes, or an upgrade of
/// Argosmith would change users' charts.
#[rustfmt::skip]
pub const CHARTS: [(&str, &str); 38] = [
    ("2.14.11", "7.9.1"),
    ("3.0.12", "8.2.7"),
    ("3.1.0", "8.3.0"), ("3.1.1", "8.3.3"), ("3.1.3", "8.3.4"), ("3.1.4", "8.3.5"), ("3.1.5", "8.5.1"),
    ("3.1.6", "8.5.4"), ("3.1.7", "8.5.7"), ("3.1.8", "9.0.0"), ("3.1.9", "9.0.6"),
    ("3.2.0", "9.1.4"), ("3.2.1", "9.1.8"), ("3.2.2", "9.2.0"), ("3.2.3", "9.3.0"), ("3.2.4", "9.3.3"),
    ("3.2.5", "9.3.4"), ("3.2.6", "9.3.7"),
    ("3.3.0", "9.4.2"), ("3.3.1", "9.4.3"), ("3.3.2", "9.4.9"), ("3.3.3", "9.4.10"), ("3.3.4", "9.4.15"),
    ("3.3.5", "9.4.16"), ("3.3.6", "9.5.1"), ("3.3.7", "9.5.2"), ("3.3.8", "9.5.10"), ("3.3.9", "9.5.11"),
    ("3.4.1", "9.5.13"), ("3.4.2", "9.5.15"), ("3.4.3", "9.5.21"), ("3.4.4", "10.1.1"),
    ("3.4.5", "10.1.3"),
    ("3.5.0", "10.3.0"), ("3.5.1", "10.3.3"), ("3.5.2", "10.4.1"), ("3.5.3", "10.9.2"), ("3.5.6", "10.11.6"),
];

/// The chart that installs exactly this Argo CD.
pub fn exact_chart(version: &str) -> Option<&'static str> {
    CHARTS
        .iter()
        .find(|(argocd, _)| *argocd == version)
        .map(|(_, chart)| *chart)
}

/// The chart of the nearest Argo CD that is not newer. It installs `version` once its image is set.
pub fn nearest_chart(version: &str) -> &'static str {
    let older = CHARTS
        .iter()
        .rfind(|(argocd, _)| Version::parse(argocd) <= Version::parse(version));
    older.unwrap_or(&CHARTS[0]).1
}

/// The newest Argo CD that `chart` may install; none for a chart that is newer than all known ones.
pub fn installed_by(chart: &str) -> Option<&'static str> {
    let is_reached = |last: &str| Version::parse(last) >= Version::parse(chart);
    CHARTS.iter().find(|it| is_reached(it.1)).map(|it| it.0)
}
