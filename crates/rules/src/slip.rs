//! Tells a misspelt name from that of another thing.

use argosmith_model::is_misspelling;

/// Whether one word of a name is misspelt. `db-1` and `db-2` are two things, and so are `db-ro` and
/// `db-rw`.
pub(crate) fn is_slip(written: &str, meant: &str) -> bool {
    let words = |name| Vec::from_iter(str::split(name, ['-', '.']));
    let (written, meant) = (words(written), words(meant));
    let mut differing = (written.iter().zip(&meant)).filter(|(one, other)| one != other);
    match (differing.next(), differing.next()) {
        (Some((one, other)), None) => written.len() == meant.len() && is_misspelling(one, other),
        _ => false,
    }
}
