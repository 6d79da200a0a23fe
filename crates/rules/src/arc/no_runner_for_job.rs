rule! {
    /// A workflow's job asks for a runner that its repository does not have.
    ///
    /// GitHub accepts any `runs-on`, and the job queues until it times out while everything is green. One
    /// runner must have every label that the job names, and a pool has only its name and its `labels`: not
    /// `self-hosted`, `linux` or `x64`.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", ..standard()),
    /// workflows!(path = "../.github/workflows", repo = "https://github.com/acme/app"),
    /// ```
    /// ```yaml .github/workflows/ci.yml
    /// on: push
    /// jobs:
    ///   test:
    ///     runs-on: [self-hosted, linux]
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", ..standard()),
    /// workflows!(path = "../.github/workflows", repo = "https://github.com/acme/app"),
    /// ```
    /// ```yaml .github/workflows/ci.yml
    /// on: push
    /// jobs:
    ///   test:
    ///     runs-on: linux
    /// ```
    name = "no-runner-for-job",
    level = Error,
    allowable = true,
}
