//! What the `runs-on` check needs to know beyond the pools.

use super::pool::{RunnerGroup, RunnerLabel};
use crate::{File, GitHubUrl, List};

kind! {
    /// A folder of GitHub workflows. Each of its jobs must find a runner, or the config does not compile.
    declared Workflows = workflows {
        /// The folder, such as `"../.github/workflows"`.
        path: File [required],
        /// The repository that the workflows run in. It decides which pools they can use.
        repo: GitHubUrl [required],
        /// The enterprise that the repository belongs to. By default it can use the pools of any
        /// enterprise on its host.
        enterprise: GitHubUrl,
    }
}

kind! {
    /// Runners that this fleet does not deploy, such as a rack of Macs or GitHub's larger runners.
    declared ExternalRunners = external_runners {
        /// Every label that one of them has, `self-hosted` included if it has that.
        labels: List<RunnerLabel> [required],
        /// Where they are registered. By default every repository can use them.
        github: GitHubUrl,
        /// Their runner group.
        runner_group: RunnerGroup,
    }
}
