//! What a newcomer meets: the manual, `init`, `new` and the reading half of `import`; and the
//! formats that must last. Whatever builds a workspace from `init` is in `e2e`.

mod audit;
mod formats;
mod import;
mod init;
mod manual;
#[cfg(unix)]
mod workflow;
