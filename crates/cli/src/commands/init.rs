//! `argosmith init`: a small fleet that generates at once.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use argosmith_model::{Checked, GitHubUrl, Name, RepoUrl, Revision};

use crate::tools::rustfmt;
use crate::workspace::checkout::{self, Checkout};
use crate::workspace::scaffold::{Place, Scaffold};
use crate::workspace::source::Source;
use crate::workspace::{rust, validate};

pub const EXAMPLES: &str = "\
Examples:
  argosmith init .                  in a checkout: the repository and branch are Git's
  argosmith init platform/fleet     in a subfolder of a monorepo
  argosmith init fleet --repo https://github.com/acme/gitops --github https://github.com/acme";

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to write the workspace; no file there is overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The Git repository that Argo CD syncs from [default: Git's origin]
    #[arg(long, value_name = "URL")]
    repo: Option<String>,
    /// The organization, repository or enterprise that the runners serve [default: the repository's owner]
    #[arg(long, value_name = "URL")]
    github: Option<String>,
    /// The branch that Argo CD follows [default: the repository's default branch]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// The name of the first cluster
    #[arg(long, value_name = "NAME", default_value = "ci")]
    cluster: String,
    /// Depend on this checkout of Argosmith, or these unpacked packages [default: the source of this binary]
    #[arg(long, value_name = "DIR")]
    argosmith_path: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let source = Source::find(arguments.argosmith_path.as_deref())?;
    let path = checkout::resolve(&arguments.folder)?;
    let git = Checkout::around(&path);
    let branch = (arguments.branch).map_or_else(|| Checkout::branch(git.as_ref()), Ok)?;
    validate("--branch", Revision::CHECK(&branch))?;
    validate("--cluster", Name::CHECK(&arguments.cluster))?;
    let repo = Question {
        flag: "--repo",
        text: "URL of the Git repository that Argo CD syncs from",
        example: "https://github.com/acme/gitops",
        default: git.as_ref().and_then(|git| git.url.clone()),
        check: RepoUrl::CHECK,
    }
    .answer(arguments.repo)?;
    let github = Question {
        flag: "--github",
        text: "URL of the GitHub organization or repository whose jobs the runners take",
        example: "https://github.com/acme",
        default: owner(&repo),
        check: GitHubUrl::CHECK,
    }
    .answer(arguments.github)?;

    let place = Place {
        folder: git
            .as_ref()
            .map(|git| git.folder.clone())
            .unwrap_or_default(),
        automation: git.map_or_else(|| path.clone(), |git| git.root),
        branch,
        path,
    };
    let folder = match place.folder.as_str() {
        "" => String::new(),
        folder => format!("            folder = {},\n", rust::string(folder)),
    };
    let fill = |template: &str| {
        let text = template
            .replace("@FOLDER@\n", &folder)
            .replace("@FUNCTION@", &rust::identifier(&arguments.cluster))
            .replace("@CLUSTER@", &rust::string(&arguments.cluster))
            .replace("@BRANCH@", &rust::string(&place.branch))
            .replace("@GITHUB@", &rust::string(&github))
            .replace("@REPO@", &rust::string(&repo));
        rustfmt::format(text)
    };
    let config = [
        ("lib", include_str!("../workspace/templates/lib.rs.in")),
        (
            "clusters",
            include_str!("../workspace/templates/clusters.rs.in"),
        ),
        ("pools", include_str!("../workspace/templates/pools.rs.in")),
        (
            "secrets",
            include_str!("../workspace/templates/secrets.rs.in"),
        ),
    ];
    let config = config.map(|(name, template)| (format!("config/src/{name}.rs"), fill(template)));
    for note in Scaffold::new(&place, &source, config).write()? {
        writeln!(io::stderr(), "note: {note}")?;
    }
    if !repo.starts_with("http") {
        writeln!(
            io::stderr(),
            "note: Argo CD needs a key to read an SSH URL, even of a public repository; \
             give it one with `repositories` in `argocd!`"
        )?;
    }
    let folder = arguments.folder.display().to_string();
    let enter = match folder.as_str() {
        "." => String::new(),
        folder if folder.contains(' ') => format!("    cd \"{folder}\"\n"),
        folder => format!("    cd {folder}\n"),
    };
    let next = format!(
        "Started a fleet, with one runner pool in {}. Next:\n\n\
         {enter}    cargo xtask generate\n\n\
         The first run builds the tool, which takes a few minutes.",
        arguments.folder.join("config/src/pools.rs").display()
    );
    Ok(writeln!(io::stdout(), "{next}")?)
}

/// The account that owns a repository, if its host looks like GitHub.
fn owner(repo: &str) -> Option<String> {
    let id = checkout::repository_id(repo);
    let [host, owner, _] = *id.split('/').collect::<Vec<_>>() else {
        return None;
    };
    let is_github = host.contains("github") || host.ends_with(".ghe.com");
    is_github.then(|| format!("https://{host}/{owner}"))
}

struct Question {
    flag: &'static str,
    text: &'static str,
    example: &'static str,
    default: Option<String>,
    check: fn(&str) -> Checked,
}

impl Question {
    /// The flag's value; else what the user types; else, with no terminal, the default.
    fn answer(self, given: Option<String>) -> Result<String> {
        if let Some(given) = given {
            return validate(self.flag, (self.check)(&given)).map(|()| given);
        }
        let default = self.default.filter(|default| (self.check)(default).is_ok());
        let hint = (default.as_ref()).map_or(String::new(), |default| format!(" [{default}]"));
        while io::stdin().is_terminal() && io::stderr().is_terminal() {
            write!(io::stderr(), "{}{hint}: ", self.text)?;
            let mut line = String::new();
            if io::stdin().read_line(&mut line)? == 0 {
                writeln!(io::stderr())?;
                bail!("no answer was given, and nothing was written");
            }
            let typed = Some(line.trim().to_owned()).filter(|line| !line.is_empty());
            let Some(answer) = typed.or_else(|| default.clone()) else {
                writeln!(io::stderr(), "  type one, like {}", self.example)?;
                continue;
            };
            match (self.check)(&answer) {
                Ok(()) => return Ok(answer),
                Err(invalid) => writeln!(
                    io::stderr(),
                    "  {}\n  help: {}",
                    invalid.message,
                    invalid.help
                )?,
            }
        }
        match default {
            Some(default) => Ok(default),
            None => bail!(
                "the {} cannot be told from Git\nhelp: pass it, like {} {}",
                self.text,
                self.flag,
                self.example
            ),
        }
    }
}
