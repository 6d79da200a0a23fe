//! Tells which roots count, and which are of one Argo CD. No file says that, but one Argo CD has
//! each name once.

use std::collections::BTreeMap;

use argosmith_model::RepoPath;

/// Whether `file` is one of the `paths` that `--root` names, or in one. Without any, each is.
pub fn is_among(paths: &[String], file: &str) -> bool {
    paths.is_empty() || paths.iter().any(|path| RepoPath::is_within(file, path))
}

/// The roots of each Argo CD: those that share a `home`. Where some of them `clash`, the repository
/// serves several Argo CDs, and only roots in a folder or a `file` without a clash are joined.
pub fn of_one_argocd<T, K: Ord>(
    roots: Vec<T>,
    home: impl Fn(&T) -> K,
    file: impl Fn(&T) -> &str,
    clash: impl Fn(&[T]) -> bool,
) -> Vec<Vec<T>> {
    let mut pending = Vec::from_iter(group_by(roots, home).rev().map(|group| (group, 0)));
    let mut joined = Vec::new();
    while let Some((group, depth)) = pending.pop() {
        let part = |root: &T| file(root).split('/').nth(depth).map(str::to_owned);
        if !clash(&group) {
            joined.push(group);
        } else if group.iter().all(|root| part(root).is_none()) {
            joined.extend(group.into_iter().map(|root| vec![root]));
        } else {
            pending.extend(group_by(group, part).rev().map(|it| (it, depth + 1)));
        }
    }
    joined
}

fn group_by<T, K: Ord>(
    all: Vec<T>,
    key: impl Fn(&T) -> K,
) -> impl DoubleEndedIterator<Item = Vec<T>> {
    let mut groups = BTreeMap::<K, Vec<T>>::new();
    for one in all {
        groups.entry(key(&one)).or_default().push(one);
    }
    groups.into_values()
}
