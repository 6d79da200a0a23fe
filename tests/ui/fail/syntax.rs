use argosmith::prelude::*;

fn main() {
    let _ = runner_pool!(name: "linux");
    let _ = runner_pool!(name = "linux" cpu = "2");
    let _ = runner_pool!(name = "linux", name = "large");
    let _ = runner_pool!(node-selector = [("a", "b")]);
    let _ = runner_pool!(env = { "A": "b" });
    let _ = values!({ "replicas" = 2 });
}
