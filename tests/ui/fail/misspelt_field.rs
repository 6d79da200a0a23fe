use argosmith::prelude::*;

fn main() {
    let _ = runner_pool!(name = "linux", memroy = "8Gi");
    let _ = runner_pool!(max_runners = 5, githubConfigSecret = "github");
}
