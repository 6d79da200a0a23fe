use argosmith::prelude::*;

fn main() {
    let _ = runner_pool!(cpu = 2, runners = 5, docker = true, labels = "gpu");
    let _ = runner_pool!(clusters = ["ci"], credentials = "github-secret");
    let _ = runner_pool!(labels = [docker!()], patch = values!({}), image = ["a"]);
    let _ = runner_pool!(env = ["A=b"], cpu = '2');
    let _ = runner_pool!(labels = [Some(true)]);
}
