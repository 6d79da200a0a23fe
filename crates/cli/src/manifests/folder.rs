//! Checks the folder that the config states against the checkout.

use anyhow::Result;
use argosmith_model::RepoPath;
use argosmith_plan::clusters::StatedFolder;

use crate::project::{Broken, Evaluation};

/// The folder is stated, and not taken from Git, so that an export without `.git` gives the same bytes.
pub fn check(evaluation: &Evaluation) -> Result<()> {
    let root = &evaluation.project.root;
    let Some(top) = evaluation.project.checkout() else {
        return Ok(());
    };
    let parts: Vec<_> = root
        .strip_prefix(top)?
        .iter()
        .map(|part| part.to_string_lossy())
        .collect();
    let actual = RepoPath::join(parts.iter().map(AsRef::as_ref));
    let stated: Vec<StatedFolder> = evaluation.output.fact("folders")?;
    let Some(StatedFolder { folder, place }) =
        stated.into_iter().find(|stated| stated.folder != actual)
    else {
        return Ok(());
    };
    let name = |folder: &str| {
        if folder == "." {
            "the repository's root".into()
        } else {
            format!("the folder `{folder}`")
        }
    };
    let help = if actual == "." {
        "remove `folder` from `argocd!`".into()
    } else {
        format!("write `folder = {actual:?}` in `argocd!`")
    };
    let message = format!(
        "{place}: the config says that manifests/ is in {}, but in the checkout at {} it is in {}, so Argo CD would not find it\nhelp: {help}",
        name(&folder),
        top.display(),
        name(&actual),
    );
    Err(Broken(message).into())
}

/// Where the config says that the workspace is in its repository.
pub fn stated(evaluation: &Evaluation) -> Result<String> {
    let stated: Vec<StatedFolder> = evaluation.output.fact("folders")?;
    Ok(stated
        .into_iter()
        .next()
        .map_or(".".into(), |one| one.folder))
}
