#!/bin/sh
# Cargo, for a workspace that `init` or `import` wrote in a test. No variable or flag can undo its
# profile, which would have every dependency built again, optimized. And with a version of its own,
# its config shares no files in the target folder with that of another test.
set -eu
if grep -qs '^members = \["config", "xtask"\]' Cargo.toml && grep -q '^\[profile.dev.package\]' Cargo.toml; then
  sed -i '/^\[profile.dev.package\]/,$d' Cargo.toml
  sed -i "/^name = /a version = \"0.0.0-${CONFIG_VERSION:?}\"" config/Cargo.toml
fi
exec "${REAL_CARGO:?}" "$@"
